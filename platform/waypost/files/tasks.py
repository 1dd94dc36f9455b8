from datetime import timedelta
from typing import Any

from waypost.files import uploads
from waypost.files.models import Upload
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("{step} {name}")
def read_upload(run: Run, upload: int, step: str, name: str) -> dict[str, Any]:
    from waypost.files.upload_job import check_or_import

    return {"verdict": check_or_import(run, Upload.objects.get(pk=upload))}


@job("Delete old uploads", every=timedelta(days=1), only_if=lambda: uploads.lapsed().exists())
def delete_old_uploads(run: Run) -> None:
    for upload in uploads.lapsed():
        upload.file.delete(save=False)
        upload.bad_rows.delete(save=False)
        upload.outcome.pop("layout", None)
        upload.save()

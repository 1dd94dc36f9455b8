from datetime import timedelta
from typing import Any

from waypost.files import uploads
from waypost.files.models import Upload
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("{step} {name}")
def read_upload(
    run: Run, upload: int, step: str, name: str, key_scopes: list[str] | None = None
) -> dict[str, Any]:
    """A file that an API key sent is read with that key's rights, which are fewer than its owner's."""
    from waypost.files.upload_job import check_or_import

    if run.job.created_by:
        run.job.created_by.key_scopes = key_scopes
    return {"verdict": check_or_import(run, Upload.objects.get(pk=upload))}


@job("Delete old uploads", every=timedelta(days=1), only_if=lambda: uploads.lapsed().exists())
def delete_old_uploads(run: Run) -> None:
    for upload in uploads.lapsed():
        upload.file.delete(save=False)
        upload.bad_rows.delete(save=False)
        upload.outcome.pop("layout", None)
        upload.save()

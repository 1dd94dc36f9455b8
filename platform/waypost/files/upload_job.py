"""The job that checks or imports an upload, and leaves on it what its page shows."""

import io
import zipfile
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from auditlog.context import set_actor
from django.core.files.base import ContentFile
from django.utils import timezone
from django.utils.crypto import get_random_string

from waypost.errors import Refusal
from waypost.files.importing import Import
from waypost.files.models import SavedMapping, Upload
from waypost.files.options import Options
from waypost.files.report import Report, Stopped
from waypost.files.uploads import digest_of
from waypost.jobs.runs import Run, Superseded


def check_or_import(run: Run, upload: Upload) -> str:
    if upload.imported_at:  # by an attempt that was lost just before it could say so
        return "It is imported."
    if upload.job_id != run.job.pk:
        raise Refusal("Start it again from the import's own page.")
    options = Options(**upload.options)
    report, refusal = _attempt(run, upload, options)
    if not upload.outcome and report.layouts:
        headers = digest_of(report.layouts[0].headers)
        if saved := SavedMapping.objects.filter(kind=upload.kind, headers=headers).first():
            options = replace(options, mapping=saved.mapping)
            report, refusal = _attempt(run, upload, options)
            report.notes.insert(0, "Used the mapping of the last file with these headers.")
    if report.saved:
        upload.file.delete()
    else:
        upload.options, upload.outcome = asdict(options), _outcome(report, refusal)
        upload.save(update_fields=["options", "outcome"])
    if refusal and not options.dry_run:
        raise refusal
    return str(refusal or report.summary())


def _attempt(run: Run, upload: Upload, options: Options) -> tuple[Report, Refusal | None]:
    report = Report(upload.kind)
    try:
        with Import(upload.kind, options, run.job.created_by) as reading, set_actor(run.job.created_by):
            report = reading.report
            with upload.file.storage.open(str(upload.file.name)) as file:
                reading.read_files([(upload.name, file)], run.progress)
            reading.store(partial(_record_import, run, upload, report), run.progress)
    except Refusal as refusal:
        return report, refusal
    return report, None


def _record_import(run: Run, upload: Upload, report: Report) -> None:
    """In the import's last transaction, which a job that was cancelled meanwhile never commits."""
    if not run.renew_lease():
        raise Superseded
    upload.imported_at, upload.outcome = timezone.now(), _outcome(report, None)
    if report.bad_rows:
        suffix, content = _packed([text for _, text in report.bad_rows])
        upload.bad_rows.save(get_random_string(24) + suffix, ContentFile(content), save=False)
    if report.layouts:
        layout = report.layouts[0]
        upload.outcome["layout"]["sample"] = []  # the file is deleted, and its rows with it
        if mapping := upload.options["mapping"]:
            headers = digest_of(layout.headers)
            SavedMapping.objects.update_or_create({"mapping": mapping}, kind=upload.kind, headers=headers)
    upload.save()


def _outcome(report: Report, refusal: Refusal | None) -> dict[str, Any]:
    only_file = f"{report.layouts[0].file}: " if len(report.layouts) == 1 else ""
    return report.to_json() | {
        "notes": [note.removeprefix(only_file) for note in report.notes[:200]],
        "refused": refusal is not None,
        "error": "" if refusal is None or isinstance(refusal, Stopped) else str(refusal),
        "layout": asdict(report.layouts[0]) if report.layouts else None,
    }


def _packed(tables: list[str]) -> tuple[str, bytes]:
    if len(tables) == 1:
        return ".csv", tables[0].encode("utf-8-sig")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, table in enumerate(tables, 1):
            archive.writestr(f"bad-rows-{number}.csv", table.encode("utf-8-sig"))
    return ".zip", packed.getvalue()

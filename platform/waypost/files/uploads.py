"""Imports through the admin. Reading is always a job's work, so no page waits for a large file."""

from dataclasses import asdict
from datetime import timedelta

from django.core.files import File
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.crypto import get_random_string

from waypost.accounts.models import User
from waypost.core.tokens import hash_of
from waypost.errors import Conflict, Refusal
from waypost.files import limits
from waypost.files.cells import fold
from waypost.files.models import Upload
from waypost.files.options import Options
from waypost.files.registry import get_kind
from waypost.jobs.queue import enqueue

KEPT_FOR = timedelta(days=30)


def may_import(user: User, kind: str, *, create_missing: bool = False) -> bool:
    declared = get_kind(kind)
    touched = [declared, *(declared.creatable() if create_missing else [])]
    return all(user.has_perm(each.permission("change")) for each in touched)


def receive(kind: str, file: File, *, by: User | None, options: Options | None = None) -> Upload:
    """Keep a file, and start on it. Without options, it is only checked."""
    limits.check_file_size(str(file.name), file.size)
    upload = Upload(kind=get_kind(kind).name, name=str(file.name)[-255:], created_by=by)
    upload.file.save(get_random_string(24), file)
    start(upload, options or Options(dry_run=True), by=by)
    return upload


@transaction.atomic
def start(upload: Upload, options: Options, *, by: User | None) -> None:
    """Check it again with these options or, unless they ask for a dry run, import it."""
    upload.refresh_from_db(from_queryset=Upload.objects.select_for_update())
    if upload.imported_at or upload.is_busy:
        raise Conflict(f"{upload} is {'imported already' if upload.imported_at else 'being worked on'}.")
    if not upload.file:
        raise Refusal(f"Files are kept for {KEPT_FOR.days} days. Upload it again.")
    upload.options = asdict(options)
    step = "Check" if options.dry_run else "Import"
    scopes = by.key_scopes if by else None
    upload.job = enqueue(
        "read_upload", created_by=by, upload=upload.pk, step=step, name=upload.name, key_scopes=scopes
    )
    upload.save()


def digest_of(headers: list[str]) -> str:
    return hash_of("\n".join(map(fold, headers)))


def waiting() -> QuerySet[Upload]:
    """Those that were uploaded and never imported."""
    return Upload.objects.filter(imported_at=None).exclude(file="")


def lapsed() -> QuerySet[Upload]:
    has_files = ~Q(file="") | ~Q(bad_rows="")
    return Upload.objects.filter(has_files, created_at__lt=timezone.now() - KEPT_FOR)

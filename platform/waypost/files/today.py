from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from waypost.accounts.models import User
from waypost.core.tiles import Chore, at
from waypost.files.models import Upload
from waypost.jobs.models import Job


def _unfinished(user: User) -> QuerySet[Upload]:
    """Previews of the past week that were left, unless a later file of the kind went in."""
    later = Upload.objects.filter(kind=OuterRef("kind"), imported_at__gt=OuterRef("created_at"))
    recent = Upload.objects.filter(created_by=user, created_at__gt=timezone.now() - timedelta(weeks=1))
    left = recent.filter(~Exists(later), imported_at=None)
    return left.exclude(job__status__in=[Job.Status.QUEUED, Job.Status.RUNNING])


TILES = [
    Chore(
        "Your files not yet imported",
        500,
        icon="file-clock",
        records=_unfinished,
        item=lambda upload: (upload, upload.get_absolute_url()),
        page=at("files_upload_changelist"),
    )
]

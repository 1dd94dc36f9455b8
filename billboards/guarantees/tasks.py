from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from billboards.audience.models import AudienceCount
from billboards.guarantees.models import GuaranteePlan, LastYear, Outlook
from billboards.inventory.models import Face
from billboards.occupancy.models import Reservation
from billboards.players.health import dark_screens
from waypost.jobs.queue import TRAINING, job
from waypost.jobs.runs import Run

PLANNED_EVERY = timedelta(hours=1)


def is_due() -> bool:
    """When a screen with a guarantee has changed, gone dark or come back, and each hour for the plays."""
    guaranteed = Reservation.objects.guaranteed()
    if Outlook.objects.exclude(
        pk__in=guaranteed.filter(flight__isnull=False).values("flight__campaign")
    ).exists():
        return True
    if not (faces := set(guaranteed.values_list("face", flat=True))):
        return False
    plan = GuaranteePlan.objects.first()
    if not (plan and plan.made_at and timezone.now() - plan.made_at < PLANNED_EVERY):
        return True
    turned = set(plan.dark_faces) ^ set(dark_screens())
    return bool(turned & faces) or guaranteed.filter(face__schedule_changed_at__gt=plan.made_at).exists()


@job("Plan the impression campaigns", every=timedelta(minutes=1), only_if=is_due)
def plan_campaigns(run: Run) -> dict[str, int]:
    from billboards.guarantees.planning import plan_guarantees

    return {"campaigns": plan_guarantees()}


def has_last_year() -> bool:
    before = timezone.now() - timedelta(weeks=52)
    counted = AudienceCount.objects.filter(face=OuterRef("pk"), time__lt=before)
    return LastYear.objects.exists() or Face.objects.screens().filter(Exists(counted)).exists()


@job("Compare audiences with last year's", queue=TRAINING, every=timedelta(days=1), only_if=has_last_year)
def compare_seasons(run: Run) -> dict[str, int]:
    from billboards.guarantees.seasons import compare_with_last_year

    return {"screens": compare_with_last_year()}

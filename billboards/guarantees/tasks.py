from datetime import timedelta

from django.utils import timezone

from billboards.guarantees.models import GuaranteePlan, Outlook
from billboards.occupancy.models import Reservation
from waypost.jobs.queue import job
from waypost.jobs.runs import Run

PLANNED_EVERY = timedelta(hours=1)


def is_due() -> bool:
    """When a screen with a guarantee has changed, and each hour, for the plays and the silent screens."""
    guaranteed = Reservation.objects.guaranteed()
    if Outlook.objects.exclude(
        pk__in=guaranteed.filter(flight__isnull=False).values("flight__campaign")
    ).exists():
        return True
    made_at = GuaranteePlan.objects.values_list("made_at", flat=True).first()
    if made_at and timezone.now() - made_at < PLANNED_EVERY:
        guaranteed = guaranteed.filter(face__schedule_changed_at__gt=made_at)
    return guaranteed.exists()


@job("Plan the impression campaigns", every=timedelta(minutes=1), only_if=is_due)
def plan_campaigns(run: Run) -> dict[str, int]:
    from billboards.guarantees.planning import plan_guarantees

    return {"campaigns": plan_guarantees()}

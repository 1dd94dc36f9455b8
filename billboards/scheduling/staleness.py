"""Which screens need planning again, and which need the operator."""

from django.db.models import F, QuerySet
from django.utils import timezone

from billboards.inventory.models import Face, FaceQuerySet
from billboards.scheduling.models import Schedule


def stale_screens() -> FaceQuerySet:
    """Those never planned, or planned before their last change or before midnight."""
    current = Schedule.objects.filter(made_for=F("face__changed_at"), expires_at__gt=timezone.now())
    return Face.objects.screens().exclude(pk__in=current.values("face"))


def schedules_with_problems() -> QuerySet[Schedule]:
    return Schedule.objects.filter(face__kind=Face.Kind.DIGITAL).exclude(problems=[])

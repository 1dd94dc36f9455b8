"""Which screens need planning again."""

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from billboards.audience.models import Condition
from billboards.inventory.models import Face, FaceQuerySet
from billboards.scheduling.models import Schedule
from waypost.jobs.models import ModelVersion


def stale_screens() -> FaceQuerySet:
    """Those never planned, or planned before a change, a new day, a new model or a new weather forecast."""
    now = timezone.now()
    news = Condition.objects.filter(
        Q(area="") | Q(area=OuterRef("face__area")), time__gte=now, known_at__gt=OuterRef("made_at")
    )
    current = Schedule.objects.filter(
        ~Exists(news), made_for=F("face__changed_at"), expires_at__gt=now, model_version=live_model_version()
    )
    return Face.objects.screens().exclude(pk__in=current.values("face"))


def live_model_version() -> int:
    return (
        ModelVersion.objects.filter(learner="audience", is_live=True).values_list("pk", flat=True).first()
        or 0
    )


def schedules_with_problems() -> QuerySet[Schedule]:
    return Schedule.objects.filter(face__kind=Face.Kind.DIGITAL).exclude(problems=[])

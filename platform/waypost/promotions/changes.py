"""Keeps the screens in step with the trip site, between the hourly choices."""

from typing import Any

from django.db.models import QuerySet
from django.db.models.signals import post_save
from django.dispatch import receiver

from etourism.catalogue.models import Trip
from waypost.core.models import Installation
from waypost.jobs.models import Job
from waypost.jobs.queue import enqueue
from waypost.promotions.models import Promotion, playing_promotions


@receiver(post_save, sender=Trip)
def follow_trip(instance: Trip, created: bool, **_: Any) -> None:
    """A hidden trip stops at once. The job fills its place, or redraws a poster whose trip has changed."""
    if created or not (playing := playing_promotions().filter(trip=instance)):
        return
    if instance.is_hidden:
        _rest(playing)
    if not Job.objects.filter(kind="promote_trips", status=Job.Status.QUEUED).exists():
        enqueue("promote_trips")


@receiver(post_save, sender=Installation)
def follow_site(instance: Installation, **_: Any) -> None:
    if not instance.has_trips:
        _rest(playing_promotions())


def _rest(promotions: QuerySet[Promotion]) -> None:
    for promotion in promotions:
        promotion.set_resting(True)

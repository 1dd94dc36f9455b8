"""The list is worked out again when the card's prices change, or the model that finds its buyers."""

from typing import Any

from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from billboards.inventory.models import Face
from ooh_market.calls.models import Call
from ooh_market.pricing.dating import amounts_stored
from ooh_market.pricing.models import DatedRate, Season
from ooh_market.recommendations.history import media_model_changed
from waypost.jobs.queue import enqueue


@receiver(media_model_changed)
def _find_buyers(**_: Any) -> None:
    enqueue("find_prospects")


@receiver([amounts_stored, post_save], sender=DatedRate)
@receiver(post_save, sender=Season)
def _reprice(**_: Any) -> None:
    if Call.objects.filter(contract=None).exists():
        enqueue("find_prospects")


@receiver(post_delete, sender=DatedRate)
@receiver(post_delete, sender=Season)
def _reprice_without(instance: DatedRate | Season, origin: Any, **_: Any) -> None:
    if vars(origin).setdefault("first_deleted", instance) is instance:  # once, though thousands go together
        _reprice()


@receiver(post_save, sender=Face)
def _reprice_face(instance: Face, **_: Any) -> None:
    if Call.objects.filter(contract=None, face=instance.pk).exists():
        enqueue("find_prospects")

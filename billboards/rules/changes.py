"""Marks the screens concerned when a rule, a creative or a condition is saved or deleted.

Bulk writes send no signal, so their callers `touch()` the screens themselves.
"""

from typing import Any

from django.db.models.signals import m2m_changed, post_delete, post_save, pre_delete, pre_save
from django.dispatch import receiver

from billboards.audience.conditions import screens_under
from billboards.audience.models import Condition
from billboards.creatives.models import Creative, HousePlacement
from billboards.inventory.models import Change, Face
from billboards.occupancy.models import Flight
from billboards.rules.models import CategoryBan, FrequencyCap, Pin, SeparationWaiver, Trigger


def touch_concerned(instance: Any, **_: Any) -> None:
    instance.screens().touch(Change.PLAYOUT)


def touch_formerly_concerned(sender: Any, instance: Any, **_: Any) -> None:
    if instance.pk and (stored := sender.objects.filter(pk=instance.pk).first()):
        stored.screens().touch(Change.PLAYOUT)


for rule in (CategoryBan, SeparationWaiver, FrequencyCap, Trigger, Pin, HousePlacement):
    pre_save.connect(touch_formerly_concerned, rule)
    post_save.connect(touch_concerned, rule)
    pre_delete.connect(touch_concerned, rule)
# When several go at once, only afterwards can it be seen that the creative has none left.
post_delete.connect(touch_concerned, HousePlacement)


@receiver([post_save, pre_delete], sender=Creative)
def touch_for_creative(instance: Creative, **_: Any) -> None:
    on_its_flights = Face.objects.filter(reservations__flight__creatives=instance)
    (Face.objects.screens() if instance.is_house else on_its_flights).touch(Change.PLAYOUT)


@receiver(m2m_changed, sender=Flight.creatives.through)
def touch_for_assignment(instance: Flight | Creative, action: str, **_: Any) -> None:
    # While the link exists, so that it still leads to the screens.
    if action in ("post_add", "pre_remove", "pre_clear"):
        link = "reservations__flight" if isinstance(instance, Flight) else "reservations__flight__creatives"
        Face.objects.filter(**{link: instance}).touch(Change.PLAYOUT)


@receiver([post_save, pre_delete], sender=Condition)
def touch_for_condition(instance: Condition, **_: Any) -> None:
    screens_under(instance.area).touch(Change.PLAYOUT)

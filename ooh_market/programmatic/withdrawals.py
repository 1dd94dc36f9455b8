"""Taking back wins that a lease or a block now rules out. Playout keeps the other rules."""

from datetime import timedelta
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils import timezone

from billboards.playout.models import WonSpot, mark_overlays
from billboards.playout.won import LATEST_SECONDS
from ooh_market.programmatic.models import AuctionPolicy, BidCreative
from ooh_market.sites.restrictions import banned_faces, leases_changed
from waypost.core.batches import batched


def still_to_play() -> QuerySet[WonSpot]:
    """A player that keeps its own time may be handed one some minutes late."""
    earliest = timezone.now() - timedelta(seconds=LATEST_SECONDS)
    return WonSpot.objects.filter(start__gte=earliest, is_withdrawn=False)


def withdraw_banned(policy: AuctionPolicy) -> int:
    """They are kept, so that a play which could not be stopped is billed."""
    spots = still_to_play()
    winning = BidCreative.objects.filter(creative__in=spots.values("creative"))
    blocked = {pk for pk, domain in winning.values_list("creative", "domain") if policy.blocks([domain])}
    banned, withdrawn = cache(banned_faces), {}
    rows = spots.values_list("pk", "face", "face__timezone", "start", "creative", "creative__category")
    for pk, face_id, zone, start, creative_id, category in rows:
        day = start.astimezone(ZoneInfo(zone)).date()
        if creative_id in blocked or face_id in banned(category, day, day):
            withdrawn[pk] = face_id
    for batch in batched(withdrawn):
        with transaction.atomic():
            WonSpot.objects.filter(pk__in=batch).update(is_withdrawn=True)
            mark_overlays(withdrawn[pk] for pk in batch)
    return len(withdrawn)


@receiver(leases_changed)
def _for_leases(**_: Any) -> None:
    withdraw_banned(AuctionPolicy.current())


@receiver(post_save, sender=AuctionPolicy)
def _for_blocks(instance: AuctionPolicy, **_: Any) -> None:
    withdraw_banned(instance)

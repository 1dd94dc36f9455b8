"""What is for sale in a round: each screen's spare spots, what a play is worth, and each buyer's terms."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import cache
from typing import Any
from uuid import uuid4

import numpy as np

from billboards.inventory.models import Face, FaceQuerySet
from billboards.players.models import Player
from billboards.playout.rundowns import Rundown, read_revisions, rundowns
from billboards.playout.won import Lineup
from billboards.rules.clock import HOUR
from ooh_market.programmatic.models import BidFloor, Buyer, Deal
from ooh_market.sites.restrictions import bans_on

ROUND = timedelta(minutes=15)  # every zone's hours begin on a quarter, so a round lies within one of them
IN_TOUCH = timedelta(minutes=30)


@dataclass(frozen=True)
class Lot:
    face: Face
    day: date
    rundown: Rundown
    spots: list[int]
    impressions: Decimal
    """Of one play."""
    banned: set[str]
    """The keys of the categories that a rule or a lease bans from all of these spots."""


@dataclass(frozen=True)
class Offer:
    """One bid request."""

    lot: Lot
    buyer: Buyer
    floor: Decimal
    deals: dict[str, Deal]
    id: str = field(default_factory=lambda: uuid4().hex)


def screens_in_touch(now: datetime) -> FaceQuerySet:
    """Only their players would learn of a win in time."""
    players = Player.objects.filter(revoked_at=None, last_seen__gt=now - IN_TOUCH)
    return Face.objects.screens().filter(is_for_sale=True, pk__in=players.values("face")).order_by("pk")


def read_lots(faces: Sequence[Face], start: datetime, spots_an_hour: int) -> list[Lot]:
    """`faces` are in id order. Those with no spare spot, or no known audience, give none."""
    import pandas as pd

    from billboards.audience.forecasts import forecast_audience

    days = [(revision, revision.local_day(start)) for revision in read_revisions(faces)]
    hour = pd.DatetimeIndex([start.astimezone(UTC).replace(minute=0)])
    people = np.nan_to_num(forecast_audience(faces, hour)[:, 0]).tolist()
    lots, most = [], spots_an_hour * ROUND // timedelta(hours=1)
    by_leases = cache(bans_on)
    for face, (_, day), rundown, audience in zip(faces, days, rundowns(days), people, strict=True):
        spare = Lineup(rundown).spare(rundown.grid.starting(start.timestamp(), (start + ROUND).timestamp()))
        count = min(most, len(spare))
        impressions = Decimal(f"{audience * face.audience_share_per_play:.2f}")
        if count and impressions > 0 and not face.changes_too_fast:
            spread = spare[np.arange(count) * len(spare) // count]
            by_rules = rundown.banned[int(start.timestamp() - rundown.grid.start) // HOUR]
            banned = {*by_rules, *by_leases(day).get(face.pk, ())}
            lots.append(Lot(face, day, rundown, spread.tolist(), impressions, banned))
    return lots


class Terms:
    """The buyers' screens, floors and deals, read once for a round."""

    def __init__(self, buyers: Sequence[Buyer]) -> None:
        self._floors, self._deals = list(BidFloor.objects.all()), list(Deal.objects.filter(buyer__in=buyers))
        self._buyers_faces, self._deals_faces = _faces_of(Buyer, "buyer"), _faces_of(Deal, "deal")

    def offers(self, lot: Lot, buyers: Sequence[Buyer]) -> list[Offer]:
        face, offers = lot.face, []
        floors = [each.cpm for each in self._floors if each.applies_to(face)]
        running = [
            deal
            for deal in self._deals
            if deal.runs_on(lot.day) and face.pk in self._deals_faces.get(deal.pk, [face.pk])
        ]
        for buyer in buyers:
            deals = {deal.code: deal for deal in running if deal.buyer_id == buyer.pk}
            if face.pk in self._buyers_faces.get(buyer.pk, [face.pk]) and (deals or not buyer.is_deals_only):
                offers.append(Offer(lot, buyer, max([buyer.floor, *floors]), deals))
        return offers


def _faces_of(model: Any, name: str) -> dict[int, set[int]]:
    found = defaultdict(set)
    for pk, face_id in model.faces.through.objects.values_list(name, "face"):
        found[pk].add(face_id)
    return found

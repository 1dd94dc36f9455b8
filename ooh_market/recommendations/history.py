"""The stored faces and contracts, as the learner takes them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any

import numpy as np
from django.db.models import Count, Max, QuerySet, Sum
from django.dispatch import Signal

from billboards.inventory.models import Face, RatePeriod
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.pricing.periods import USUAL_DAYS
from waypost.learning.media.ledger import FACE_FIELDS, Buyer, Faces, Ledger
from waypost.learning.media.market import Market

MOST_BOOKINGS = 50_000
FACE_COLUMNS = (
    "pk", "area", "kind", "size", "venue_type", "rate", "rate_period",
    "slots", "latitude", "longitude", "weekly_impressions",
)  # fmt: skip

media_model_changed = Signal()
"""Sent when another version, or the simple rule, begins to serve."""


@dataclass(frozen=True, eq=False)
class History:
    face_ids: np.ndarray
    """In ascending order, which is the order of the ledger's faces."""
    market: Market
    """As it stood after the latest booking."""

    def rows_of(self, faces: Sequence[Face]) -> list[int]:
        return np.searchsorted(self.face_ids, [face.pk for face in faces]).tolist()


def booked_lines() -> QuerySet[ContractLine]:
    return ContractLine.objects.filter(contract__status=Contract.Status.BOOKED)


def as_buyer(advertiser: Advertiser) -> Buyer:
    latitude, longitude = advertiser.latitude, advertiser.longitude
    point = None if latitude is None or longitude is None else (latitude, longitude)
    return Buyer(str(advertiser.pk), advertiser.industry.strip().casefold(), point, advertiser.name)


def bookings_mark() -> tuple[int, ...]:
    """Changes when a line is booked, cancelled or passed to another advertiser. Their count is first."""
    totals = booked_lines().aggregate(count=Count("pk"), lines=Sum("pk"), owners=Sum("contract__advertiser"))
    return totals["count"], totals["lines"] or 0, totals["owners"] or 0


def current_history() -> History:
    """One small query, unless a face was touched, as every booking does."""
    return _history_since(*Face.objects.aggregate(Count("pk"), Max("changed_at")).values())


@lru_cache(maxsize=1)
def _history_since(*last_touch: object) -> History:
    """Most touches are holds, counts and artwork, which leave the history as it was."""
    return _read_history(bookings_mark(), _face_values())


def _face_values() -> tuple[tuple[Any, ...], ...]:
    return tuple(Face.objects.order_by("pk").values_list(*FACE_COLUMNS))


@lru_cache(maxsize=1)
def _read_history(*mark: object) -> History:
    # Faces and advertisers are read after the lines, so that a line made meanwhile names no unknown one.
    columns = "contract__advertiser", "face", "contract__created_at", "start", "end", "slots"
    lines = list(booked_lines().order_by("-start", "-pk").values_list(*columns)[:MOST_BOOKINGS])
    face_values = _face_values()
    face_rows = {values[0]: row for row, values in enumerate(face_values)}
    advertisers = Advertiser.objects.only("name", "industry", "latitude", "longitude").order_by("pk")
    buyer_rows = {advertiser.pk: row for row, advertiser in enumerate(advertisers)}
    bookings = [
        # An imported contract was entered after it was agreed; its start is the nearest thing known.
        (
            buyer_rows[buyer],
            face_rows[face],
            *map(date.toordinal, (min(entered.date(), start), start, end or date.max)),
            slots,
        )
        for buyer, face, entered, start, end, slots in reversed(lines)
        if buyer in buyer_rows
    ]
    ledger = Ledger.of(_faces(face_values), [as_buyer(each) for each in advertisers], bookings)
    return History(np.array(list(face_rows), np.int64), Market(ledger, ledger.day.max(initial=0) + 1))


@lru_cache(maxsize=1)
def _faces(values: tuple[tuple[Any, ...], ...]) -> Faces:
    """The same object for the same faces, so that a booking leaves the scorer's caches warm."""
    labels = [
        (str(pk), area.casefold(), kind, size.casefold(), str(venue or ""), _price_band(rate, period))
        for pk, area, kind, size, venue, rate, period, *_ in values
    ]
    numbers = np.array([face[-4:] for face in values], float).reshape(-1, 4)
    return Faces(
        np.array(labels, str).reshape(-1, len(FACE_FIELDS)), numbers[:, 0], numbers[:, 1:3], numbers[:, 3]
    )


def _price_band(rate: Decimal | None, period: RatePeriod) -> str:
    """Each band is twice as dear as the last."""
    return str(round(math.log2(rate / USUAL_DAYS[period]))) if rate else ""

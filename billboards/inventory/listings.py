"""Thousands of faces for one map or search. Making a model instance of each would take most of the time."""

from dataclasses import dataclass, fields
from datetime import date, datetime
from decimal import Decimal
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from django.utils.timezone import localdate

from billboards.inventory.models import Face, FaceQuerySet, face_label


@dataclass(slots=True, eq=False)
class Listing:
    """Where a face is, and when it can be had. The fields are `Face`'s."""

    pk: int
    code: str
    name: str
    kind: str
    size: str
    area: str
    latitude: float | None
    longitude: float | None
    timezone: str
    opens_at: int
    closes_at: int
    slots: int
    daypart_starts: list[int]
    is_for_sale: bool
    lead_days: int
    minimum_days: int
    posting_cycle_days: int | None
    posting_cycle_start: date | None

    def __str__(self) -> str:
        return face_label(self.code, self.name)

    @property
    def title(self) -> str:
        return self.name or self.code

    def today(self) -> date:
        return localdate(timezone=ZoneInfo(self.timezone))


@dataclass(slots=True, eq=False)
class PricedListing(Listing):
    """With all that its price and its expected impressions are worked out from."""

    rate: Decimal | None
    rate_period: str
    production_charge: Decimal | None
    weekly_impressions: int | None
    counts_changed_at: datetime


AnyFace = TypeVar("AnyFace", Face, Listing)


def listings(faces: FaceQuerySet, kind: type[Listing] = Listing) -> list[Any]:
    return [kind(*row) for row in faces.values_list(*(field.name for field in fields(kind)))]

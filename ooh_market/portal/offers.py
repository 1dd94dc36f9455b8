"""A face as one advertiser sees it for some dates: what `portal/face_card.html` shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import groupby

import numpy as np

from billboards.audience.impressions import slot_impressions
from billboards.inventory.models import Face
from billboards.occupancy.availability import free_slots
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.plans import current_plan, lines_secured
from ooh_market.contracts.totals import cost_per_thousand
from ooh_market.portal.dates import Dates
from ooh_market.pricing.quotes import Quote, quote_faces
from ooh_market.recommendations.lists import recommend
from ooh_market.sites.restrictions import banned_faces, why_banned

STRIP_DAYS_AFTER = 28


@dataclass(frozen=True)
class Stretch:
    """Days in a row that look alike on a calendar strip."""

    days: int
    is_free: bool
    is_chosen: bool


@dataclass(frozen=True)
class Offer:
    face: Face
    dates: Dates
    quote: Quote
    impressions: int | None
    """Of one slot."""
    free_slots: int
    strip: list[Stretch]
    is_in_plan: bool
    reason: str
    secured_in: int | None
    """The advertiser's own booking or hold that has it on some of these days, by id."""

    @property
    def is_bookable(self) -> bool:
        return self.free_slots > 0 and self.quote.is_allowed

    @property
    def cpm(self) -> Decimal | None:
        return cost_per_thousand(self.quote.price, self.impressions)

    @property
    def strip_ends(self) -> date:
        return self.dates.last + timedelta(days=STRIP_DAYS_AFTER)


def offers_for(
    advertiser: Advertiser, faces: Sequence[Face], dates: Dates, reasons: Mapping[int, str] | None = None
) -> list[Offer]:
    """For a page of cards, in the faces' order and a fixed number of queries. `reasons` go by face id."""
    quotes = quote_faces(faces, *dates, advertiser)
    for pk in banned_faces(advertiser.industry, *dates) & quotes.keys():
        quotes[pk] = replace(quotes[pk], problem=why_banned(advertiser.industry))
    audiences = slot_impressions(faces, *dates)
    free = free_slots(faces, dates.first, dates.last + timedelta(days=STRIP_DAYS_AFTER))
    planned = _planned_face_ids(advertiser, dates)
    secured = dict(lines_secured(advertiser, *dates).filter(face__in=faces).values_list("face", "contract"))
    return [
        Offer(
            face=face,
            dates=dates,
            quote=quotes[face.pk],
            impressions=audiences[face.pk],
            free_slots=int(by_day[: dates.days].min()),
            strip=_strip(by_day, dates.days),
            is_in_plan=face.pk in planned,
            reason=(reasons or {}).get(face.pk, ""),
            secured_in=secured.get(face.pk),
        )
        for face, by_day in zip(faces, free, strict=True)
    ]


def recommended_offers(advertiser: Advertiser, dates: Dates, count: int) -> tuple[list[Offer], list[Offer]]:
    """Faces to book again, and new ones."""
    lists = recommend(advertiser, *dates, count=count)
    both = lists.book_again + lists.new_for_you
    reasons = {each.face.pk: each.reason for each in both}
    offers = offers_for(advertiser, [each.face for each in both], dates, reasons)
    return offers[: len(lists.book_again)], offers[len(lists.book_again) :]


def _planned_face_ids(advertiser: Advertiser, dates: Dates) -> set[int]:
    if not (plan := current_plan(advertiser)):
        return set()
    overlapping = plan.lines.filter(start__lte=dates.last).exclude(end__lt=dates.first)
    return set(overlapping.values_list("face", flat=True))


def _strip(free_by_day: np.ndarray, chosen_days: int) -> list[Stretch]:
    looks = ((slots > 0, place < chosen_days) for place, slots in enumerate(free_by_day.tolist()))
    return [Stretch(len(list(days)), *look) for look, days in groupby(looks)]

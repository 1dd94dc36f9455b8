"""For sales staff: how much each face is wanted, and who is likeliest to buy it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from billboards.inventory.models import Face
from ooh_market.advertisers.models import Advertiser
from ooh_market.recommendations.ranking import Recommender
from ooh_market.recommendations.reasons import TO_STAFF, reasons_for
from ooh_market.sites.restrictions import banned_industries, bans
from waypost.learning.results import Progress, no_progress

MOST_ADVERTISERS = 2000
LEAST_APPETITE = 0.2
"""In bookings. It keeps a newcomer, or one who has been away, in the running."""


class Wanted(NamedTuple):
    face: Face
    start: date
    end: date | None


class Prospect(NamedTuple):
    advertiser: Advertiser
    share: float
    """The chance that the face's next buyer, if a known one, is this one."""
    reason: str


def shares_of_demand(recommender: Recommender, faces: Sequence[Face], progress: Progress) -> np.ndarray:
    """For each face, the chance that the next booking is for it, were all of them free."""
    total = sum((its for _, its in _demand(recommender, faces, progress)), np.zeros(len(faces)))
    return total / (total.sum() or 1)


def likely_buyers(
    wanted: Sequence[Wanted], count: int, progress: Progress = no_progress
) -> list[list[Prospect]]:
    """For each, the likeliest first. None is of an industry that the face's lease bans on those days."""
    recommender, faces = Recommender(), [each.face for each in wanted]
    prospects: list[list[Prospect]] = [[] for _ in wanted]
    if not (scored := list(_demand(recommender, faces, progress)) if wanted else []):
        return prospects
    advertisers, demand = [each for each, _ in scored], np.array([its for _, its in scored], np.float32)
    industries = np.array([each.industry for each in advertisers])
    for industry in banned_industries(set(industries.tolist())):
        demand[industries == industry] *= [not ban for ban in bans(industry, wanted)]
    shares = demand / np.maximum(demand.sum(axis=0), 1e-30)

    columns_of = defaultdict(list)
    for column, numbers in enumerate(np.argsort(-shares, axis=0, kind="stable")[:count].T.tolist()):
        for number in (each for each in numbers if shares[each, column]):
            columns_of[number].append(column)
    rows = recommender.history.rows_of(faces)
    for number, columns in columns_of.items():
        advertiser, by_row = advertisers[number], {rows[each]: faces[each] for each in columns}
        reasons = dict(zip(by_row, reasons_for(recommender.rank(advertiser), by_row, TO_STAFF), strict=True))
        for each in columns:
            prospects[each].append(Prospect(advertiser, float(shares[number, each]), reasons[rows[each]]))
    return [sorted(found, key=lambda each: -each.share) for found in prospects]


def _demand(
    recommender: Recommender, faces: Sequence[Face], progress: Progress
) -> Iterator[tuple[Advertiser, np.ndarray]]:
    """How much each advertiser buys, times the chance that it picks each face."""
    market, rows = recommender.history.market, recommender.history.rows_of(faces)
    appetite = dict(zip((buyer.key for buyer in market.ledger.buyers), market.appetite, strict=True))
    advertisers = sorted(
        Advertiser.objects.filter(status=Advertiser.Status.APPROVED, is_agency=False).select_related(
            "agency"
        ),
        key=lambda each: -appetite.get(str(each.pk), 0),
    )[:MOST_ADVERTISERS]
    for number, advertiser in enumerate(advertisers):
        progress(number / len(advertisers), "Scoring advertisers")
        bookings = appetite.get(str(advertiser.pk), 0) + LEAST_APPETITE
        yield advertiser, bookings * recommender.rank(advertiser).chances[rows]

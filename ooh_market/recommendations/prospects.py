"""For sales staff: the faces about to fall empty, and who is likeliest to buy each."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
from django.db import transaction
from django.db.models import DateField, Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Cast
from numpy.lib.stride_tricks import sliding_window_view

from billboards.inventory.models import Face
from billboards.occupancy.availability import free_slots
from billboards.occupancy.models import Reservation
from ooh_market.advertisers.models import Advertiser
from ooh_market.recommendations.models import Opening, Prospect
from ooh_market.recommendations.ranking import Recommender
from ooh_market.recommendations.reasons import TO_STAFF, reasons_for
from waypost.learning.results import Progress, no_progress

DAYS_AHEAD, SHORTEST_GAP = 60, 14
PROSPECTS_A_FACE, MOST_ADVERTISERS = 5, 2000
LEAST_APPETITE = 0.2
"""In bookings. It keeps a newcomer, or one who has been away, in the running."""


def falling_empty(today: date) -> dict[Face, date]:
    """Each face for sale whose bookings run out soon, with the first of at least a fortnight's empty days."""
    faces = list(Face.objects.filter(is_for_sale=True))
    free = free_slots(faces, today, today + timedelta(days=DAYS_AHEAD + SHORTEST_GAP - 1))
    empty = free == np.array([face.slots for face in faces])[:, None]
    falls = ~empty[:, :DAYS_AHEAD] & sliding_window_view(empty[:, 1:], SHORTEST_GAP, axis=1).all(axis=2)
    return {
        faces[row]: today + timedelta(days=1 + int(falls[row].argmax()))
        for row in np.flatnonzero(falls.any(axis=1))
    }


def likely_buyers(faces: Sequence[Face], progress: Progress = no_progress) -> dict[Face, list[Prospect]]:
    """Unsaved, the likeliest first: how much an advertiser buys, times the chance that it picks the face."""
    recommender = Recommender()
    market = recommender.history.market
    appetite = dict(zip((buyer.key for buyer in market.ledger.buyers), market.appetite, strict=True))
    advertisers = sorted(
        Advertiser.objects.filter(status=Advertiser.Status.APPROVED),
        key=lambda each: -appetite.get(str(each.pk), 0),
    )[:MOST_ADVERTISERS]
    rows = recommender.history.rows_of(faces)
    demand = np.zeros((len(advertisers), len(faces)))
    for number, advertiser in enumerate(advertisers):
        progress(number / len(advertisers), "Scoring advertisers")
        demand[number] = (appetite.get(str(advertiser.pk), 0) + LEAST_APPETITE) * recommender.rank(
            advertiser
        ).chances[rows]
    shares = demand / demand.sum(axis=0)

    likeliest = np.argsort(-shares, axis=0, kind="stable")[:PROSPECTS_A_FACE]
    prospects: dict[Face, list[Prospect]] = {face: [] for face in faces}
    for number in np.unique(likeliest):
        advertiser, columns = advertisers[number], np.flatnonzero((likeliest == number).any(axis=0)).tolist()
        reasons = reasons_for(
            recommender.rank(advertiser), {rows[each]: faces[each] for each in columns}, TO_STAFF
        )
        for column, reason in zip(columns, reasons, strict=True):
            prospects[faces[column]].append(
                Prospect(advertiser=advertiser, share=shares[number, column], reason=reason)
            )
    return {face: sorted(found, key=lambda each: -each.share) for face, found in prospects.items()}


@transaction.atomic
def store_openings(empty_from: dict[Face, date], prospects: dict[Face, list[Prospect]]) -> None:
    Opening.objects.all().delete()
    for opening in Opening.objects.bulk_create(
        Opening(face=face, empty_from=day) for face, day in empty_from.items()
    ):
        for prospect in prospects[opening.face]:
            prospect.opening = opening
    Prospect.objects.bulk_create(prospect for found in prospects.values() for prospect in found)


def unsold_openings() -> QuerySet[Opening]:
    """Those that nobody has taken since they were found."""
    taken = Reservation.objects.blocking().filter(
        Q(end=None) | Q(end__gte=OuterRef("empty_from")),
        face=OuterRef("face"),
        start__lt=Cast(OuterRef("empty_from") + timedelta(days=SHORTEST_GAP), DateField()),
    )
    return Opening.objects.filter(~Exists(taken), face__is_for_sale=True)

"""Trips' ratings: counted when a review changes, and read from memory.

They stand beside the catalogue, not in it, so that a new review does not make every process build that again.
"""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import NamedTuple

from django.core.cache import caches
from django.db import transaction
from django.db.models import Count, Sum

from etourism.reviews.models import Rating, Review
from waypost.core.batches import batched

MARK = "trips:ratings"


class Score(NamedTuple):
    reviews: int
    stars: int

    @property
    def average(self) -> Decimal:
        return (Decimal(self.stars) / self.reviews).quantize(Decimal("0.1"), ROUND_HALF_UP)


def recount(trip_ids: Iterable[int]) -> None:
    """The caller holds the trips' locks."""
    for chunk in batched(trip_ids):
        shown = Review.objects.shown().filter(trip__in=chunk).order_by().values_list("trip")
        totals = dict.fromkeys(chunk, (0, 0))
        totals |= {row[0]: row[1:] for row in shown.annotate(Count("pk"), Sum("stars"))}
        revisions = dict(Rating.objects.filter(trip__in=chunk).values_list("trip", "revision"))
        Rating.objects.bulk_create(
            (
                Rating(trip_id=trip, count=count, stars=stars, revision=revisions.get(trip, 0) + 1)
                for trip, (count, stars) in totals.items()
            ),
            update_conflicts=True,
            unique_fields=["trip"],
            update_fields=["count", "stars", "revision"],
        )
    transaction.on_commit(lambda: caches["local"].delete(MARK))


def score_of(trip_id: int) -> Score | None:
    stored = Rating.objects.filter(trip=trip_id, count__gt=0).values_list("count", "stars").first()
    return Score(*stored) if stored else None


def current_scores() -> dict[int, Score]:
    """By trip. A change made by another process shows up to two seconds late."""
    mark = caches["local"].get(MARK)
    if mark is None:
        mark = tuple(
            Rating.objects.aggregate(Sum("trip"), Sum("count"), Sum("stars"), Sum("revision")).values()
        )
        caches["local"].set(MARK, mark, 2)
    return _scores(mark)


@lru_cache(maxsize=1)
def _scores(mark: tuple[int, ...]) -> dict[int, Score]:
    rated = Rating.objects.filter(count__gt=0).values_list("trip", "count", "stars")
    return {trip: Score(count, stars) for trip, count, stars in rated}

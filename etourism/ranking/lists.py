"""Choosing the trips for a page, and recording what was served."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from django.db import connection
from django.utils import timezone

from etourism.catalogue.models import Trip
from etourism.ranking.live import live_model
from etourism.ranking.log import history_of
from etourism.ranking.reasons import reasons_for
from etourism.search.filters import Search, find
from etourism.search.snapshot import Catalogue, current_catalogue
from etourism.visitors.models import ServedList, Visitor
from waypost.core.tokens import digest
from waypost.learning.trips.model import TripModel
from waypost.learning.trips.signals import BOX, PAGE, Context, Scores, best

SIMILAR = 4
VARIED_PAGES = 20
"""To vary a page takes all those before it, so later ones come in plain order."""
AHEAD = 1e9
"""More than any score, so that adding it makes a tier."""

Pick = Callable[[np.ndarray, int], list[int]]


@dataclass
class Listing:
    placement: str
    trips: list[Trip]
    id: int | None = None
    """That of its record, which a click must name."""


@dataclass(frozen=True)
class Results:
    main: Listing
    box: Listing
    reasons: list[str]
    is_personal: bool
    found: int
    page: int
    page_count: int


def browse(
    catalogue: Catalogue, visitor: Visitor | None, search: Search, page: int = 1, unwanted: Sequence[int] = ()
) -> Results:
    """A page of the main list, and the box. Without a visitor nothing is learned and nothing is recorded.

    `unwanted` are the trips marked "not interested", which holds with personalisation off too.
    """
    dismissed = catalogue.places(visitor.dismissed if visitor else unwanted)
    relevance = find(catalogue, search).copy()
    if not search.text:
        relevance[dismissed] = 0
    found = int(np.count_nonzero(relevance))
    page_count = max(1, -(-found // PAGE))
    page = min(max(page, 1), page_count)

    history = history_of(catalogue, visitor) if visitor else []
    seed = _luck_of(catalogue, visitor) + len(history)
    is_control = bool(visitor and visitor.is_control)
    context = Context(
        [] if is_control else history, visitor.group if visitor and not is_control else 0, time.time(), seed
    )
    with live_model(catalogue) as model:
        scores = model.popular() if is_control else model.scores(context)
        order = _order(catalogue, search, relevance, _merits(model, search, scores))
        pick: Pick = _plainly if is_control else partial(model.pick, context=context)
        served = _pages_served(visitor, search) if visitor and page > 1 else {}
        main = _page(catalogue, order, page, served, _plainly if search.sort else pick)
        if not history:
            # With nothing to go on, the box would only repeat the list.
            scores.box[main] -= AHEAD
        scores.box[~catalogue.visible] = -np.inf
        scores.box[dismissed + [signal.trip for signal in history]] = -np.inf
        box = pick(scores.box, BOX)
        reasons = reasons_for(catalogue, model, context, box)

    listings = (
        _listing(catalogue, ServedList.Placement.MAIN, main),
        _listing(catalogue, ServedList.Placement.BOX, box),
    )
    _record(visitor, listings, page, digest(search))
    return Results(*listings, reasons, bool(context.history), found, page, page_count)


def similar_trips(catalogue: Catalogue, visitor: Visitor | None, trip: Trip) -> Listing:
    places = []
    for place in catalogue.places([trip.pk]):
        with live_model(catalogue) as model:
            likeness = np.where(catalogue.visible, model.likeness(place), -np.inf)
            likeness[[place, *catalogue.places(visitor.dismissed if visitor else ())]] = -np.inf
            places = model.default.variety.pick(likeness, SIMILAR, most_of_a_kind=SIMILAR)
    listing = _listing(catalogue, ServedList.Placement.SIMILAR, places)
    _record(visitor, (listing,))
    return listing


def trips_by_response() -> list[tuple[Trip, float]]:
    """Visible trips, best first, each with its clicks, wishes and requests over what an average trip
    would have drawn in the same places. A trip that was never shown has 1.
    """
    catalogue = current_catalogue()
    with live_model(catalogue) as model:
        appeal = np.where(catalogue.visible, model.appeal, -np.inf)
    return [(catalogue.trips[place], float(appeal[place])) for place in best(appeal, len(appeal))]


def _luck_of(catalogue: Catalogue, visitor: Visitor | None) -> int:
    """Exploration differs by visitor and by day, but a reload changes nothing."""
    return catalogue.today.toordinal() + (visitor.pk if visitor else 0)


def _merits(model: TripModel, search: Search, scores: Scores) -> np.ndarray:
    if search.sort == "popular":
        return model.popularity
    # Whoever has said what they want gets the likeliest first, where the plain list would explore.
    return scores.box.copy() if search.is_narrowed and model.variant == "default" else scores.main


def _order(catalogue: Catalogue, search: Search, relevance: np.ndarray, scores: np.ndarray) -> np.ndarray:
    figures = {"price": catalogue.prices, "duration": catalogue.hours}.get(search.sort.lstrip("-"))
    if figures is not None:
        order = np.nan_to_num(figures if search.sort.startswith("-") else -figures, nan=-np.finfo(float).max)
    elif search.sort:
        order = scores
    else:
        order = scores + 2 * AHEAD * relevance if search.text else scores
        order[catalogue.featured] += AHEAD
    return np.where(relevance, order, -np.inf)


def _pages_served(visitor: Visitor, search: Search) -> dict[int, list[int]]:
    """The pages of this search that the visitor has seen since they last saw its first."""
    lists = visitor.served_lists.filter(placement=ServedList.Placement.MAIN, search=digest(search))
    pages: dict[int, list[int]] = {}
    for page, trip_ids in lists.order_by("-pk").values_list("page", "trip_ids")[:200]:
        pages.setdefault(page, trip_ids)
        if page == 1:
            break
    return pages


def _page(
    catalogue: Catalogue, order: np.ndarray, page: int, served: dict[int, list[int]], pick: Pick
) -> list[int]:
    """Clicks reorder the list while a visitor pages through it. So pages already served keep their trips,
    and the others share out the rest: no trip comes twice, and none is skipped.
    """
    kept = [place for place in catalogue.places(served.get(page, ())) if order[place] > -np.inf]
    order[catalogue.places(trip_id for trip_ids in served.values() for trip_id in trip_ids)] = -np.inf
    if kept:
        return kept
    skipped = page - 1 - sum(number < page for number in served)
    for _ in range(min(skipped, VARIED_PAGES)):
        order[pick(order, PAGE)] = -np.inf
    if skipped < VARIED_PAGES:
        return pick(order, PAGE)
    start = PAGE * (skipped - VARIED_PAGES)
    return _plainly(order, start + PAGE)[start:]


def _plainly(scores: np.ndarray, count: int) -> list[int]:
    return best(scores, count).tolist()


def _listing(catalogue: Catalogue, placement: str, places: list[int]) -> Listing:
    return Listing(placement, [catalogue.trips[place] for place in places])


def _record(visitor: Visitor | None, listings: tuple[Listing, ...], page: int = 1, search: str = "") -> None:
    """One statement, written by hand: `bulk_create` would be a fifth of the home page's time."""
    shown = {listing.placement: listing for listing in listings if listing.trips}
    if not visitor or not shown:
        return
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    shared = visitor.pk, now, page, search, visitor.is_control, False
    rows = [
        (*shared, str(name), json.dumps([trip.pk for trip in each.trips])) for name, each in shown.items()
    ]
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO etourism_servedlist"
            " (visitor_id, served_at, page, search, is_control, is_tallied, placement, trip_ids)"
            f" VALUES {', '.join(['(%s, %s, %s, %s, %s, %s, %s, %s)'] * len(rows))} RETURNING placement, id",
            [value for row in rows for value in row],
        )
        for placement, list_id in cursor.fetchall():
            shown[placement].id = list_id

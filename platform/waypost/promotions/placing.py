"""Putting the chosen trips on their screens, as house content."""

from collections import defaultdict
from datetime import date, timedelta

import numpy as np
from django.core.files import File
from django.db import transaction

from billboards.creatives.library import create_creative
from billboards.creatives.models import Creative, HousePlacement
from billboards.inventory.models import Face
from etourism.bookings.seats import seats_taken_of_each
from etourism.catalogue.models import Departure, Trip
from etourism.ranking.lists import trips_by_response
from waypost.core.mail import absolute_url
from waypost.core.models import Installation
from waypost.learning.results import Progress, no_progress
from waypost.promotions import artwork
from waypost.promotions.choosing import rank
from waypost.promotions.models import (
    PromotingScreen,
    Promotion,
    pedestrian_screens,
    playing_promotions,
)
from waypost.promotions.results import results

CANDIDATES = 50
SOON = timedelta(days=30)
TURNS = 2  # against 1 for the rest of the house content


def place_promotions(progress: Progress = no_progress) -> None:
    chosen, running = _chosen(), []
    for done, (face, trip) in enumerate(chosen):
        progress(done / len(chosen), f"{trip} on {face.code}")
        running.append(_run(face, trip).creative_id)
    for promotion in playing_promotions().exclude(creative__in=running):
        promotion.set_resting(True)
    # A trip may have been hidden while the posters were drawn.
    for promotion in playing_promotions().filter(trip__is_hidden=True):
        promotion.set_resting(True)


def _chosen() -> list[tuple[Face, Trip]]:
    installation = Installation.current()
    screens = list(
        PromotingScreen.objects.filter(face__in=pedestrian_screens()).select_related("face").order_by("pk")
    )
    responses = trips_by_response() if installation.has_trips else []
    need = need_of_travellers(installation.today())
    open_trips = [(trip, response) for trip, response in responses if need.get(trip.pk, 1)]
    candidates = sorted(open_trips, key=lambda pair: -pair[1] * need.get(pair[0].pk, 1))[:CANDIDATES]
    if not (screens and candidates):
        return []
    known = results()
    counts = np.array(
        [
            [
                (each.plays, each.scans) if (each := known.get((screen.face_id, trip.pk))) else (0, 0)
                for trip, _ in candidates
            ]
            for screen in screens
        ]
    )
    stopped = Promotion.objects.filter(is_resting=False).exclude(creative__status=Creative.Status.APPROVED)
    stopped_by_staff = set(stopped.values_list("face", "trip"))
    picks = rank(
        np.array([max(response, 0.01) for _, response in candidates]),
        counts[..., 0],
        counts[..., 1],
        np.random.default_rng(installation.today().toordinal()),  # one draw a day, so that choices hold
        np.array([need.get(trip.pk, 1) for trip, _ in candidates]),
    )
    chosen = []
    for screen, best_first in zip(screens, picks, strict=True):
        trips = [candidates[pick][0] for pick in best_first]
        allowed = [trip for trip in trips if (screen.face_id, trip.pk) not in stopped_by_staff]
        chosen += [(screen.face, trip) for trip in allowed[: screen.trips_at_once]]
    return chosen


def need_of_travellers(today: date) -> dict[int, float]:
    """By trip id: 1 plus the share of empty seats on its next departures, or 0 if all its dates are full.

    A trip with no such departures soon is left out, and counts as 1.
    """
    coming = Departure.objects.running().filter(date__gte=today).order_by()
    seats: dict[int, list[int]] = defaultdict(lambda: [0, 0])
    limited, with_room = set(), set()
    rows = coming.values_list("trip", "date", "seats", seats_taken_of_each())
    for trip_id, day, offered, taken in rows.iterator():
        if offered is None or taken < offered:
            with_room.add(trip_id)
        if offered is not None:
            limited.add(trip_id)
        if offered and day <= today + SOON:
            seats[trip_id][0] += max(0, offered - taken)
            seats[trip_id][1] += offered
    need = {trip_id: 1 + empty / offered for trip_id, (empty, offered) in seats.items()}
    return need | dict.fromkeys(limited - with_room, 0.0)


def _run(face: Face, trip: Trip) -> Promotion:
    mark = artwork.mark(face, trip)
    if promotion := Promotion.objects.filter(face=face, trip=trip, artwork_mark=mark).first():
        if promotion.is_resting:
            promotion.set_resting(False)
        return promotion
    promotion = Promotion(face=face, trip=trip, artwork_mark=mark)
    poster = artwork.draw(face, trip, absolute_url(f"/go/{promotion.token}/"))
    with transaction.atomic():
        promotion.creative = create_creative(
            File(poster, "trip.jpg"),
            name=str(promotion)[:200],
            category="Travel",
            is_house=True,
            status=Creative.Status.APPROVED,
        )
        HousePlacement.objects.create(creative=promotion.creative, face=face, weight=TURNS)
        promotion.save()
    return promotion

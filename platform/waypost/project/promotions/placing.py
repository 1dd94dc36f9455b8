"""Putting the chosen trips on their screens, as house content."""

import numpy as np
from django.core.files import File
from django.db import transaction

from billboards.creatives.library import create_creative, set_status
from billboards.creatives.models import Creative
from billboards.inventory.models import Face
from billboards.scheduling.models import HousePlacement
from etourism.catalogue.models import Trip
from etourism.ranking.lists import trips_by_response
from waypost.core.mail import absolute_url
from waypost.core.models import Installation
from waypost.learning.results import Progress, no_progress
from waypost.project.promotions import artwork
from waypost.project.promotions.choosing import choose
from waypost.project.promotions.models import PromotingScreen, Promotion, is_pedestrian
from waypost.project.promotions.results import results

CANDIDATES = 50
TURNS = 2  # against 1 for the rest of the house content


def place_promotions(progress: Progress = no_progress) -> None:
    chosen, running = _chosen(), []
    for done, (face, trip) in enumerate(chosen):
        progress(done / len(chosen), f"{trip} on {face.code}")
        running.append(_run(face, trip).creative_id)
    for creative in Creative.objects.playable().filter(promotion__isnull=False).exclude(pk__in=running):
        set_status(creative, Creative.Status.WITHDRAWN)


def _chosen() -> list[tuple[Face, Trip]]:
    installation = Installation.current()
    screens = [
        each
        for each in PromotingScreen.objects.select_related("face").order_by("pk")
        if is_pedestrian(each.face)
    ]
    candidates = trips_by_response()[:CANDIDATES] if installation.has_trips else []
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
    picks = choose(
        np.array([max(response, 0.01) for _, response in candidates]),
        counts[..., 0],
        counts[..., 1],
        [screen.trips_at_once for screen in screens],
        np.random.default_rng(installation.today().toordinal()),  # one draw a day, so that choices hold
    )
    return [
        (screen.face, candidates[pick][0]) for screen, own in zip(screens, picks, strict=True) for pick in own
    ]


def _run(face: Face, trip: Trip) -> Promotion:
    mark = artwork.mark(face, trip)
    if promotion := Promotion.objects.filter(face=face, trip=trip, artwork_mark=mark).first():
        if promotion.creative.status == Creative.Status.WITHDRAWN:
            set_status(promotion.creative, Creative.Status.APPROVED)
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

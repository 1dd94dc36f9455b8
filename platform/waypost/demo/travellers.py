"""The trip site's past in the demo: simulated travellers, served by the real ranker."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from operator import attrgetter

import numpy as np
from django.db import transaction
from django.utils import timezone

from etourism.bookings.models import Booking
from etourism.catalogue.models import Trip
from etourism.insights.tallies import tally_lists
from etourism.search.snapshot import current_catalogue
from etourism.visitors.models import Click, FailedSearch, ServedList, Visitor
from waypost.demo.context import Demo
from waypost.learning.trips.default import DefaultRanker
from waypost.learning.trips.signals import GROUPS
from waypost.learning.trips.simulation import PageView, browse, draw_travellers

TRAVELLERS, PAGES, REQUESTS, DAYS = 900, 3000, 40, 60
CONTROL_EVERY = 10
AGES = {"under 25": 22, "25 to 34": 29, "35 to 49": 41, "50 to 64": 57, "65 and over": 69}
NOT_OFFERED = {"patagonia": 14, "skiing": 11, "galapagos": 7, "honeymoon": 5, "antarctica": 2}


def simulate_travellers(demo: Demo) -> None:
    catalogue, random = current_catalogue(), demo.random("travellers")
    travellers = draw_travellers(catalogue.features, TRAVELLERS * demo.scale, random, keenness=2)
    controls = range(0, len(travellers.groups), CONTROL_EVERY)
    pages = list(
        browse(DefaultRanker(catalogue.features), travellers, PAGES * demo.scale, random, DAYS, controls)
    )
    visitors = [
        Visitor(
            key=f"demo-{number}",
            age=AGES[GROUPS[group][0]],
            gender=GROUPS[group][1],
            consent=Visitor.Consent.AGREED,
            is_control=number in controls,
        )
        for number, group in enumerate(travellers.groups)
    ]
    with transaction.atomic():
        Visitor.objects.bulk_create(visitors)
        clicks = _store(pages, visitors, catalogue.trips, timezone.now() - timedelta(days=DAYS))
        _request_some(clicks, demo, random)
        FailedSearch.objects.bulk_create(
            (FailedSearch(text=text, count=count) for text, count in NOT_OFFERED.items()),
            ignore_conflicts=True,
        )
    tally_lists()


def _store(
    pages: Sequence[PageView], visitors: Sequence[Visitor], trips: Sequence[Trip], start: datetime
) -> list[Click]:
    lists, clicks = [], []
    for page in pages:
        visitor, time = visitors[page.traveller], start + timedelta(seconds=page.time)
        for placement, shown, clicked in zip(("main", "box"), page.lists, page.clicked, strict=True):
            trip_ids = [trips[place].pk for place in shown]
            served = ServedList(
                visitor=visitor,
                placement=placement,
                trip_ids=trip_ids,
                served_at=time,
                is_control=visitor.is_control,
            )
            lists.append(served)
            clicks += [
                Click(
                    visitor=visitor,
                    trip=trips[place],
                    served_list=served,
                    time=time,
                    position=shown.index(place) + 1,
                )
                for place in clicked
            ]
    ServedList.objects.bulk_create(lists)
    return Click.objects.bulk_create(clicks)


def _request_some(clicks: Sequence[Click], demo: Demo, random: np.random.Generator) -> None:
    """The newest few still wait for an answer. Each is for a trip of its own, so none oversells."""
    chosen = [*(clicks[place] for place in random.choice(len(clicks) - 40, REQUESTS)), *clicks[-40::10]]
    for click in sorted({click.trip_id: click for click in chosen}.values(), key=attrgetter("time")):
        trip, party_size = click.trip, int(random.choice([1, 2, 2, 2, 3, 4, 6]))
        departure, expires_at = trip.departures.first(), click.time + timedelta(days=3)
        is_waiting = expires_at > timezone.now() + timedelta(days=1)
        Booking.objects.create(
            trip=trip,
            departure=departure,
            date=departure.date if departure else demo.today + timedelta(days=30),
            party_size=party_size,
            price=trip.party_price(trip.from_price or Decimal(0), party_size),
            name=f"Traveller {click.visitor_id}",
            email=f"traveller{click.visitor_id}@example.com",
            status="waiting"
            if is_waiting
            else random.choice(["confirmed", "declined", "cancelled"], p=[0.8, 0.1, 0.1]),
            created_at=click.time,
            expires_at=expires_at,
            closed_at=None if is_waiting else click.time + timedelta(hours=5),
            visitor=click.visitor,
            placement=click.served_list.placement if click.served_list else "",
            position=click.position,
            is_control=click.visitor.is_control,
        )
        Click.log.create(
            visitor=click.visitor,
            trip=trip,
            kind=Click.Kind.REQUEST,
            served_list=click.served_list,
            position=click.position,
            time=click.time,
        )

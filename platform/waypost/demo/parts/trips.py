"""A hundred trips to real places, and two months of travellers with tastes of their own."""

from datetime import timedelta
from decimal import Decimal

import numpy as np

from etourism.catalogue.models import Departure, Trip
from etourism.search.models import Synonym
from etourism.search.snapshot import forget_catalogue
from waypost.demo.context import Demo
from waypost.demo.travellers import simulate_travellers
from waypost.demo.trip_texts import own_texts, read_table

ORDER = 60

FEATURED = "Everest Base Camp Trek"
SYNONYMS = {"adrenaline": "adventure, rafting", "himalayas": "nepal, everest", "sunbathing": "beach"}


def seed(demo: Demo) -> None:
    random = demo.random("trips")
    rows = read_table("trips.csv")
    trips = [
        _trip(rows[place], edition)
        for edition in range(demo.scale)
        for place in random.permutation(len(rows))
    ]
    for number, trip in enumerate(trips, 1):
        trip.code = f"TR{number:03}"
    Trip.objects.bulk_create(trips)
    Departure.objects.bulk_create(
        departure for trip in trips for departure in _departures(trip, demo, random)
    )
    Synonym.objects.bulk_create(Synonym(phrase=phrase, meanings=each) for phrase, each in SYNONYMS.items())
    forget_catalogue()


def seed_history(demo: Demo) -> None:
    simulate_travellers(demo)


def _trip(row: dict[str, str], edition: int) -> Trip:
    amount, unit = row["length"].split()
    price, _, group_size = row["price"].partition(" for ")
    return Trip(
        **own_texts(row, edition),
        **{field: row[field] for field in ("category", "city", "country")},
        latitude=float(row["latitude"]),
        longitude=float(row["longitude"]),
        duration=timedelta(**{unit: int(amount)}),
        price_min=Decimal(price),
        price_max=Decimal(round(int(price) * 1.25)),
        price_per=Trip.PricePer.GROUP if group_size else Trip.PricePer.PERSON,
        group_size=int(group_size) if group_size else None,
        is_featured=row["name"] == FEATURED and not edition,
    )


def _departures(trip: Trip, demo: Demo, random: np.random.Generator) -> list[Departure]:
    """Private trips run on request, and the others through a season."""
    if trip.price_per == Trip.PricePer.GROUP:
        return []
    first, gap = int(random.integers(6, 75)), int(random.choice([14, 21, 28]))
    seats = int(random.choice([8, 10, 12, 16]))
    return [
        Departure(
            trip=trip,
            date=demo.today + timedelta(days=first + gap * turn),
            seats=seats,
            price=trip.price_max if turn in (2, 3) else trip.price_min,
        )
        for turn in range(random.integers(4, 9))
    ]

"""A hundred trips to real places, and two months of travellers with tastes of their own."""

import csv
from datetime import timedelta
from decimal import Decimal
from importlib.resources import files

import numpy as np

from etourism.catalogue.models import Departure, Trip
from etourism.search.models import Synonym
from etourism.search.snapshot import forget_catalogue
from waypost.demo.context import Demo
from waypost.demo.travellers import simulate_travellers

ORDER = 60

FEATURED = "Everest Base Camp Trek"
SYNONYMS = {"adrenaline": "adventure, rafting", "himalayas": "nepal, everest", "sunbathing": "beach"}
PROMISES = {
    "Diving": "There are never more than four divers to a guide, and all the gear is included.",
    "Trekking": "A local mountain guide sets a steady pace, and permits and trail meals are included.",
    "Beach": "The days are unhurried, with boats and transfers arranged and plenty of time to swim.",
    "Wildlife": "You go out with a naturalist when the animals are most active, and park fees are included.",
    "Culture": "Your guide lives here, knows the quiet hours, and has the tickets ready.",
    "Food and wine": "Come hungry: every tasting is included, and we gladly cook for vegetarians.",
    "Sailing": "A skipper and crew look after the boat. Haul a rope if you like, or just enjoy the view.",
    "Adventure": "No experience is needed. Your guides bring the equipment and show you how to use it.",
    "Cycling": "A well-fitted bike or e-bike is included, and a van carries whatever you would rather not.",
    "City break": "Someone who loves the city shows you round, and leaves you time to wander.",
}
STOPS = (
    "We begin with {}.",
    "Next comes {}, with time to take it slowly.",
    "On to {}, which many remember best.",
    "We save {} for last.",
)


def seed(demo: Demo) -> None:
    random = demo.random("trips")
    rows = list(csv.DictReader(files("waypost.demo").joinpath("trips.csv").read_text("utf-8").splitlines()))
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
    highlights = row["highlights"].split(";")
    days = int(amount) if unit == "days" else 0
    sights = f"{', '.join(highlights[:-1])} and {highlights[-1]}"
    summary = f"In {row['length']} from {row['city']}, take in {sights}."
    return Trip(
        name=f"{row['name']} {edition + 1}" if edition else row["name"],
        **{field: row[field] for field in ("category", "city", "country")},
        latitude=float(row["latitude"]),
        longitude=float(row["longitude"]),
        duration=timedelta(**{unit: int(amount)}),
        price_min=Decimal(price),
        price_max=Decimal(round(int(price) * 1.25)),
        price_per=Trip.PricePer.GROUP if group_size else Trip.PricePer.PERSON,
        group_size=int(group_size) if group_size else None,
        description=f"{summary}\n\n{PROMISES[row['category']]}",
        itinerary="\n".join(_itinerary(row["city"], highlights, days)),
        is_featured=row["name"] == FEATURED and not edition,
    )


def _itinerary(city: str, highlights: list[str], days: int) -> list[str]:
    stops = [
        text.format(sight)
        for text, sight in zip([*STOPS[: len(highlights) - 1], STOPS[-1]], highlights, strict=True)
    ]
    if not days:
        return [f"Meet your guide in {city}.", *stops]
    if days > len(stops):
        stops.insert(0, f"Arrive in {city}, and meet your guide and the group over dinner.")
    if days > len(stops):
        stops.append(f"A late breakfast, then back to {city} for the journey home.")
    # Spare days go to the middle of the trip.
    lengths = np.ones(len(stops), dtype=int)
    np.add.at(lengths, 1 + np.arange(days - len(stops)) % max(1, len(stops) - 2), 1)
    return [
        f"Day {last}: {stop}" if length == 1 else f"Days {last - length + 1}–{last}: {stop}"
        for stop, length, last in zip(stops, lengths, lengths.cumsum(), strict=True)
    ]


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

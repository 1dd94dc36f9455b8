from datetime import timedelta

from etourism.catalogue.models import Departure
from tests.factories import day, make_trip

WORDS = "Reef Diving Trekking Peru Cusco Dawn Swim"
"""All that the catalogue says in the operator's own words."""


def fill_catalogue():
    """Two pages of trips that use every part of a card and of a trip's page. Gives the fullest."""
    for number in range(11):
        make_trip(
            name=f"Reef {number}",
            category=["Diving", "Trekking"][number % 2],
            duration=timedelta(hours=0.5 + 9 * number),
            price_min=100 * number or None,
        )
    trip = make_trip(
        name="Reef",
        category="Diving",
        country="Peru",
        city="Cusco",
        duration=timedelta(days=3),
        price_min=400,
        price_per="group",
        group_size=6,
        description="Swim",
        itinerary="Dawn: Swim\nSwim",
        latitude=-13.5,
        longitude=-72,
        is_featured=True,
    )
    for days, seats in ((20, 0), (30, 4), (40, None)):
        Departure.objects.create(trip=trip, date=day(days), seats=seats)
    return trip

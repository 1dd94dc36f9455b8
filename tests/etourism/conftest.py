from datetime import timedelta

import pytest

from etourism.catalogue.models import Trip
from tests.etourism.traveller import Traveller

CATEGORIES = ["Diving", "Trekking", "Beach", "Food", "Sailing"]


@pytest.fixture(autouse=True)
def _same_luck_every_day(monkeypatch):
    monkeypatch.setattr("etourism.ranking.lists._luck_of", lambda catalogue, visitor: 0)


@pytest.fixture
def trips(db):
    return Trip.objects.bulk_create(
        Trip(
            code=f"MANY-{number}",
            name=f"{CATEGORIES[number % 5]} trip {number}",
            category=CATEGORIES[number % 5],
            country=["Peru", "Nepal", "Italy"][number % 3],
            duration=timedelta(days=1 + number % 9),
            price_min=100 + 10 * number,
        )
        for number in range(100)
    )


@pytest.fixture
def traveller(db):
    return Traveller()

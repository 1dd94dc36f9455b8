"""The public logs of visits to places, read as trips and clicks."""

from pathlib import Path

import pandas as pd

from waypost.learning.trips.features import Features, TripFacts
from waypost.learning.trips.signals import Lesson, Signal, lessons


def read_city(folder: Path, name: str) -> tuple[Features, list[Lesson]]:
    places = pd.read_csv(folder / f"poi-{name}.csv")
    visits = pd.read_csv(folder / f"traj-{name}.csv").sort_values("startTime", kind="stable")
    trips = [
        TripFacts(place.poiID, place.poiCat, latitude=place.poiLat, longitude=place.poiLon)
        for place in places.itertuples()
    ]
    place_of = {trip.id: place for place, trip in enumerate(trips)}
    log = ((visit.userID, Signal(place_of[visit.poiID], visit.startTime)) for visit in visits.itertuples())
    return Features(trips), list(lessons(log))

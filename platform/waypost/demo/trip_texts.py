"""The demo's trips in words, put together from phrases so that each language needs only those."""

import csv
from collections.abc import Callable
from importlib.resources import files

import numpy as np

Say = Callable[[str], str]
"""Gives an English phrase in the language wanted."""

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


def read_table(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(files("waypost.demo").joinpath(name).read_text("utf-8").splitlines()))


def own_texts(row: dict[str, str], edition: int, say: Say = str) -> dict[str, str]:
    """The name, description and itinerary of a row of `trips.csv`."""
    amount, unit = row["length"].split()
    name, city, highlights = say(row["name"]), say(row["city"]), list(map(say, row["highlights"].split(";")))
    summary = say("In {length} from {city}, take in {sights}.").format(
        length=say("{} " + unit).format(amount),
        city=city,
        sights=say("{} and {}").format(", ".join(highlights[:-1]), highlights[-1]),
    )
    return {
        "name": f"{name} {edition + 1}" if edition else name,
        "description": f"{summary}\n\n{say(PROMISES[row['category']])}",
        "itinerary": "\n".join(_itinerary(city, highlights, int(amount) if unit == "days" else 0, say)),
    }


def _itinerary(city: str, highlights: list[str], days: int, say: Say) -> list[str]:
    stops = [
        say(text).format(sight)
        for text, sight in zip([*STOPS[: len(highlights) - 1], STOPS[-1]], highlights, strict=True)
    ]
    if not days:
        return [say("Meet your guide in {city}.").format(city=city), *stops]
    if days > len(stops):
        stops.insert(
            0, say("Arrive in {city}, and meet your guide and the group over dinner.").format(city=city)
        )
    if days > len(stops):
        stops.append(say("A late breakfast, then back to {city} for the journey home.").format(city=city))
    # Spare days go to the middle of the trip.
    lengths = np.ones(len(stops), dtype=int)
    np.add.at(lengths, 1 + np.arange(days - len(stops)) % max(1, len(stops) - 2), 1)
    return [
        say("Day {}: {}").format(last, stop)
        if length == 1
        else say("Days {}–{}: {}").format(last - length + 1, last, stop)
        for stop, length, last in zip(stops, lengths, lengths.cumsum(), strict=True)
    ]

"""Filling a list from scores, without filling it with trips that are all alike."""

from collections import defaultdict
from math import inf
from typing import Any

import numpy as np

from waypost.learning.trips.features import CATEGORY, DESTINATION, Features

MOST_TWINS = 2
SET_BACK = 1e6
"""More than any score, so a trip that is set back comes only when nothing else is left."""


class Variety:
    """A trip's kind is its category. Its twins share both its category and its destination."""

    def __init__(self, features: Features) -> None:
        kinds = [values[CATEGORY - 1] for values in features.values]
        places = [values[DESTINATION - 1] for values in features.values]
        twins = [kind and place and f"{kind}\n{place}" for kind, place in zip(kinds, places, strict=True)]
        self._names = list(zip(kinds, twins, strict=True))
        bearers = defaultdict(list)
        for trip, names in enumerate(self._names):
            for name in filter(None, names):
                bearers[name].append(trip)
        self._bearers = {name: np.array(trips) for name, trips in bearers.items()}

    def pick(self, scores: np.ndarray, count: int, most_of_a_kind: int) -> list[int]:
        """The best, in order, passing over those that have enough of their like above them."""
        chosen: list[int] = []
        scores = scores.copy()
        cells: Any = scores.data
        # How many more of each name may come. Setting trips back is slow, so it waits until one is next.
        room: dict[str, int] = {}
        count = min(count, len(scores))
        while len(chosen) < count:
            trip = int(scores.argmax())
            if cells[trip] == -inf:
                break
            kind, twins = self._names[trip]
            of_kind, of_twins = room.get(kind, most_of_a_kind), room.get(twins, MOST_TWINS)
            if (kind and of_kind < 1) or (twins and of_twins < 1):
                name = kind if of_kind < 1 else twins
                scores[self._bearers[name]] -= SET_BACK
                room[name] += 1
            else:
                chosen.append(trip)
                cells[trip], room[kind], room[twins] = -inf, of_kind - 1, of_twins - 1
        return chosen

"""Filling a list from scores, without filling it with trips that are all alike."""

from collections.abc import Sequence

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
        self._kinds = _fellows(kinds)
        self._twins = _fellows(
            [kind and place and f"{kind}\n{place}" for kind, place in zip(kinds, places, strict=True)]
        )

    def pick(self, scores: np.ndarray, count: int, most_of_a_kind: int) -> list[int]:
        """The best, in order, passing over those that have enough of their like above them."""
        scores, chosen = scores.copy(), []
        taken: dict[int, int] = {}
        for _ in range(min(count, len(scores))):
            trip = int(scores.argmax())
            if scores[trip] == -np.inf:
                break
            chosen.append(trip)
            scores[trip] = -np.inf
            for fellows, most in ((self._kinds[trip], most_of_a_kind), (self._twins[trip], MOST_TWINS)):
                taken[id(fellows)] = so_far = taken.get(id(fellows), 0) + 1
                if so_far >= most:
                    scores[fellows] -= SET_BACK
        return chosen


def _fellows(names: Sequence[str]) -> list[np.ndarray]:
    """For each trip, the places of all that have its name, as one shared array. An empty name has none."""
    places: dict[str, list[int]] = {"": []}
    for place, name in enumerate(names):
        if name:
            places.setdefault(name, []).append(place)
    arrays = {name: np.array(each, np.intp) for name, each in places.items()}
    return [arrays[name] for name in names]

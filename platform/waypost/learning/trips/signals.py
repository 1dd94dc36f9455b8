"""What the learners learn from, and the interface that they share with the baselines."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

BOX, PAGE = 5, 10
HISTORY = 50
"""How many of a visitor's signals are remembered."""
BUSY_SECONDS = 30 * 24 * 3600

AGE_BANDS = ("", "under 25", "25 to 34", "35 to 49", "50 to 64", "65 and over")
GENDERS = ("", "female", "male", "other")
GROUPS = [(age, gender) for age in AGE_BANDS for gender in GENDERS]
"""Group 0 is everyone who gave neither."""


def group_of(age: int | None, gender: str) -> int:
    band = 0 if age is None else 1 + bisect_right((25, 35, 50, 65), age)
    return band * len(GENDERS) + GENDERS.index(gender)


class Signal(NamedTuple):
    """One thing that a visitor did about a trip."""

    trip: int
    time: float
    group: int = 0
    shown: Sequence[int] = ()
    """The list that it was chosen from, in order. Empty counts every trip as shown."""
    reward: float = 1.0
    """1 for a click, more for a wish or a request, below 0 for "not interested"."""
    is_shared: bool = True
    """Whether it may change what other visitors see."""


class Context(NamedTuple):
    """Whom a page is for, and when."""

    history: Sequence[Signal]
    group: int
    time: float
    seed: int = 0


class Scores(NamedTuple):
    """A score for each trip; higher goes first."""

    main: np.ndarray
    box: np.ndarray


class Ranker(Protocol):
    def scores(self, context: Context) -> Scores: ...

    def learn(self, signal: Signal, history: Sequence[Signal]) -> None: ...

    def pick(self, scores: np.ndarray, count: int, context: Context) -> list[int]:
        """A list of so many trips, from one of the two `Scores`."""
        return best(scores, count).tolist()


Lesson = tuple[Signal, Sequence[Signal]]
"""A signal, and the same visitor's signals before it."""


def lessons(log: Iterable[tuple[Hashable, Signal]]) -> Iterator[Lesson]:
    """Pair each (visitor, signal) of a log in time order with its history. Repeats are left out."""
    histories: dict[Hashable, list[Signal]] = defaultdict(list)
    given: set[tuple[Hashable, int, float]] = set()
    for visitor, signal in log:
        if (deed := (visitor, signal.trip, signal.reward)) not in given:
            given.add(deed)
            yield signal, histories[visitor][-HISTORY:]
            histories[visitor].append(signal)


def teaches_others(signal: Signal, history: Sequence[Signal]) -> bool:
    """Dislikes stay private, and so does whatever one visitor does beyond 50 signals a month."""
    is_busy = len(history) >= HISTORY and signal.time - history[0].time < BUSY_SECONDS
    return signal.is_shared and signal.reward > 0 and not is_busy


def is_weights_turn(count: int) -> bool:
    """A few weights settle long before the tables do, so ever fewer signals are spent on them."""
    return count % min(1 + count // 500, 500) == 0


def best(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the highest scores, best first. A score of minus infinity is never chosen."""
    if len(scores) > 8 * count + 200:
        leaders = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
        chosen = leaders[(-scores[leaders]).argsort(kind="stable")[:count]]
    else:
        chosen = (-scores).argsort(kind="stable")[:count]
    return chosen[scores[chosen] > -np.inf] if chosen.size and scores[chosen[-1]] == -np.inf else chosen

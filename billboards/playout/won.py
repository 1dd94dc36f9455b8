"""Spare spots that were won at auction, and the hard rules that each must keep until it has played."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

import numpy as np

from billboards.playout.loops import SPARE
from billboards.rules.clock import HOUR
from billboards.rules.models import category_key
from billboards.rules.reading import Competitor, Media

if TYPE_CHECKING:
    from billboards.playout.rundowns import Rundown

LATEST_SECONDS = 300
"""How long after its time a player that keeps its own may still be handed a won spot."""


@dataclass(frozen=True, slots=True)
class Won(Competitor):
    id: int
    start: int
    end: int
    media: Media
    owner: str
    separation_group: str


class Objection(Enum):
    TAKEN = "the spot is not spare"
    BANNED = "its category is banned"
    CAPPED = "its advertiser has reached the cap"
    BESIDE_A_RIVAL = "a competitor plays next to it"


class Lineup:
    """A day's won spots. The auction and the rundown both admit them here, so both keep the same rules."""

    def __init__(self, rundown: "Rundown") -> None:
        self._rundown = rundown
        self.won: dict[int, Won] = {}
        self._plays = Counter[tuple[str, int]]()
        for spot, won in rundown.won.items():
            self.add(spot, won)

    def spare(self, span: range) -> np.ndarray:
        """The spots that may be offered."""
        grid, spots = self._rundown.grid, np.arange(span.start, span.stop)
        is_free = self._rundown.spots[spots] == SPARE
        for message in self._rundown.messages:
            covered = grid.touching(message.start, message.end)
            is_free &= (spots < covered.start) | (spots >= covered.stop)
        # A day's first and last spots meet another day's, which may hold a competitor.
        return spots[is_free & (spots > 0) & (spots < grid.spots - 1) & ~np.isin(spots, list(self.won))]

    def candidate(self, spot: int, media: Media, owner: str, pk: int = 0) -> Won:
        rundown, category = self._rundown, category_key(media.category)
        times = rundown.grid.time_of(spot), rundown.grid.time_of(spot + 1)
        return Won(pk, *times, media, owner, "" if category in rundown.waived else category)

    def objection(self, spot: int, won: Won) -> Objection | None:
        rundown, hours = self._rundown, self._hours(won)
        if rundown.spots[spot] != SPARE or spot in self.won:
            return Objection.TAKEN
        if any(category_key(won.media.category) in rundown.banned[hour] for hour in hours):
            return Objection.BANNED
        if rundown.general_cap and any(self._plays[won.owner, hour] >= rundown.general_cap for hour in hours):
            return Objection.CAPPED
        for beside in (spot - 1, spot + 1):
            row = rundown.spots[beside]
            neighbour = rundown.ads[row] if row >= 0 else self.won.get(beside)
            if neighbour and won.competes_with(neighbour):
                return Objection.BESIDE_A_RIVAL
        return None

    def add(self, spot: int, won: Won) -> None:
        self.won[spot] = won
        self._plays.update((won.owner, hour) for hour in self._hours(won))

    def _hours(self, won: Won) -> set[int]:
        return {(moment - self._rundown.grid.start) // HOUR for moment in (won.start, won.end - 1)}

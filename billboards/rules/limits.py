"""Upper limits on sums of plays. The solver and the rules that need no solver share them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

UNLIMITED = 1 << 30


@dataclass(frozen=True)
class Limits:
    """Rows of a 0/1 matrix over the cells of an (ads, periods) table of plays, each with its greatest sum."""

    allowed: np.ndarray
    """Whether each cell may have any plays."""
    rows: np.ndarray
    cells: np.ndarray
    most: np.ndarray

    def left(self, plays: np.ndarray) -> np.ndarray:
        return self.most - self._sums(plays)

    def room(self, plays: np.ndarray) -> np.ndarray:
        """How many more each cell could take, if no other took any."""
        return self._least(self.left(plays), UNLIMITED).astype(int) * self.allowed

    def add(self, plays: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """`plays` and as much of `wanted` as fits. Where too much is wanted, all give way in proportion."""
        wanted = wanted * self.allowed
        share = self._least(self.left(plays) / np.maximum(self._sums(wanted), 1), 1)
        return plays + (wanted * share + 1e-9).astype(int)

    def top_up(self, plays: np.ndarray, ad: int, extra: int) -> np.ndarray:
        """Spread up to so many more plays of one ad over the time that is left."""
        room = self.room(plays)[ad]
        wanted = np.zeros_like(plays)
        wanted[ad] = np.diff(room.cumsum() * min(extra, room.sum()) // max(room.sum(), 1), prepend=0)
        return self.add(plays, wanted)

    def _sums(self, plays: np.ndarray) -> np.ndarray:
        return np.bincount(self.rows, plays.ravel()[self.cells], len(self.most))

    def _least(self, by_row: np.ndarray, ceiling: float) -> np.ndarray:
        least = np.full(self.allowed.size, ceiling, float)
        np.minimum.at(least, self.cells, by_row[self.rows])
        return least.reshape(self.allowed.shape)


class LimitsBuilder:
    def __init__(self, allowed: np.ndarray) -> None:
        self._allowed = allowed
        self._rows: list[np.ndarray] = []
        self._cells: list[np.ndarray] = []
        self._most: list[np.ndarray] = []

    def limit(self, ads: list[int], groups: np.ndarray, most: np.ndarray) -> None:
        """Limit those ads' plays together, in each group of periods that a row of `groups` marks."""
        group, period = np.nonzero(groups)
        self._rows.append(np.tile(group + sum(map(len, self._most)), len(ads)))
        self._cells.append((np.array(ads, int)[:, None] * self._allowed.shape[1] + period).ravel())
        self._most.append(most)

    def build(self) -> Limits:
        return Limits(self._allowed, *map(np.concatenate, (self._rows, self._cells, self._most)))


def room_for_competitors(slots: int, advertisers: Any) -> Any:
    """How many of a loop's slots one category can take with no two of its advertisers back to back.

    A loop keeps them apart if it has a spot to follow each of them, or to follow each play.
    `advertisers` is a count, or an array of counts.
    """
    return np.where(advertisers > 1, np.maximum(slots - advertisers, slots // 2), slots)

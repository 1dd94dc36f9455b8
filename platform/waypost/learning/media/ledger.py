"""Who booked which face when, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from waypost.learning.globe import kilometres_between, unit_vectors

FACE_FIELDS = ("face", "area", "kind", "size", "venue", "price")


@dataclass(frozen=True)
class Buyer:
    key: str
    industry: str = ""
    point: tuple[float, float] | None = None
    """Latitude and longitude."""


@dataclass(frozen=True, eq=False)
class Faces:
    labels: np.ndarray
    """(faces, FACE_FIELDS) of text; empty where unknown."""
    slots: np.ndarray
    points: np.ndarray
    """(faces, 2) latitude and longitude; NaN where unknown."""
    impressions: np.ndarray
    """(faces,) a week; NaN where unknown."""

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def groups(self) -> np.ndarray:
        """(FACE_FIELDS, faces): a number for each label of a field, and 0 for unknown."""
        return np.array([number_labels(column) for column in self.labels.T])

    @cached_property
    def reach(self) -> np.ndarray:
        """From 0 to 1 with the audience. An unknown audience counts as a middling one."""
        known = np.sort(self.impressions[~np.isnan(self.impressions)])
        standing = np.searchsorted(known, self.impressions) / max(len(known), 1)
        return np.where(np.isnan(self.impressions), 0.5, standing)

    @cached_property
    def _on_globe(self) -> np.ndarray:
        return unit_vectors(self.points)

    def kilometres_from(self, points: np.ndarray) -> np.ndarray:
        """(points, faces) in a straight line; infinite where either place is unknown."""
        kilometres = kilometres_between(unit_vectors(points), self._on_globe)
        return np.where(np.isnan(kilometres), np.inf, kilometres)


@dataclass(frozen=True, eq=False)
class Ledger:
    """The arrays have a value for each booking, in the order of `day`. Days are ordinals."""

    faces: Faces
    buyers: Sequence[Buyer]
    buyer: np.ndarray
    face: np.ndarray
    day: np.ndarray
    """When it was decided."""
    start: np.ndarray
    end: np.ndarray
    slots: np.ndarray

    @classmethod
    def of(cls, faces: Faces, buyers: Sequence[Buyer], bookings: Sequence[Sequence[int]]) -> "Ledger":
        """From rows of (buyer, face, day, start, end, slots) in any order."""
        table = np.array(bookings, np.int64).reshape(-1, 6)
        return cls(faces, buyers, *table[np.argsort(table[:, 2], kind="stable")].T.copy())

    def __len__(self) -> int:
        return len(self.day)

    def only(self, rows: np.ndarray | slice) -> "Ledger":
        columns = ("buyer", "face", "day", "start", "end", "slots")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    def count_before(self, day: int) -> int:
        return int(np.searchsorted(self.day, day))

    @cached_property
    def buyer_rows(self) -> dict[str, int]:
        return {buyer.key: row for row, buyer in enumerate(self.buyers)}

    @cached_property
    def industry(self) -> np.ndarray:
        """Each booking's industry, numbered as in `industry_numbers`."""
        numbers = [self.industry_numbers.get(buyer.industry, 0) for buyer in self.buyers]
        return np.array(numbers, np.int64)[self.buyer]

    @cached_property
    def industry_numbers(self) -> dict[str, int]:
        names = sorted({buyer.industry for buyer in self.buyers} - {""})
        return {name: number for number, name in enumerate(names, 1)}

    @cached_property
    def shared(self) -> np.ndarray:
        """(faces,) True where history holds more at once than fits, so that a booking keeps nobody out.

        Where that is so of most booked faces, it is taken to be so of all.
        """
        face, change = np.tile(self.face, 2), np.concatenate([self.slots, -self.slots])
        order = np.lexsort((change, np.concatenate([self.start, self.end + 1]), face))
        overfull = np.unique(face[order][change[order].cumsum() > self.faces.slots[face[order]]])
        mostly = 2 * len(overfull) > len(np.unique(self.face))
        return np.isin(np.arange(len(self.faces)), overfull) | mostly

    def free_for(self, row: int) -> np.ndarray:
        """(faces,) True where earlier bookings left a slot free on every day of this booking's term."""
        earlier = slice(self.count_before(self.day[row]))
        clashing = np.flatnonzero(
            (self.start[earlier] <= self.end[row]) & (self.end[earlier] >= self.start[row])
        )
        clashing = clashing[~self.shared[self.face[clashing]]]
        face, slots = np.tile(self.face[clashing], 2), self.slots[clashing]
        change = np.concatenate([slots, -slots])
        moments = np.concatenate([np.maximum(self.start[clashing], self.start[row]), self.end[clashing] + 1])
        # Each face's changes sum to nothing, so one running total serves them all.
        order = np.lexsort((change, moments, face))
        free = np.ones(len(self.faces), bool)
        free[face[order][change[order].cumsum() >= self.faces.slots[face[order]]]] = False
        free[self.face[row]] = True
        return free


def number_labels(labels: np.ndarray) -> np.ndarray:
    return np.unique(np.append(labels, ""), return_inverse=True)[1][:-1]

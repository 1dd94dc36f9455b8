"""Who booked which face when, as arrays."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from waypost.learning.globe import kilometres_between, unit_vectors

FACE_FIELDS = ("face", "area", "kind", "size", "venue", "price")
MOST_NAME_WORDS = 8


@dataclass(frozen=True)
class Buyer:
    key: str
    industry: str = ""
    point: tuple[float, float] | None = None
    """Latitude and longitude."""
    name: str = ""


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
    def known_groups(self) -> dict[str, np.ndarray]:
        """`groups` by field, for those beside the face's id that any face has a label for."""
        fields = zip(FACE_FIELDS[1:], self.groups[1:], strict=True)
        return {field: groups for field, groups in fields if groups.any()}

    @cached_property
    def are_placed(self) -> bool:
        return not np.isnan(self.points).all()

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
        return np.fmin(kilometres_between(unit_vectors(points), self._on_globe, np.float32), np.inf)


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
    def rows_by_buyer(self) -> dict[int, np.ndarray]:
        order = np.argsort(self.buyer, kind="stable")
        buyers, starts = np.unique(self.buyer[order], return_index=True)
        return dict(zip(buyers.tolist(), np.split(order, starts)[1:], strict=True))

    @cached_property
    def buyers_by_word(self) -> dict[str, np.ndarray]:
        """The buyers that have each word in their name."""
        rows = defaultdict(list)
        for row, buyer in enumerate(self.buyers):
            for word in name_words(buyer.name):
                rows[word].append(row)
        return {word: np.array(each) for word, each in rows.items()}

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
        free = self._free(self.day[row], self.start[row], self.end[row]).copy()
        free[self.face[row]] = True
        return free

    @cached_property
    def _free(self) -> Callable[[int, int, int], np.ndarray]:
        """A day's contracts run for a few usual terms."""
        return lru_cache(maxsize=32)(self._find_free)

    def _find_free(self, day: int, start: int, end: int) -> np.ndarray:
        earlier = slice(self.count_before(day))
        clashing = np.flatnonzero((self.start[earlier] <= end) & (self.end[earlier] >= start))
        clashing = clashing[~self.shared[self.face[clashing]]]
        face, slots = np.tile(self.face[clashing], 2), self.slots[clashing]
        change = np.concatenate([slots, -slots])
        moments = np.concatenate([np.maximum(self.start[clashing], start), self.end[clashing] + 1])
        # Each face's changes sum to nothing, so one running total serves them all.
        order = np.lexsort((change, moments, face))
        free = np.ones(len(self.faces), bool)
        free[face[order][change[order].cumsum() >= self.faces.slots[face[order]]]] = False
        return free


def name_words(name: str) -> list[str]:
    """Each once. Numbers and initials tell branches apart, and say nothing of what they have in common."""
    return list(dict.fromkeys(re.findall(r"[^\W\d_]{2,}", name.casefold())))[:MOST_NAME_WORDS]


def number_labels(labels: np.ndarray) -> np.ndarray:
    return np.unique(np.append(labels, ""), return_inverse=True)[1][:-1]

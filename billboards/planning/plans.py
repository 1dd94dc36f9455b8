"""Stored plans, and what is left of one under the rules as they stand now."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import IntEnum
from typing import Any

import numpy as np
from django.db.models import F, QuerySet
from django.utils import timezone

from billboards.inventory.models import Face, FaceQuerySet
from billboards.planning.models import DayPlan, Schedule
from billboards.rules.days import Day

FORMAT = 1


class Priority(IntEnum):
    """Who gets a spot that several want: the first of these."""

    URGENT = 0
    SOLD = 1
    CATCH_UP = 2
    AUCTION = 3
    EXTRA = 4
    """Plays that roadside switching adds in unsold time."""
    HOUSE = 5
    """Promoted trips and the operator's own content, which take turns by weight."""


@dataclass(frozen=True)
class Plan:
    """Flights are keyed by their ids as text, as JSON has them. The empty plan is even rotation."""

    is_good: bool = False
    """Whether every rule held when it was solved."""
    period_starts: list[int] = field(default_factory=list)
    loops: list[int] = field(default_factory=list)
    plays: dict[str, list[int]] = field(default_factory=dict)
    """Of the flexible shares, by period."""
    sold: dict[str, int] = field(default_factory=dict)
    catch_up: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, day: Day, plays: np.ndarray, catch_up: dict[int, int], *, is_good: bool) -> "Plan":
        flexible = [(str(ad.flight_id), row) for row, ad in enumerate(day.ads) if ad.is_flexible]
        return cls(
            is_good,
            day.period_starts.tolist(),
            day.loops.tolist(),
            {key: plays[row].tolist() for key, row in flexible},
            {key: int(day.share[row].sum()) for key, row in flexible},
            {str(ad.flight_id): catch_up[ad.flight_id] for ad in day.ads if catch_up.get(ad.flight_id)},
        )

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT} | vars(self)

    def covers(self, day: Day, row: int) -> bool:
        """Whether it planned this ad as it is now sold."""
        return self.sold.get(str(day.ads[row].flight_id)) == day.share[row].sum()

    def sold_plays(self, day: Day) -> np.ndarray:
        """The plan less anything that may no longer play. What was sold since then rotates evenly."""
        wanted = day.share.copy()
        period = np.maximum(np.searchsorted(self.period_starts, day.period_starts, "right") - 1, 0)
        for row, ad in enumerate(day.ads):
            if self.covers(day, row):
                planned = np.array(self.plays[str(ad.flight_id)])[period]
                wanted[row] = planned * day.loops // np.array(self.loops)[period]
        return day.fit(wanted)

    def plays_by_priority(self, day: Day) -> dict[Priority, np.ndarray]:
        """The plays that are counted by the day. Each priority gets only the room that those above leave."""
        taken = self.sold_plays(day)
        tables = {Priority.SOLD: taken}
        for priority, wanted in {Priority.CATCH_UP: self.catch_up}.items():
            before = taken
            for row, ad in enumerate(day.ads):
                if extra := wanted.get(str(ad.flight_id)):
                    taken = day.limits.top_up(taken, row, extra)
            tables[priority] = taken - before
        return tables

    def all_plays(self, day: Day) -> np.ndarray:
        return np.sum(list(self.plays_by_priority(day).values()), axis=0)


def read_plans(faces: Sequence[Face], first: date, last: date) -> dict[tuple[int, date], Plan]:
    stored = DayPlan.objects.filter(face__in=faces, day__range=(first, last))
    return {
        (face_id, day): Plan(**content)
        for face_id, day, content in stored.values_list("face", "day", "content")
        if content.pop("format") == FORMAT
    }


def stale_screens() -> FaceQuerySet:
    """Those never planned, or planned before their last change or before midnight."""
    current = Schedule.objects.filter(made_for=F("face__schedule_changed_at"), expires_at__gt=timezone.now())
    return Face.objects.screens().exclude(pk__in=current.values("face"))


def schedules_with_problems() -> QuerySet[Schedule]:
    return Schedule.objects.filter(face__kind=Face.Kind.DIGITAL).exclude(problems=[])

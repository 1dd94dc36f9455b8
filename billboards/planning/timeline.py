"""A screen's day as people read it: each ad's plays and forecast by hour, and why it is there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np
import pandas as pd

from billboards.audience.forecasts import forecast_audience
from billboards.audience.impressions import grp
from billboards.inventory.models import Face
from billboards.occupancy.windows import days_between
from billboards.planning.audiences import impressions_a_play
from billboards.planning.plans import Plan, read_plans
from billboards.rules.days import Day
from billboards.rules.reading import Ad, read_rules

SCREEN_DAYS_A_READ = 280


@dataclass(frozen=True)
class Line:
    ad: Ad
    hourly: list[int]
    sold: int
    impressions: float | None
    grp: float | None
    gain: float | None
    """Over even rotation, catch-up aside."""
    reasons: list[str]

    @property
    def plays(self) -> int:
        return sum(self.hourly)


@dataclass(frozen=True)
class Timeline:
    day: Day
    plan: Plan
    values: np.ndarray | None
    """The impressions of one play, as (ads, hours)."""

    @property
    def hours(self) -> list[datetime]:
        return [
            datetime.fromtimestamp(start, self.day.rules.face.zone) for start in self.day.grid.hour_starts
        ]

    def plays(self) -> np.ndarray:
        return self.day.by_hour(self.plan.all_plays(self.day))

    def spare(self) -> np.ndarray:
        """The spots of each hour that no ad is planned for."""
        day = self.day
        spots = np.bincount(day.hour, day.loops * day.grid.slots, len(day.is_open)) * day.is_open
        return spots.astype(int) - self.plays().sum(axis=0)

    def audience(self) -> list[float | None]:
        """People in each open hour."""
        [people] = forecast_audience([self.day.rules.face], pd.to_datetime(self.hours, utc=True))
        return [
            float(each) if is_open and not np.isnan(each) else None
            for each, is_open in zip(people, self.day.is_open, strict=True)
        ]

    def gain(self, rows: int | slice = slice(None)) -> float | None:
        if self.values is None:
            return None
        tables = self.plan.sold_plays(self.day), self.day.rotation
        planned, even = ((self.day.by_hour(plays) * self.values)[rows].sum() for plays in tables)
        return float(planned / even - 1) if even else None

    def lines(self) -> list[Line]:
        day, plays, lines = self.day, self.plays(), []
        for row, ad in enumerate(day.ads):
            impressions = None if self.values is None else float(plays[row] @ self.values[row])
            figures = int(day.share[row].sum()), impressions, grp(day.rules.face, impressions), self.gain(row)
            lines.append(Line(ad, plays[row].tolist(), *figures, list(self._reasons(row, plays[row]))))
        return lines

    def _placement(self, row: int) -> str:
        if not self.plan.covers(self.day, row):
            return "rotates evenly until this day is planned"
        if (self.plan.sold_plays(self.day)[row] == self.day.rotation[row]).all():
            why = "there is no forecast" if self.values is None else "moving it gains nothing"
            return f"rotates evenly, as {why}"
        return "moved to keep the rules" if self.values is None else "moved to the hours that suit it"

    def _reasons(self, row: int, hourly: np.ndarray) -> Iterator[str]:
        day, ad = self.day, self.day.ads[row]
        share = f"{ad.slots} of {day.grid.slots} slots"
        if not ad.is_flexible:
            yield f"Fixed: {share} in every loop"
        else:
            yield f"Flexible, {share}: {self._placement(row)}"
        yield from (f"Window {window.start:%H:%M}–{window.end:%H:%M}" for window in ad.windows)
        yield from map(str, day.rules.triggers_of(ad))
        if hours := len(day.unforecast_hours(ad)):
            yield f"With no forecast for {hours} of the day's hours, it neither plays nor is billed in them"
        yield from (each.removesuffix(".") for each in ad.unplayable)
        yield from (str(ban) for ban in day.rules.bans if ad.falls_under(ban))
        yield from (f"At most {cap.plays_an_hour} an hour" for cap in day.caps if row in cap.ads)
        yield from (f"Pinned to {day.clock_hours[hour]:02}:00" for pinned, hour in day.pins if pinned == row)
        if any(ad.competes_with(other) for other in day.ads):
            yield f"Kept apart from other {ad.category} ads"
        if (extra := hourly.sum() - day.share[row].sum()) > 0:
            yield f"{extra:,} more in unsold time, to catch up"


def timelines(faces: Sequence[Face], first: date, last: date) -> Iterator[Timeline]:
    """By face, then by day. Days that have no plan rotate evenly."""
    dates = list(days_between(first, last))
    step = max(SCREEN_DAYS_A_READ // max(len(dates), 1), 1)
    for done in range(0, len(faces), step):
        batch = faces[done : done + step]
        plans = read_plans(batch, first, last)
        days = [Day(rules, each) for rules in read_rules(batch, first, last) for each in dates]
        for day, values in zip(days, impressions_a_play(days), strict=True):
            yield Timeline(day, plans.get((day.rules.face.pk, day.date), Plan()), values)

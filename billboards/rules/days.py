"""One screen's day as a table: its ads, by the periods in which the same rules hold."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from billboards.audience.models import Condition
from billboards.occupancy.spans import Span, open_spans
from billboards.occupancy.windows import DAY
from billboards.rules.clock import HOUR, Grid
from billboards.rules.limits import Limits, LimitsBuilder, room_for_competitors
from billboards.rules.reading import Ad, ScreenRules


@dataclass(frozen=True, slots=True)
class Cap:
    ads: list[int]
    plays_an_hour: int


class Day:
    """A period is a run of whole loops that start in one hour. Tables of plays are (ads, periods)."""

    def __init__(self, rules: ScreenRules, day: date) -> None:
        self.rules, self.date, self.grid = rules, day, Grid.of(rules.face, day)
        self.clock_hours = self.grid.clock_hours(rules.face.zone)
        open_hours = rules.face.open_hours
        self.is_open = np.array([hour in open_hours for hour in self.clock_hours])
        first_hour, last_hour = self.grid.hours_of(self.grid.loop_seconds)

        def throughout(by_hour: np.ndarray) -> np.ndarray:
            misses = np.concatenate([[0], np.cumsum(~by_hour)])
            return misses[last_hour + 1] == misses[first_hour]

        self.ads: list[Ad] = []
        sold, allowed, is_open = [], [], throughout(self.is_open)
        for ad in rules.ads:
            loops = self._in_flight(ad, len(first_hour))
            if ad.is_guaranteed:  # in its other hours it is nobody's competitor
                loops &= self._planned(ad)[first_hour] > 0
            if loops.any():
                triggered, banned = self._triggered(ad), self._banned(ad)
                self.ads.append(ad)
                sold.append(loops & is_open if triggered is None else loops & is_open & throughout(triggered))
                allowed.append(sold[-1] if banned is None else sold[-1] & throughout(~banned))

        self.caps = self._caps()
        # A loop that runs into the next hour counts against both hours' caps, so it is a period of its own.
        marks = np.array([first_hour, last_hour if self.caps else first_hour, *sold, *allowed], np.int8)
        is_edge = np.ones(len(first_hour) + 1, bool)
        is_edge[1:-1] = (marks[:, 1:] != marks[:, :-1]).any(axis=0)
        edges = np.flatnonzero(is_edge)
        self.first_loop, self.loops = edges[:-1], np.diff(edges)
        self.hour, self._last_hour = marks[:2, self.first_loop].astype(int)
        self.sold, self.allowed = np.split(marks[2:, self.first_loop].astype(bool), 2)
        self.allowed &= not rules.face.changes_too_fast
        self.is_flexible = np.array([ad.is_flexible for ad in self.ads], bool)
        self.share = np.array([ad.slots for ad in self.ads], int)[:, None] * self.loops * self.sold
        """The plays that were sold, spread evenly. A guarantee has its plan, as far as slots leave room."""
        self.is_guaranteed = np.array([ad.is_guaranteed for ad in self.ads], bool)
        if self.is_guaranteed.any():
            spots = np.array([self._planned(ad)[self.hour] for ad in self.ads]) * self.loops * self.grid.slots
            wanted, slots = np.diff(spots.cumsum(axis=1).round().astype(int), prepend=0), self.fit(self.share)
            self.share += self.limits.add(slots, wanted) - slots

    @property
    def period_starts(self) -> np.ndarray:
        return self.grid.start + self.first_loop * self.grid.loop_seconds

    @cached_property
    def pins(self) -> dict[tuple[int, int], int]:
        """The least plays, by (ad, hour)."""
        index = {ad.flight_id: row for row, ad in enumerate(self.ads) if ad.is_flexible}
        return {
            (index[pin.flight_id], int(pin.hour.timestamp() - self.grid.start) // HOUR): pin.plays
            for pin in self.rules.pins
            if pin.flight_id in index and self.grid.start <= pin.hour.timestamp() < self.grid.end
        }

    @cached_property
    def rivals(self) -> list[list[int]]:
        """The ads of each category that more than one advertiser has bought."""
        by_category = defaultdict(list)
        for row, ad in enumerate(self.ads):
            by_category[ad.separation_group].append(row)
        return [
            rows
            for rows in by_category.values()
            if any(self.ads[rows[0]].competes_with(self.ads[row]) for row in rows)
        ]

    @cached_property
    def limits(self) -> Limits:
        limits, slots, each_period = LimitsBuilder(self.allowed), self.grid.slots, np.eye(len(self.loops))
        limits.limit(list(range(len(self.ads))), each_period, self.loops * slots)
        for rows in self.rivals:
            by_owner: dict[str, np.ndarray] = {}
            for row in rows:
                by_owner[self.ads[row].owner] = by_owner.get(self.ads[row].owner, False) | self.allowed[row]
            owners = np.sum(list(by_owner.values()), axis=0)
            limits.limit(rows, each_period, self.loops * room_for_competitors(slots, owners))
        hours = np.arange(len(self.clock_hours))[:, None]
        each_hour = (self.hour <= hours) & (hours <= self._last_hour)
        for cap in self.caps:
            limits.limit(cap.ads, each_hour, np.full(len(hours), cap.plays_an_hour))
        return limits.build()

    @cached_property
    def rotation(self) -> np.ndarray:
        """Even rotation, less whatever the rules forbid."""
        return self.fit(self.share)

    def fit(self, flexible: np.ndarray) -> np.ndarray:
        """Fixed shares, guarantees, and as much of the flexible rows of that table as the rules allow."""
        plays = self._fixed
        if self.is_guaranteed.any():
            plays = self.limits.add(plays, self.share * self.is_guaranteed[:, None])
        return self.limits.add(plays, flexible * self.is_flexible[:, None])

    @cached_property
    def _fixed(self) -> np.ndarray:
        is_fixed = ~(self.is_flexible | self.is_guaranteed)
        return self.limits.add(np.zeros_like(self.share), self.share * is_fixed[:, None])

    def by_hour(self, plays: np.ndarray) -> np.ndarray:
        """Sum a table's periods, giving (ads, hours)."""
        return plays @ (self.hour[:, None] == np.arange(len(self.clock_hours)))

    def waits(self, ad: Ad) -> list[Span]:
        """The hours in which it has triggers and none of them holds."""
        if (triggered := self._triggered(ad)) is None:
            return []
        hours = zip(self.grid.hour_starts, triggered, strict=True)
        return [(start, start + HOUR) for start, holds in hours if not holds]

    def unforecast_hours(self, ad: Ad) -> list[int]:
        """The open hours in which it waits only because there is no forecast to judge a trigger by."""
        if (triggered := self._triggered(ad)) is None:
            return []
        return [
            hour
            for hour in np.flatnonzero(self.is_open & ~triggered).tolist()
            if not all(rule.can_be_judged_by(self._conditions[hour]) for rule in self.rules.triggers_of(ad))
        ]

    def _in_flight(self, ad: Ad, loops: int) -> np.ndarray:
        """The loops that lie wholly in the flight's dates and windows."""
        if not ad.windows:
            return np.full(loops, ad.start <= self.date <= ad.end)
        first, last, zone = max(ad.start, self.date - DAY), min(ad.end, self.date), self.rules.face.zone
        inside, length = np.zeros(loops, bool), self.grid.loop_seconds
        for span in open_spans(ad.windows, zone, first, last):
            opens, closes = (max(edge - self.grid.start, 0) for edge in span)
            inside[-(-opens // length) : closes // length] = True
        return inside

    def _planned(self, ad: Ad) -> np.ndarray:
        """Its share of the loop in each hour."""
        return np.array(self.rules.planned.get((ad.flight_id, self.date), [0] * 24))[self.clock_hours]

    def _triggered(self, ad: Ad) -> np.ndarray | None:
        if not (triggers := self.rules.triggers_of(ad)):
            return None
        return np.array(
            [each is not None and any(rule.holds_in(each) for rule in triggers) for each in self._conditions]
        )

    @cached_property
    def _conditions(self) -> list[Condition | None]:
        known = self.rules.conditions
        return [known.get(start) or known.get(start - start % HOUR) for start in self.grid.hour_starts]

    def _banned(self, ad: Ad) -> np.ndarray | None:
        if not (bans := [ban for ban in self.rules.bans if ad.falls_under(ban)]):
            return None
        return np.array([any(ban.covers_hour(hour) for ban in bans) for hour in self.clock_hours])

    def _caps(self) -> list[Cap]:
        length = self.grid.loop_seconds
        loops_an_hour = HOUR // length + (2 if HOUR % length else 0)
        caps, rows_of = [], defaultdict(list)
        for row, ad in enumerate(self.ads):
            rows_of[ad.campaign].append(row)
        for cap in self.rules.caps:
            if not cap.campaign:
                caps += [
                    Cap([row], max(cap.plays_an_hour, ad.slots * loops_an_hour))
                    for row, ad in enumerate(self.ads)
                    if ad.is_flexible or ad.is_guaranteed
                ]
            elif cap.campaign in rows_of:
                caps.append(Cap(rows_of[cap.campaign], cap.plays_an_hour))
        return caps

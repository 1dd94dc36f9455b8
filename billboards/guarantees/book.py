"""The guarantees that share some screens, and what those screens have left, read into tables of hours."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from django.db.models import TextField
from django.db.models.functions import Cast
from django.utils import timezone

from billboards.audience.forecasts import forecast_audience
from billboards.audience.history import by_zone
from billboards.audience.hours import local_hours
from billboards.creatives.models import Creative
from billboards.crews.models import Outage
from billboards.delivery.models import day_start
from billboards.guarantees.allocation import MOST_OF_A_LOOP
from billboards.guarantees.flows import Demand, Supply
from billboards.guarantees.models import Outlook
from billboards.guarantees.seasons import read_corrections
from billboards.inventory.models import Face
from billboards.occupancy.availability import taken_slots
from billboards.occupancy.models import Flight, Reservation, ReservationQuerySet
from billboards.occupancy.windows import DAY, Window, dayparts_touched
from billboards.players.health import dark_screens
from billboards.rules.limits import room_for_competitors
from billboards.rules.models import CategoryBan, FrequencyCap, SeparationWaiver, category_key

A_MONDAY = date(2024, 1, 1)


class Part(NamedTuple):
    """A flight, or one that is only asked about."""

    face_id: int
    start: date
    end: date
    windows: tuple[Window, ...]
    owner: str
    category: str
    campaign: str = ""
    flight_id: int = 0
    slots: int = 0
    is_flexible: bool = False


@dataclass
class Guarantee:
    parts: list[Part] = field(default_factory=list)
    goal: float = 0
    left: float = 0
    is_sold: bool = False

    @property
    def campaign(self) -> str:
        return self.parts[0].campaign

    @property
    def end(self) -> date:
        return max(part.end for part in self.parts)


def read_guarantees(sharing: Collection[int] | None = None) -> list[Guarantee]:
    """All that are held or sold, or those that reach these faces, directly or through one another."""
    found: dict[str, Guarantee] = defaultdict(Guarantee)
    for part, goal, kind in _parts(Reservation.objects.guaranteed()):
        guarantee = found[part.campaign]
        guarantee.parts.append(part)
        guarantee.goal = guarantee.left = guarantee.goal + goal
        guarantee.is_sold = kind == Reservation.Kind.CONTRACT
    # A part that is over has handed what it did not deliver to the others.
    over = Reservation.objects.blocking().filter(goal__gt=0, flight__campaign__in=list(found))
    for campaign, its_part in over.exclude(end__gte=timezone.now().date() - DAY).values_list(
        "flight__campaign", "goal"
    ):
        found[campaign].goal = found[campaign].left = found[campaign].goal + (its_part or 0)
    for campaign, done in Outlook.objects.filter(pk__in=list(found)).values_list("pk", "counted_on"):
        found[campaign].left -= done
    if sharing is None:
        return list(found.values())
    faces, reached = set(sharing), []
    while near := [key for key, each in found.items() if any(part.face_id in faces for part in each.parts)]:
        reached += [found.pop(key) for key in near]
        faces.update(part.face_id for each in reached for part in each.parts)
    return reached


def _parts(reservations: ReservationQuerySet) -> Iterable[tuple[Part, int, str]]:
    own = "face", "start", "end", Cast("windows", TextField())
    of_flight = (
        "flight__owner",
        "flight__category",
        "flight__campaign",
        "flight",
        "slots",
        "flight__is_flexible",
    )
    rows = (
        reservations.filter(flight__isnull=False).order_by("pk").values_list(*own, *of_flight, "goal", "kind")
    )
    for face_id, start, end, windows, *rest, goal, kind in rows:
        yield Part(face_id, start, end or date.max, _windows(windows), *rest), goal, kind


@lru_cache(maxsize=256)
def _windows(stored: str) -> tuple[Window, ...]:
    return tuple(map(Window.from_json, json.loads(stored)))


@lru_cache(maxsize=256)
def _week(windows: tuple[Window, ...]) -> np.ndarray:
    """The hours that they touch, as (weekdays, 24)."""
    week = np.zeros((7, 24), bool)
    for day, hour in dayparts_touched(windows, range(24), A_MONDAY, A_MONDAY + 6 * DAY):
        week[day.weekday(), hour] = True
    return week


class Book:
    """Tables are (screens, local days from `first` to `last`, hours of the clock)."""

    def __init__(
        self, guarantees: Sequence[Guarantee], now: datetime, days_back: int = 0, known: Sequence[Face] = ()
    ) -> None:
        parts = [part for each in guarantees for part in each.parts]
        unread = {part.face_id for part in parts} - {face.pk for face in known}
        self.faces = [*known, *Face.objects.filter(pk__in=unread)]
        self.row_of = {face.pk: row for row, face in enumerate(self.faces)}
        self.now = now
        todays = [self.now.astimezone(face.zone).date() for face in self.faces]
        self.first = max(min(todays), min(part.start for part in parts)) - timedelta(days=days_back)
        self.last = max(self.first, *(part.end for part in parts))
        self.days = (self.last - self.first).days + 1
        self.todays = np.array([(today - self.first).days for today in todays])
        self._weekdays = (self.first.weekday() + np.arange(self.days)) % 7

        self.starts, self.audience = self._forecast()
        """When each hour begins, in Unix seconds, and the impressions of the whole loop in it."""
        self.dark_until = self._dark_until()
        """In Unix seconds, for each screen."""
        self._read_rules(parts)
        coming = self.starts > np.maximum(self.dark_until, self.now.timestamp())[:, None, None]
        self._rivals: dict[tuple[int, str], list[Part]] = defaultdict(list)
        seasons = read_corrections(self.faces, self.first, self.days)[:, :, None]
        self.supply = Supply(self.audience * coming * seasons, self._read_slots())

    def take(self, part: Part) -> None:
        """As if those slots were sold."""
        row = self.row_of[part.face_id]
        face = self.faces[row]
        dayparts = _daypart_of_hours(tuple(face.daypart_starts))
        touched = self._on_air(part) @ (dayparts[:, None] == dayparts)
        self.supply.free[row] = (self.supply.free[row] - touched * part.slots / face.slots).clip(0)
        self._rivals[part.face_id, category_key(part.category)].append(part)

    def _read_slots(self) -> np.ndarray:
        """Gives the share that is free."""
        taken = taken_slots(self.faces, self.first, self.last)
        dayparts = np.array([_daypart_of_hours(tuple(face.daypart_starts)) for face in self.faces])
        slots = np.take_along_axis(taken, dayparts[:, None, :], axis=2).astype(float)
        sold = Reservation.objects.blocking().overlapping(self.first - DAY, self.last)
        for part, *_ in _parts(
            sold.filter(goal=None, face__in=list(self.row_of)).exclude(flight__category="")
        ):
            self._rivals[part.face_id, category_key(part.category)].append(part)
            if part.is_flexible:  # it makes up, in its other hours, for those in which it is banned
                row = self.row_of[part.face_id]
                on_air = self._on_air(part) & (self.audience[row] > 0)
                allowed = on_air & ~self._banned(part)
                moved = (on_air & ~allowed).sum(axis=1) / np.maximum(allowed.sum(axis=1), 1)
                slots[row] += part.slots * moved[:, None] * allowed
        loops = np.array([face.slots for face in self.faces])[:, None, None]
        return (1 - slots / loops).clip(0)

    def demands(self, guarantees: Sequence[Guarantee]) -> list[Demand]:
        """Where each may play, and how much, under its bans and caps and beside its competitors."""
        alike: dict[tuple[int, str], list[Part]] = defaultdict(list)
        for part in (part for each in guarantees for part in each.parts):
            alike[part.face_id, category_key(part.category)].append(part)
        room = {key: self._room_beside_rivals(key, parts) for key, parts in alike.items()}
        groups = {category: number for number, (_, category) in enumerate(alike)}
        demands = []
        for guarantee in guarantees:
            category, by_row = category_key(guarantee.parts[0].category), dict[int, np.ndarray]()
            for part in guarantee.parts:
                row = self.row_of[part.face_id]
                by_row[row] = np.maximum(by_row.get(row, 0), self.allowed(part) * self._cap(part))
            most = np.array(list(by_row.values())).reshape(len(by_row), -1)
            together = np.ones((len(by_row), self.days, 24))
            for its_room, row in zip(together, by_row, strict=True):
                its_room[:] = room.get((self.faces[row].pk, category), 1)
            at, hours = np.nonzero(most)
            cells = np.array(list(by_row))[at] * most.shape[1] + hours
            days_left = (guarantee.end - self.first).days - self.todays[row]
            rivalry = groups[category], together.reshape(most.shape)[at, hours]
            demands.append(Demand(guarantee.left, cells, most[at, hours], days_left, *rivalry))
        return demands

    def allowed(self, part: Part) -> np.ndarray:
        """As (days, 24)."""
        return self._on_air(part) & ~self._banned(part) if self._bans else self._on_air(part)

    def _on_air(self, part: Part) -> np.ndarray:
        hours = _week(part.windows)[self._weekdays]
        hours[: max((part.start - self.first).days, 0)] = False
        hours[max((part.end - self.first).days + 1, 0) :] = False
        return hours

    def _banned(self, part: Part) -> np.ndarray:
        face, banned = self.faces[self.row_of[part.face_id]], np.zeros(24, bool)
        for category in {part.category, *self._creative_categories[part.flight_id]}:
            for ban, hours in self._bans.get(category_key(category), ()):
                banned |= hours & ban.applies_to(face)
        return banned

    def _cap(self, part: Part) -> float:
        face = self.faces[self.row_of[part.face_id]]
        caps = (cap for key in {"", part.campaign} for cap in self._caps[key] if cap.applies_to(face))
        return min([MOST_OF_A_LOOP, *(cap.plays_an_hour * face.spot_seconds / 3600 for cap in caps)])

    def _room_beside_rivals(self, key: tuple[int, str], ours: list[Part]) -> np.ndarray | float:
        """The share of the loop that a category's slots leave to its guarantees, if they are kept apart."""
        (face_id, category), everyone = key, [*ours, *self._rivals.get(key, ())]
        owners = {part.owner for part in everyone}
        if len(owners) == 1 or not category or self._waived & {(None, category), key}:
            return 1.0
        slots, on_air = self.faces[self.row_of[face_id]].slots, np.array([*map(self._on_air, everyone)])
        present = sum(on_air[[part.owner == owner for part in everyone]].any(axis=0) for owner in owners)
        sold = np.tensordot([part.slots for part in everyone], on_air, 1)
        return np.where(present > 1, (room_for_competitors(slots, present) - sold).clip(0) / slots, 1)

    def _read_rules(self, parts: list[Part]) -> None:
        self._bans: dict[str, list[tuple[CategoryBan, np.ndarray]]] = defaultdict(list)
        for ban in CategoryBan.objects.all():
            self._bans[category_key(ban.category)].append((ban, np.array([*map(ban.covers_hour, range(24))])))
        self._caps: dict[str, list[FrequencyCap]] = defaultdict(list)
        for cap in FrequencyCap.objects.all():
            self._caps[cap.campaign].append(cap)
        self._waived = {
            (each.face_id, category_key(each.category)) for each in SeparationWaiver.objects.all()
        }
        self._creative_categories: dict[int, set[str]] = defaultdict(set)
        if self._bans:
            flights = Flight.objects.filter(
                pk__in=[part.flight_id for part in parts], creatives__in=Creative.objects.playable()
            )
            for pk, category in flights.values_list("pk", "creatives__category"):
                self._creative_categories[pk].add(category)

    def _forecast(self) -> tuple[np.ndarray, np.ndarray]:
        starts, audience = np.zeros((2, len(self.faces), self.days * 24))
        for zone, rows in by_zone(self.faces).items():
            hours = local_hours(zone, self.first, self.last)
            places = (hours.tz_localize(None) - np.datetime64(self.first)) // timedelta(hours=1)
            # Of an hour that the clocks repeat, only one is counted on.
            cells = np.ix_(rows, places)
            starts[cells] = hours.as_unit("s").asi8
            audience[cells] = np.nan_to_num(forecast_audience([self.faces[row] for row in rows], hours))
        a_person = np.zeros((len(self.faces), 1, 24))
        for row, face in enumerate(self.faces):
            if face.is_digital and not face.changes_too_fast:
                a_person[row, 0, face.open_hours] = face.audience_share_per_play * 3600 / face.spot_seconds
        shape = len(self.faces), self.days, 24
        return starts.reshape(shape), audience.reshape(shape) * a_person

    def _dark_until(self) -> np.ndarray:
        """A screen that is silent, or has a full outage with no end, stays dark for as long again."""
        until = np.zeros(len(self.faces))
        for face_id, seen in dark_screens().items():
            if (row := self.row_of.get(face_id)) is not None:
                until[row] = (self.now + max(self.now - seen, timedelta(hours=1))).timestamp()
        today = self.now.date()
        unseen = Outage.objects.filter(percent=100, first__lte=today).exclude(last__lt=today)
        for face_id, first, last in unseen.values_list("face", "first", "last"):
            if (row := self.row_of.get(face_id)) is not None:
                back = day_start((last or today + (today - first)) + DAY, self.faces[row].zone)
                until[row] = max(until[row], back.timestamp() - 1)
        return until


@lru_cache(maxsize=64)
def _daypart_of_hours(starts: tuple[int, ...]) -> np.ndarray:
    return np.searchsorted(starts, range(24), "right") - 1

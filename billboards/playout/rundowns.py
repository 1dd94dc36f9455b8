"""A screen's day, spot by spot, kept in each process until the screen or its schedule changes.

It is always built from the rules as they stand, so nothing waits for the scheduler to stop playing.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from django.core.cache import caches

from billboards.creatives.fit import misfit
from billboards.creatives.house import house_turns
from billboards.creatives.models import Creative
from billboards.inventory.models import Face
from billboards.occupancy.windows import DAY
from billboards.planning.plans import Plan, Priority, read_plans
from billboards.playout.loops import SPARE, lay_out
from billboards.playout.models import UrgentMessage, WonSpot
from billboards.playout.won import Lineup, Won
from billboards.rules.clock import HOUR, Grid
from billboards.rules.days import Cap, Day
from billboards.rules.models import category_key
from billboards.rules.reading import Ad, Competitor, Media, read_rules

CLOSED = -2
KEEP_SECONDS = 26 * HOUR  # a day laid out ahead of time must last until its end
KEPT_DAYS = 8  # keys wrap round, so that past days make way
SCREENS_A_READ = 200
WON_SINCE = timedelta(minutes=70)  # caps count a whole hour's


class Revision(NamedTuple):
    """What a screen's rundowns depend on."""

    face_id: int
    timezone: str
    changed_at: datetime
    planned_at: datetime | None
    overlays_at: datetime | None

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def local_day(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()


REVISION_FIELDS = ("pk", "timezone", "playout_changed_at", "schedule__made_at", "overlay_mark__changed_at")


class Message(NamedTuple):
    id: int
    text: str
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class Rundown:
    grid: Grid
    ads: list[Ad]
    spots: np.ndarray
    """A row of `ads`, SPARE or CLOSED."""
    priorities: np.ndarray
    """The `Priority` by which each spot is held."""
    house: list[tuple[Media, ...]]
    """A round of house content for each hour, less what is banned then."""
    messages: list[Message]
    first_loop: np.ndarray
    allowed: np.ndarray
    """As a `Day`'s."""
    caps: list[Cap]
    pins: list[tuple[int, int]]
    """Each as (ad, hour)."""
    banned: list[frozenset[str]]
    """The keys of the categories that are banned in each hour."""
    waived: frozenset[str]
    general_cap: int | None
    """Plays an hour, from the caps that name no campaign."""
    won: dict[int, Won] = field(default_factory=dict)
    """By spot, in order: those that the rules still allow."""

    @property
    def filler(self) -> list[Media]:
        """House content that may play at any hour, for a player that has nothing else."""
        return [media for media in dict.fromkeys(self.house[0]) if all(media in each for each in self.house)]

    def rivals_of(self, flight_id: int | None) -> list[int]:
        ours = [ad for ad in self.ads if ad.flight_id == flight_id]
        return self.flights_against(ours)

    def flights_against(self, others: Sequence[Competitor]) -> list[int]:
        return [ad.flight_id for other in others for ad in self.ads if ad.competes_with(other)]


def read_revisions(faces: Sequence[Face]) -> list[Revision]:
    rows = (
        Face.objects.filter(pk__in=[face.pk for face in faces]).order_by("pk").values_list(*REVISION_FIELDS)
    )
    return [Revision(*row) for row in rows]


def rundowns(wanted: Sequence[tuple[Revision, date]]) -> list[Rundown]:
    found, missing, changed = {}, [], []
    for key in wanted:
        kept_for, rundown = caches["local"].get(_cache_key(*key), (None, None))
        if kept_for != key:
            changed.append(key)
        if kept_for and _but_for_overlays(*kept_for) == _but_for_overlays(*key):
            found[key] = rundown
        else:
            missing.append(key)
    for first in range(0, len(missing), SCREENS_A_READ):
        batch = missing[first : first + SCREENS_A_READ]
        found.update(zip(batch, _build(batch), strict=True))
    overlaid = [key for key in changed if key[0].overlays_at]
    messages, won = _messages(overlaid), _won_spots([revision for revision, _ in overlaid])
    for key in changed:
        grid = found[key].grid
        showing = [
            each for each in messages[key[0].face_id] if each.start < grid.end and each.end > grid.start
        ]
        found[key] = replace(found[key], messages=showing, won={})
        if stored := won[key[0].face_id]:
            found[key].won.update(_admitted(found[key], stored))
        caches["local"].set(_cache_key(*key), (key, found[key]), KEEP_SECONDS)
    return [found[key] for key in wanted]


def _but_for_overlays(revision: Revision, day: date) -> tuple[Revision, date]:
    return revision._replace(overlays_at=None), day


def _cache_key(revision: Revision, day: date) -> str:
    return f"rundown:{revision.face_id}:{day.toordinal() % KEPT_DAYS}"


def _build(wanted: Sequence[tuple[Revision, date]]) -> list[Rundown]:
    faces = list(Face.objects.filter(pk__in={revision.face_id for revision, _ in wanted}))
    first, last = min(day for _, day in wanted) - DAY, max(day for _, day in wanted)
    screens = {screen.face.pk: screen for screen in read_rules(faces, first, last)}
    plans, house, media_of = read_plans(faces, first, last), house_turns(faces), cache(Media.of)

    def laid_out(face_id: int, when: date) -> tuple[Day, np.ndarray, dict[Priority, np.ndarray]]:
        day = Day(screens[face_id], when)
        plays = plans.get((face_id, when), Plan()).plays_by_priority(day)
        return day, lay_out(day, np.sum(list(plays.values()), axis=0)), plays

    built = []
    for (face_id, *_), when in wanted:
        day, spots, plays = laid_out(face_id, when)
        if spots[0] >= 0 and any(day.ads[spots[0]].competes_with(ad) for ad in day.rules.ads):
            eve, before, _ = laid_out(face_id, when - DAY)
            if before[-1] >= 0:
                _separate_at_midnight(day, spots, eve.ads[before[-1]])
        built.append(_rundown(day, spots, plays, tuple(map(media_of, house[face_id]))))
    return built


def _separate_at_midnight(day: Day, spots: np.ndarray, last_night: Ad) -> None:
    """Days are laid out alone. Turn the first loop until it can follow yesterday, or give up one play."""
    slots = day.grid.slots
    for turn in range(slots):
        loop = np.roll(spots[:slots], -turn)
        first, last, following = (
            day.ads[row] if row >= 0 else None for row in (*loop[[0, -1]], spots[slots])
        )
        if not any(
            one and other and one.competes_with(other)
            for one, other in ((last_night, first), (last, following))
        ):
            spots[:slots] = loop
            return
    spots[0] = SPARE


def _priorities(day: Day, spots: np.ndarray, plays: dict[Priority, np.ndarray]) -> np.ndarray:
    """Where an ad has plays of several priorities in a period, each is spread evenly over its spots."""
    priorities = np.where(spots >= 0, Priority.SOLD, Priority.HOUSE).astype(np.int8)
    for priority, table in plays.items():
        for row, period in np.argwhere(table) if priority != Priority.SOLD else ():
            first, loops = day.first_loop[period], day.loops[period]
            span = slice(first * day.grid.slots, (first + loops) * day.grid.slots)
            own = np.flatnonzero((spots[span] == row) & (priorities[span] == Priority.SOLD))
            if count := min(table[row, period], len(own)):
                priorities[span][own[np.arange(1, count + 1) * len(own) // count - 1]] = priority
    return priorities


def _rundown(
    day: Day, spots: np.ndarray, plays: dict[Priority, np.ndarray], house: tuple[Media, ...]
) -> Rundown:
    grid = day.grid
    spots[np.isin(spots, [row for row, ad in enumerate(day.ads) if not ad.creatives])] = SPARE
    spots[~day.is_open[grid.hours_of(grid.spot_seconds)[0]]] = CLOSED
    bans = [tuple(ban for ban in day.rules.bans if ban.covers_hour(hour)) for hour in day.clock_hours]
    rounds = {
        each: tuple(media for media in house if not any(ban.covers(media.category) for ban in each))
        for each in set(bans)
    }
    banned = {each: frozenset(category_key(ban.category) for ban in each) for each in rounds}
    return Rundown(
        grid=grid,
        ads=day.ads,
        spots=spots,
        priorities=_priorities(day, spots, plays),
        house=[rounds[each] for each in bans],
        messages=[],
        first_loop=day.first_loop,
        allowed=day.allowed,
        caps=day.caps,
        pins=list(day.pins),
        banned=[banned[each] for each in bans],
        waived=day.rules.waived,
        general_cap=min((cap.plays_an_hour for cap in day.rules.caps if not cap.campaign), default=None),
    )


def _messages(wanted: Sequence[tuple[Revision, date]]) -> dict[int, list[Message]]:
    """By face id, oldest first."""
    found: dict[int, list[Message]] = defaultdict(list)
    if not wanted:
        return found
    links = UrgentMessage.faces.through.objects.filter(
        face__in={revision.face_id for revision, _ in wanted},
        urgentmessage__end__gt=datetime.combine(min(day for _, day in wanted) - DAY, time(0), UTC),
    )
    for link in links.select_related("urgentmessage").order_by("urgentmessage_id"):
        message = link.urgentmessage
        found[link.face_id].append(
            Message(message.pk, message.text, message.start.timestamp(), message.end.timestamp())
        )
    return found


def _won_spots(revisions: Sequence[Revision]) -> dict[int, list[Won]]:
    """By face id and in order, those whose creative is still approved and still fits."""
    found: dict[int, list[Won]] = defaultdict(list)
    # Counted from the mark and not from now, so that every process makes the same of one revision.
    since = {each.face_id: each.overlays_at - WON_SINCE for each in revisions if each.overlays_at}
    if not since:
        return found
    stored = WonSpot.objects.filter(face__in=since, start__gte=min(since.values()), is_withdrawn=False)
    if not (rows := list(stored.order_by("start").values_list("pk", "face", "start", "end", "creative"))):
        return found
    faces, media_of = Face.objects.in_bulk({row[1] for row in rows}), cache(Media.of)
    creatives = Creative.objects.playable().in_bulk({row[4] for row in rows})
    for pk, face_id, start, end, creative_id in rows:
        face, creative = faces[face_id], creatives.get(creative_id)
        if start >= since[face_id] and creative and not (face.changes_too_fast or misfit(creative, face)):
            times = int(start.timestamp()), int(end.timestamp())
            found[face_id].append(Won(pk, *times, media_of(creative), creative.owner, ""))
    return found


def _admitted(rundown: Rundown, stored: Sequence[Won]) -> dict[int, Won]:
    lineup, grid = Lineup(rundown), rundown.grid
    for each in stored:
        if 0 < (spot := (each.start - grid.start) // grid.spot_seconds) < grid.spots - 1:
            won = lineup.candidate(spot, each.media, each.owner, each.id)
            # The screen's spots may have another length by now.
            if (won.start, won.end) == (each.start, each.end) and not lineup.objection(spot, won):
                lineup.add(spot, won)
    return lineup.won

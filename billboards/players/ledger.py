"""Sharing a screen fairly when its player keeps its own time.

A VAST player may be slow, fetch ahead, fail or ask now and then, so the spot that the clock points at would
starve some advertisers. Instead each answer earns every flight its share of a play, and goes to the one that
is owed most. Times are Unix seconds.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple

from billboards.playout.decisions import UNSOLD, Opening, Showing
from billboards.rules.clock import HOUR
from billboards.rules.reading import Competitor

LEASE_LIFE = timedelta(minutes=15)
MOST_UNREPORTED = 200
MOST_OWED_LOOPS = 2  # so that what a rule has long kept out does not flood the screen afterwards
MOST_RETRIES = 5


class Handed(NamedTuple):
    """A lease whose fate is not yet settled."""

    number: int
    flight: int
    issued: float
    due: float


class Fate(NamedTuple):
    shown: float | None
    has_failed: bool


@dataclass
class Ledger:
    """What one player has had. Its tables are by flight id, or UNSOLD."""

    answers: int = 0
    busy_until: float = 0
    """When it will have shown all that it was given, if it keeps time."""
    wait: float = 0
    """How long it held its latest ad before showing it."""
    owed: dict[int, float] = field(default_factory=dict)
    turns: dict[int, int] = field(default_factory=dict)
    failures: dict[int, float] = field(default_factory=dict)
    """Up by one for each lease that fails, and down by a half for each that is given."""
    handed: list[Handed] = field(default_factory=list)
    last: list[int] = field(default_factory=list)
    """The flights that may be on the screen just before the next answer. A won spot is minus its id."""
    before_last: list[int] = field(default_factory=list)
    shown_by_hour: dict[int, dict[int, int]] = field(default_factory=dict)
    last_won: int = 0
    """The start of the latest won spot that it was given."""

    def to_json(self) -> str:
        return json.dumps(vars(self), separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "Ledger":
        def with_number_keys(table: dict[str, object]) -> dict[int | str, object]:
            return {int(key) if key.isdigit() else key: value for key, value in table.items()}

        ledger = cls(**json.loads(text or "{}", object_hook=with_number_keys))
        ledger.handed = [Handed(*each) for each in ledger.handed]
        return ledger

    def settle(self, fates: Mapping[int, Fate], now: float, spot_seconds: int, midnight: float) -> None:
        """Take in the player's reports, by lease number. A flight whose lease failed gets its turn again."""
        newest_shown = max((number for number, fate in fates.items() if fate.shown), default=0)
        unsettled = []
        for place, lease in enumerate(self.handed):
            shown, has_failed = fates.get(lease.number, Fate(None, False))
            if shown and lease.number == newest_shown:
                self.wait = max(shown - lease.issued, 0)
            is_passed = lease.number < newest_shown
            is_stale = now > lease.due + LEASE_LIFE.seconds or len(self.handed) - place > MOST_UNREPORTED
            if not (has_failed or is_passed or is_stale):
                unsettled.append(lease)  # even if it is on the screen, since an error may follow
                continue
            if shown or not (has_failed or is_passed):  # a player that never reports still meets caps
                hour = self.shown_by_hour.setdefault(_hour_of(shown or lease.due, midnight), {})
                hour[lease.flight] = hour.get(lease.flight, 0) + 1
            else:
                self.busy_until -= spot_seconds
            if has_failed or not shown:
                self._give_back(lease)
        self.handed = unsettled
        self.shown_by_hour = {hour: each for hour, each in self.shown_by_hour.items() if hour + HOUR > now}

    def choose(self, opening: Opening, now: float, *, is_shared: bool) -> Showing:
        """Hand out the next spot. Unless `is_shared`, other processes will not hear of it."""
        rundown = opening.rundown
        capped = self._capped(opening, now)
        ads = {pk: ad for pk, ad in opening.ads.items() if pk not in capped}
        self.owed = {pk: self.owed.get(pk, 0) for pk in (UNSOLD, *(ad.flight_id for ad in rundown.ads))}
        self.turns = {pk: self.turns.get(pk, 0) for pk in self.owed}
        loop = [pk if pk in ads else UNSOLD for pk in opening.loop]
        # One play in all is owed, so a turn that was given back earns the others nothing twice.
        earned = (1 - sum(self.owed.values())) / len(loop)
        for pk in loop:
            self.owed[pk] += earned

        before: list[Competitor] = [ad for ad in rundown.ads if ad.flight_id in self.last]
        before += [won for won in rundown.won.values() if -won.id in self.last]
        barred = set(rundown.flights_against(before))
        if not is_shared:
            barred |= {pk for pk in ads if rundown.rivals_of(pk)}
            barred |= {rundown.ads[row].flight_id for cap in rundown.caps for row in cap.ads}
        behind = [pk for pk in (*ads, UNSOLD) if self.owed[pk] > 0]
        # A tie goes to whoever the schedule has next.
        candidates = [pk for pk in dict.fromkeys((*loop, *behind)) if pk not in barred]
        chosen = max(candidates, key=lambda pk: round(self.owed[pk], 3), default=UNSOLD)
        self.owed[chosen] -= 1
        most = MOST_OWED_LOOPS * rundown.grid.slots
        self.owed = {pk: round(min(max(owed, -most), most), 6) for pk, owed in self.owed.items()}

        self.answers += 1
        self.before_last, self.last = self.last, [chosen]
        self.failures = {
            pk: left
            for pk, count in self.failures.items()
            if pk in self.owed and (left := count - 0.5 * (pk == chosen)) > 0
        }
        for won in opening.won if chosen == UNSOLD and is_shared else ():
            if won.start > self.last_won and not any(map(won.competes_with, before)):
                self.last, self.last_won = [-won.id], won.start
                return Showing(won.media, won=won)
        creatives = opening.house if chosen == UNSOLD else ads[chosen].creatives
        self.turns[chosen] += 1
        if not creatives:
            return Showing()
        return Showing(creatives[(self.turns[chosen] - 1) % len(creatives)], chosen or None)

    def _give_back(self, lease: Handed) -> None:
        if lease.number == self.answers:
            self.last = list({*self.before_last, *self.last})
        self.failures[lease.flight] = min(self.failures.get(lease.flight, 0), MOST_RETRIES) + 1
        # A file that never plays would otherwise be owed most for ever, and keep the screen dark.
        if self.failures[lease.flight] <= MOST_RETRIES:
            self.owed[lease.flight] = self.owed.get(lease.flight, 0) + 1

    def _capped(self, opening: Opening, now: float) -> set[int]:
        """An unsettled lease counts against whichever hour it may yet play in, and so does this one."""
        rundown, capped = opening.rundown, set()
        this_hour = self.shown_by_hour.get(_hour_of(now, rundown.grid.start), {})
        for cap in rundown.caps:
            flights = {rundown.ads[row].flight_id for row in cap.ads}
            had = sum(this_hour.get(pk, 0) for pk in flights)
            if had + sum(lease.flight in flights for lease in self.handed) >= cap.plays_an_hour:
                capped |= flights
        return capped


def _hour_of(moment: float, midnight: float) -> int:
    return int(moment - (moment - midnight) % HOUR)

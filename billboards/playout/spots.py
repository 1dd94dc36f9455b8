"""Handing out a screen's spots. Whatever wants one makes a bid, and the highest `Priority` gets it.

To give spots to something new, add its priority and a function that yields its bids. A bid must already keep
the hard rules. What needs so many plays a day, wherever they fit, belongs in `Plan.plays_by_priority`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from billboards.planning.plans import Priority
from billboards.playout.loops import SPARE
from billboards.playout.rundowns import CLOSED, Message, Rundown
from billboards.playout.switches import SwitchSpan, switched
from billboards.playout.won import Won
from billboards.rules.clock import HOUR
from billboards.rules.reading import Media


class Showing(NamedTuple):
    """An ad; a won spot or house content, which have no flight; an urgent message; or else a blank screen."""

    creative: Media | None = None
    flight_id: int | None = None
    message: Message | None = None
    won: Won | None = None


class Bid(NamedTuple):
    priority: Priority
    spots: np.ndarray
    """Numbered from midnight."""
    showings: Sequence[Showing]
    """They take turns."""
    usual: int | None = None
    """What the rundown has in the spots by which those turns are counted."""


class Allotment(NamedTuple):
    showings: list[Showing | None]
    """None stands for a closed screen."""
    order: list[int]
    """Each spot's place in `showings`."""


def hand_out(rundown: Rundown, switches: Sequence[SwitchSpan], wanted: range) -> Allotment:
    """What each of the wanted spots shows. Among equal priorities, the earlier bid wins."""
    spots = np.arange(wanted.start, wanted.stop)
    rows = switched(rundown, switches, wanted)[spots]
    bids = [
        *_messages(rundown, wanted),
        *_ads(rundown, spots, rows),
        *_won(rundown, wanted),
        *_house(rundown, spots, rows),
    ]
    places: dict[Showing | None, int] = {}
    order, is_free = np.empty(len(spots), int), np.ones(len(spots), bool)
    for bid in sorted(bids, key=lambda each: each.priority):
        won = bid.spots[is_free[bid.spots - wanted.start]]
        if len(won):
            choices = np.array([places.setdefault(showing, len(places)) for showing in bid.showings])
            turns = _turns(rundown, won, bid.usual) % len(choices) if len(choices) > 1 else 0
            order[won - wanted.start], is_free[won - wanted.start] = choices[turns], False
    if is_free.any():
        order[is_free] = places.setdefault(None, len(places))
    return Allotment(list(places), order.tolist())


def _messages(rundown: Rundown, wanted: range) -> Iterator[Bid]:
    """The newest first. A message has the whole of each spot that it touches, even on a closed screen."""
    for message in reversed(rundown.messages):
        covered = rundown.grid.touching(message.start, message.end)
        spots = np.arange(max(covered.start, wanted.start), min(covered.stop, wanted.stop))
        yield Bid(Priority.URGENT, spots, [Showing(message=message)])


def _ads(rundown: Rundown, spots: np.ndarray, rows: np.ndarray) -> Iterator[Bid]:
    """Switching moves sold plays from one spot to another. What it adds in unsold time is extra."""
    priorities = np.minimum(rundown.priorities[spots], Priority.EXTRA)
    for row in sorted(set(rows.tolist()) - {SPARE, CLOSED}):
        ad, is_ours = rundown.ads[row], rows == row
        showings = [Showing(creative, ad.flight_id) for creative in ad.creatives]
        for priority in set(priorities[is_ours].tolist()):
            yield Bid(Priority(priority), spots[is_ours & (priorities == priority)], showings, row)


def _won(rundown: Rundown, wanted: range) -> Iterator[Bid]:
    for spot, won in rundown.won.items():
        if spot in wanted:
            yield Bid(Priority.AUCTION, np.array([spot]), [Showing(won.media, won=won)])


def _house(rundown: Rundown, spots: np.ndarray, rows: np.ndarray) -> Iterator[Bid]:
    """Promoted trips and the operator's own content would fill every open spot."""
    spots = spots[rows != CLOSED]
    hours = spots * rundown.grid.spot_seconds // HOUR
    for hour in sorted(set(hours.tolist())):
        showings = [*map(Showing, rundown.house[hour])] or [Showing()]
        yield Bid(Priority.HOUSE, spots[hours == hour], showings, SPARE)


def _turns(rundown: Rundown, spots: np.ndarray, usual: int | None) -> np.ndarray:
    """Counted through the whole day, so that a spot shows the same whichever span is asked for."""
    is_usual = rundown.spots == usual
    return np.where(is_usual[spots], np.searchsorted(np.flatnonzero(is_usual), spots), spots)

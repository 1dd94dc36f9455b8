"""Plays that urgent messages displaced, and how many of them have not been caught up since."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date

from billboards.delivery.promise import Promise
from billboards.playout import displacement


def displaced_plays(flight_ids: Iterable[int]) -> dict[int, Counter[date]]:
    """By flight id and local day, up to this moment."""
    found: dict[int, Counter[date]] = defaultdict(Counter)
    for debt, plays in displacement.displaced(list(flight_ids)).items():
        found[debt.flight_id][debt.day] += plays
    return found


def not_caught_up(promise: Promise, displaced: Counter[date], played: Counter[date]) -> int:
    """Extra plays repay displaced ones before any others that were missed."""
    owed = 0
    for day in sorted(displaced.keys() | played.keys()) if displaced else []:
        missed = promise.on(day) - played[day]
        owed = max(owed + min(missed, displaced[day]), 0)
    return owed

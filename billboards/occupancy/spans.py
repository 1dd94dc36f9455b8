"""Stretches of time, in Unix seconds. The schedule and the promise both read a flight's hours from here."""

import sys
from collections.abc import Iterable, Sequence
from datetime import date
from zoneinfo import ZoneInfo

from billboards.occupancy.windows import Window

Span = tuple[int, int]


def open_spans(windows: Sequence[Window], zone: ZoneInfo, first: date, last: date) -> list[Span]:
    """When any of the windows that open on those days is open. No window means all day."""
    return merged(
        (int(start.timestamp()), int(end.timestamp()))
        for window in windows or [Window()]
        for start, end in window.spans(zone, first, last)
    )


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that touch or overlap made one."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def within(spans: Iterable[Span], bounds: Sequence[Span]) -> list[Span]:
    cut = ((max(start, opens), min(end, closes)) for start, end in spans for opens, closes in bounds)
    return [(start, end) for start, end in cut if start < end]


def without(spans: Iterable[Span], gaps: Sequence[Span]) -> list[Span]:
    """`gaps` are in order, and do not overlap."""
    edges = [0, *(edge for gap in gaps for edge in gap), sys.maxsize]
    return within(spans, list(zip(edges[::2], edges[1::2], strict=True)))


def seconds_in(spans: Iterable[Span]) -> int:
    return sum(end - start for start, end in spans)

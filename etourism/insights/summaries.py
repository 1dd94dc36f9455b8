"""The reports' figures, added up by a job and kept for the pages, which say when that was."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Generic, NamedTuple, TypeVar, cast

from django.core.cache import cache
from django.utils import timezone

from etourism.insights.heat_map import group_sizes
from etourism.insights.reports import Traffic, count_traffic
from etourism.insights.trial import Trial, measure_trial
from waypost.core.models import Installation

PERIODS, USUAL_PERIOD = (7, 30, 90, 365), 30
KEPT_SECONDS = 3600
"""New visits renew a summary within five minutes. This is for what else may change, such as an import."""
FORMAT = 2
"""Raise it when a summary's classes change."""

Figures = TypeVar("Figures")


class Summary(NamedTuple, Generic[Figures]):
    figures: Figures
    counted_at: datetime


def traffic(days: int) -> Summary[Traffic]:
    since = Installation.current().today() - timedelta(days=days - 1)
    return _kept(f"traffic-{days}", partial(count_traffic, since))


def trial() -> Summary[Trial]:
    return _kept("trial", measure_trial)


def groups() -> Summary[dict[int, int]]:
    return _kept("groups", group_sizes)


def renew() -> None:
    """Count again what the pages open on. The other periods are counted when they are asked for."""
    names = ["trial", "groups", *(f"traffic-{days}" for days in PERIODS)]
    cache.delete_many([*map(_key, names)], FORMAT)
    traffic(USUAL_PERIOD)
    trial()
    groups()


def _kept(name: str, count: Callable[[], Figures]) -> Summary[Figures]:
    summary = cache.get_or_set(_key(name), lambda: (count(), timezone.now()), KEPT_SECONDS, FORMAT)
    return Summary(*cast(tuple[Figures, datetime], summary))


def _key(name: str) -> str:
    return f"trips:{name}:{Installation.current().today()}"

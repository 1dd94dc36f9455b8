"""This process's copy of the learner: the last checkpoint, plus the clicks logged since."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

from django.core.cache import caches

from etourism.ranking.checkpoints import restore, serving_variant, stored_file
from etourism.ranking.log import lessons_between, newest_click_id
from etourism.search.snapshot import Catalogue
from waypost.learning.trips.model import TripModel

SOURCE = "trips:source"
LONGEST_TAIL = 2000
"""No page waits for more clicks than this. After a large import, the next checkpoint brings in the rest."""

_lock = threading.Lock()


@dataclass
class _Copy:
    model: TripModel
    last_click: int


@contextmanager
def live_model(catalogue: Catalogue) -> Iterator[TripModel]:
    """The model with every click so far learned. Other threads wait until the block ends."""
    source = caches["local"].get(SOURCE)
    if source is None:
        variant = serving_variant()
        source = variant, stored_file(variant)
        caches["local"].set(SOURCE, source, 2)
    newest = newest_click_id()
    with _lock:
        copy = _load(catalogue, *source)
        if newest > copy.last_click:
            copy.model.learn(
                list(lessons_between(catalogue, max(copy.last_click, newest - LONGEST_TAIL), newest))
            )
            copy.last_click = newest
        yield copy.model


def forget_source() -> None:
    caches["local"].delete(SOURCE)


@lru_cache(maxsize=1)
def _load(catalogue: Catalogue, variant: str, file: tuple[str, str] | None) -> _Copy:
    model, stored = restore(catalogue, variant, file)
    return _Copy(model, stored["last_click"])

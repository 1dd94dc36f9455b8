"""The forecast as the scheduler needs it: the impressions of one play, by ad and hour."""

from collections.abc import Sequence
from functools import cache
from typing import TypeVar

import numpy as np
import pandas as pd

from billboards.audience.forecasts import forecast_audience
from billboards.audience.live import Ad as AdKey
from billboards.inventory.models import Face
from billboards.rules.days import Day
from billboards.rules.reading import Ad

Key = TypeVar("Key")


def impressions_a_play(days: Sequence[Day]) -> list[np.ndarray | None]:
    """For each day, (ads, hours); or None where the screen has no forecast. An ad's creatives take turns."""
    sold = [day for day in days if day.ads]
    if not sold:
        return [None] * len(days)
    faces = _numbered([day.rules.face for day in sold])
    hours = _numbered(sorted({start for day in sold for start in day.grid.hour_starts}))
    ads = _numbered([key for day in sold for ad in day.ads for key in _keys(ad)])
    audience = forecast_audience(list(faces), pd.to_datetime(list(hours), unit="s", utc=True), list(ads))

    @cache
    def of_ad(face: Face, keys: tuple[AdKey, ...]) -> np.ndarray:
        return audience[faces[face], [ads[key] for key in keys]].mean(axis=0, dtype=float)

    def of(day: Day) -> np.ndarray | None:
        face = day.rules.face
        by_ad = np.array([of_ad(face, _keys(ad)) for ad in day.ads])
        by_ad = by_ad[:, [hours[start] for start in day.grid.hour_starts]]
        is_unknown = np.isnan(by_ad)
        if is_unknown[:, day.is_open].any():
            return None
        return np.where(is_unknown, 0, by_ad) * face.audience_share_per_play

    return [of(day) if day.ads else None for day in days]


def _keys(ad: Ad) -> tuple[AdKey, ...]:
    return tuple((each.id, each.category or ad.category) for each in ad.creatives) or ((None, ad.category),)


def _numbered(items: list[Key]) -> dict[Key, int]:
    return {item: number for number, item in enumerate(dict.fromkeys(items))}

"""Public holidays, by the country that a time zone is in and the region that the counts point to."""

from functools import lru_cache

import holidays
import numpy as np
import pandas as pd
from babel.core import get_global

from waypost.learning.audience.clock import EPOCH_WEEKDAY

SUNDAY = 6


def country_of(zone: str) -> str | None:
    """None for a zone such as UTC, and for a country whose holidays are unknown."""
    territories = get_global("zone_territories")
    country = territories.get(zone) or territories.get(str(get_global("zone_aliases").get(zone, zone)))
    return country if country in holidays.list_supported_countries() else None


def holiday_names(zone: str, region: str | None, days: np.ndarray) -> np.ndarray:
    """The holiday on each of those days since 1970, or an empty name."""
    distinct, position = np.unique(days, return_inverse=True)
    dates = distinct.astype("datetime64[D]").tolist()
    return np.array([_year(zone, region, day.year).get(day, "") for day in dates], object)[position]


@lru_cache(maxsize=1024)
def _year(zone: str, region: str | None, year: int) -> dict:
    if (country := country_of(zone)) is None:
        return {}
    # Names are features, so they must not follow the server's language.
    days_off, own_dates = (
        holidays.country_holidays(country, subdiv=region, years=year, language="en_US", observed=observed)
        for observed in (True, False)
    )
    # Some calendars give a weekend holiday's name to the day off in its place, but its parades do not move.
    moved = {
        name: day
        for day, name in own_dates.items()
        if day not in days_off and day.weekday() in days_off.weekend and name in days_off.values()
    }
    observed = {day: f"{name} (observed)" if name in moved else name for day, name in days_off.items()}
    return observed | {day: name for name, day in moved.items()}


def likeliest_region(zone: str, history: pd.DataFrame) -> str | None:
    """The state or province whose own holidays were most like Sundays in this zone's counts."""
    if (country := country_of(zone)) is None:
        return None
    by_clock = history.groupby("clock")["count"].mean()
    table = by_clock.set_axis(pd.MultiIndex.from_arrays(divmod(by_clock.index, 24))).unstack()
    days = table.index.to_numpy()
    weekdays = (days + EPOCH_WEEKDAY) % 7
    usual = table.groupby(weekdays).median().reindex(range(7)).to_numpy()
    from_weekday, from_sunday = (
        np.nansum(np.abs(table.to_numpy() - day), axis=1) for day in (usual[weekdays], usual[SUNDAY])
    )
    evidence = {
        region: (from_weekday - from_sunday)[holiday_names(zone, region, days) != ""].sum()
        for region in [None, *holidays.list_supported_countries()[country]]
    }
    # Among dozens of regions one wins by chance, so it must be ahead by half a working day turned Sunday.
    evidence[None] += np.nansum(np.abs(usual[:5] - usual[SUNDAY])) / 5 / 2
    return max(evidence, key=evidence.__getitem__)

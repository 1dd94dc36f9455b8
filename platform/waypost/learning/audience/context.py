"""The fields that describe a face, an hour and an ad, and their one-hot features (equation 9)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from waypost.learning.audience.clock import EPOCH_WEEKDAY
from waypost.learning.audience.public_holidays import holiday_names
from waypost.learning.audience.weather import weather_kind

FACE_FIELDS = ("face", "area", "venue")
AD_FIELDS = ("ad", "category")
FRIDAY = 4
HOLIDAY = 7
"""The kind of day that follows the seven weekdays."""
DAYS_IN_52_WEEKS = 364
DEGREES_A_BAND = 5
ANY_EVENT = "an event"


def calendar(clock: np.ndarray, zone: str, region: str | None) -> pd.DataFrame:
    """The fields that are known for any local hour."""
    days, at = np.unique(clock // 24, return_inverse=True)
    weekday = (days + EPOCH_WEEKDAY) % 7
    before, holiday, after = (holiday_names(zone, region, days + shift) for shift in (-1, 0, 1))
    is_bridge = (weekday == FRIDAY) & (before != "")
    names = np.select([holiday != "", after != "", is_bridge], [holiday, "eve of " + after, "bridge day"], "")
    return pd.DataFrame(
        {
            "clock": clock,
            "hour": (clock % 24).astype(np.int8),
            "weekday": weekday.astype(np.int8)[at],
            "day_kind": np.where(holiday != "", HOLIDAY, weekday).astype(np.int8)[at],
            "holiday": pd.Categorical(names)[at],
            "day_of_year": (days % DAYS_IN_52_WEEKS).astype(np.int16)[at],
            "days_to_christmas": _days_to_christmas(days, zone, region).astype(np.int16)[at],
        }
    )


def _days_to_christmas(days: np.ndarray, zone: str, region: str | None) -> np.ndarray:
    """Negative once it has passed, and all year where it is no public holiday."""
    next_year = days.astype("datetime64[D]").astype("datetime64[Y]") + np.timedelta64(1, "Y")
    christmas = next_year.astype("datetime64[D]").astype(int) - 7
    return np.where(holiday_names(zone, region, christmas) != "", christmas - days, -1)


def condition_fields(table: pd.DataFrame) -> dict[str, Any]:
    """The `weather`, `temperature` and `event` fields, from those columns as people write them."""
    return {
        "weather": _relabel(table["weather"], weather_kind),
        "temperature": _relabel(table["temperature"] // DEGREES_A_BAND * DEGREES_A_BAND, "{:g}".format),
        "event": labels(table["event"]),
    }


def labels(column: pd.Series) -> pd.Categorical:
    return _relabel(column, lambda text: text.strip().casefold())


def _relabel(column: pd.Series, label: Any) -> pd.Categorical:
    codes, values = pd.factorize(column)
    return pd.Categorical([*map(label, values), ""])[codes]


@dataclass(frozen=True)
class Vocabulary:
    """Numbers the features. Each field's first stands for a value that is missing or was never seen."""

    values: Mapping[str, list[Any]]

    @classmethod
    def of(cls, table: pd.DataFrame, fields: Iterable[str]) -> "Vocabulary":
        values = {field: sorted(set(table[field].unique().tolist()) - {""}) for field in fields}
        if values.get("event"):
            values["event"] = sorted({*values["event"], ANY_EVENT})
        return cls(values)

    @cached_property
    def blanks(self) -> dict[str, int]:
        starts = np.cumsum([0, *(len(values) + 1 for values in self.values.values())])
        return dict(zip(self.values, starts.tolist(), strict=False))

    @property
    def size(self) -> int:
        return sum(len(values) + 1 for values in self.values.values())

    def span(self, field: str) -> slice:
        return slice(self.blanks[field], self.blanks[field] + len(self.values[field]) + 1)

    def feature(self, field: str, value: Any) -> int:
        positions = self._positions[field]
        unseen = positions.get(ANY_EVENT, 0) if field == "event" and value else 0
        return self.blanks[field] + positions.get(value, unseen)

    def encode(self, table: pd.DataFrame, fields: Iterable[str] | None = None) -> np.ndarray:
        """Features as (rows, fields)."""
        fields = list(self.values if fields is None else fields)
        features = np.empty((len(table), len(fields)), np.int32)
        for column, field in enumerate(fields):
            codes, values = pd.factorize(table[field])
            features[:, column] = np.array([self.feature(field, value) for value in values.tolist()])[codes]
        return features

    @cached_property
    def _positions(self) -> dict[str, dict[Any, int]]:
        return {
            field: {value: at for at, value in enumerate(values, 1)} for field, values in self.values.items()
        }

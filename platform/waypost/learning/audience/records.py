"""All that is stored about audiences, and how it becomes a table of fields."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from waypost.learning.audience.clock import HOUR
from waypost.learning.audience.context import calendar, condition_fields, labels
from waypost.learning.audience.history import MEMORY, latest, without_outages
from waypost.learning.audience.public_holidays import likeliest_region

CONDITIONS = ("weather", "temperature", "event")
Regions = dict[str, str | None]
"""The state or province whose holidays each time zone keeps."""


def announced_fields(announced: pd.DataFrame, areas: pd.Categorical, times: np.ndarray) -> dict:
    """The conditions in each area at each time: the area's own, or those for everywhere, or the feed's."""
    fields, hours = condition_fields(announced), times // HOUR
    # One number for each area and hour; the last area is "everywhere".
    names = pd.Index([*areas.categories.drop("", errors="ignore"), ""])
    where = names.get_indexer(labels(announced["area"]).astype(str))
    is_fed = np.asarray(announced.get("is_fed", False))
    keys = (announced["time"].to_numpy() // HOUR * len(names) + where) * 2 + is_fed
    own, everywhere = (
        (hours * len(names) + at) * 2
        for at in (names.get_indexer(areas.categories)[areas.codes], len(names) - 1)
    )
    for name, values in fields.items():
        given = pd.Series(values, keys)[(values != "") & (where >= 0)]
        given = given[~given.index.duplicated(keep="last")]
        found = [given.index.get_indexer(key) for key in (own, everywhere, own + 1)]
        fields[name] = pd.Categorical([*given, ""])[np.select([at >= 0 for at in found], found, -1)]
    return fields


@dataclass(frozen=True)
class Records:
    history: pd.DataFrame
    """As `history.by_hour` gives it, with the conditions that were observed."""
    faces: pd.DataFrame
    """`face`, `area`, `venue`, `zone` and `population`."""
    categories: Mapping[int, str]
    """By ad."""
    announced: pd.DataFrame
    """Forecasts and planned events: `time`, `area`, the conditions, `known_at`, and perhaps `is_fed`."""
    memory: int = MEMORY

    def past(self, origin: float = np.inf, regions: Regions | None = None) -> tuple[pd.DataFrame, Regions]:
        """The weeks to train on, as they were known at that time. Regions are inferred unless given."""
        rows = latest(without_outages(self.history[self.history["time"] < origin]), self.memory)
        # In one order, however they were stored, so that the same counts give the same model.
        rows = rows.iloc[np.lexsort([rows[name] for name in ("ad", "time", "face")])]
        regions = regions or {
            str(zone): likeliest_region(str(zone), part)
            for zone, part in rows.groupby(self._of_face("zone", rows))
        }
        table = self._describe(rows, regions, self.announced[self.announced["time"] < origin])
        for name, observed in condition_fields(rows).items():
            both = pd.api.types.union_categoricals([observed, table[name].array])
            table[name] = both[np.arange(len(rows)) + len(rows) * (observed == "")]
        return table, regions

    def ahead(self, rows: pd.DataFrame, regions: Regions, origin: int) -> pd.DataFrame:
        """Later rows, described by nothing but what was known at the origin."""
        return self._describe(rows, regions, self.announced[self.announced["known_at"] <= origin])

    def _describe(self, rows: pd.DataFrame, regions: Regions, announced: pd.DataFrame) -> pd.DataFrame:
        rows = rows[["face", "time", "clock", "count", "ad"]].reset_index(drop=True)
        by_zone = [
            calendar(part.to_numpy(), str(zone), regions.get(str(zone))).set_axis(part.index)
            for zone, part in rows["clock"].groupby(self._of_face("zone", rows))
        ]
        table = rows.assign(
            **pd.concat(by_zone).astype({"holiday": "category"}),
            **{name: self._of_face(name, rows) for name in ("area", "venue", "population")},
            category=labels(rows["ad"].map(self.categories)),
        )
        table["ad"] = pd.Categorical(rows["ad"]).rename_categories({0: ""})
        return table.assign(**announced_fields(announced, table["area"].array, table["time"].to_numpy()))

    def _of_face(self, column: str, rows: pd.DataFrame) -> pd.api.extensions.ExtensionArray:
        return self.faces[column].array[pd.Index(self.faces["face"]).get_indexer(rows["face"])]

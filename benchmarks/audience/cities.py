"""Counts to forecast, and the spells to forecast in them."""

from pathlib import Path

import numpy as np
import pandas as pd

from waypost.learning.audience.backtest import HORIZON, Spell, latest_spells
from waypost.learning.audience.clock import unix_seconds
from waypost.learning.audience.history import YEAR, by_hour
from waypost.learning.audience.public_holidays import holiday_names
from waypost.learning.audience.records import Records

City = tuple[Records, list[Spell]]


def melbourne(data: Path) -> tuple[City, City]:
    """Every four weeks of 2014, and the six weeks that follow. The settings were tuned on 2012 and 2013."""
    zone, names = "Australia/Melbourne", ["time", "weekday", "hour", "face", "name", "count"]
    table = pd.read_csv(data / "audience/melbourne_pedestrians_2012_2015.zip", names=names)
    local = pd.to_datetime(table["time"].str.strip(), format="%d-%b-%Y %H:%M")
    table["time"] = local.dt.tz_localize(zone, ambiguous=np.ones(len(table), bool), nonexistent="NaT")
    table = table[["time", "face", "count"]].dropna().drop_duplicates(["face", "time"])
    origins = unix_seconds(pd.date_range("2014-01-06", periods=15, freq="28D", tz=zone)).tolist()
    records, spells = _records(table, zone), [(origin, origin + HORIZON) for origin in origins]
    return (records, spells[:13]), (records, spells[13:])


def wuerzburg(data: Path) -> City:
    """The last 16 weeks of 2024, its only year. The settings were tuned on the weeks before."""
    table = pd.read_csv(data / "audience/wuerzburg_passanten_2024.csv", sep=";", decimal=",")
    readings = {
        "time": pd.to_datetime(table["Zeitstempel"], utc=True),
        "face": table["Location Name"],
        "count": table["Passanten"],
        "weather": table["Wetter"],
        "temperature": table["Temperatur"],
    }
    records = _records(pd.DataFrame(readings), "Europe/Berlin")
    return records, latest_spells(records.history)


def from_file(path: Path, zone: str) -> Records:
    """A clean file of the kind “audience”. In UTC, which has no holidays, times are taken as written."""
    table = pd.read_csv(
        path,
        usecols=lambda name: name in ("face", "time", "count", "weather", "temperature"),
        dtype={"face": str},
    )
    written = pd.to_datetime(
        table["time"].str.replace(r"(Z|[+-]\d\d:?\d\d)$", "", regex=True), format="ISO8601"
    )
    if zone != "UTC" and table["time"].str.contains(r"(?:Z|[+-]\d\d:?\d\d)$").all():
        table["time"] = pd.to_datetime(table["time"], format="ISO8601", utc=True)
    else:
        table["time"] = written.dt.tz_localize(zone, ambiguous=np.ones(len(table), bool), nonexistent="NaT")
    return _records(table.dropna(subset=["face", "time", "count"]).drop_duplicates(["face", "time"]), zone)


def simulated() -> City:
    """Eight sites with a daily and a weekly rhythm, a season, a drift, quiet holidays and noise."""
    zone, random = "America/Toronto", np.random.default_rng(0)
    hours = pd.date_range("2023-01-02", periods=68 * 168, freq="h", tz=zone)
    days = unix_seconds(hours.tz_localize(None)) // 86400
    is_day_off = (hours.day_of_week >= 5) | (holiday_names(zone, None, days) != "")
    sites = []
    for face in range(8):
        rate = 0.05 + np.exp(-(((hours.hour.to_numpy() - random.uniform(11, 18)) / 4) ** 2))
        rate *= random.uniform(200, 2000) * np.where(is_day_off, random.uniform(0.3, 1.2), 1)
        rate *= np.exp(0.15 * np.cos(days * 2 * np.pi / 365) + random.normal(0, 0.002, len(hours)).cumsum())
        count = random.poisson(rate * random.lognormal(0, 0.15, len(hours)))
        sites.append(pd.DataFrame({"time": hours, "face": face, "count": count}))
    records = _records(pd.concat(sites), zone)
    return records, latest_spells(records.history)


def _records(table: pd.DataFrame, zone: str) -> Records:
    face, names = pd.factorize(table["face"], sort=True)
    unknown = {"ad": 0, "weather": "", "temperature": np.nan, "event": ""}
    readings = table.assign(
        face=face,
        time=unix_seconds(pd.DatetimeIndex(table["time"])),
        **{name: value for name, value in unknown.items() if name not in table},
    )
    faces = pd.DataFrame({"face": range(len(names)), "area": "", "venue": "", "zone": zone, "population": 0})
    return Records(
        by_hour(readings, zone),
        faces.astype(dict.fromkeys(["area", "venue", "zone"], "category")),
        {},
        readings[:0].assign(area="", known_at=0),
        memory=YEAR,
    )

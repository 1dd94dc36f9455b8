"""Xibo's proof-of-play export, `stats.csv`."""

import io
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd

from waypost.errors import Refusal
from waypost.files.parsing import OFFSET
from waypost.files.reading.archives import Member

COLUMNS = ["Type", "FromDT", "ToDT", "Layout", "Display", "Media", "Duration", "Count"]
DELETED = "Not Found"
MOST_IN_A_ROW = 86_400  # one a second, in a row that adds up a day
GOLDEN_RATIO = (5**0.5 - 1) / 2


def read_stats(member: Member) -> list[pd.DataFrame] | None:
    """The media rows, with `count` and `span` (the seconds that the row covers) beside the usual fields."""
    header = member.head.partition(b"\n")[0]
    if not all(name.encode() in header for name in COLUMNS):
        return None
    try:
        table = pd.read_csv(io.BytesIO(member.read()), dtype="string", usecols=COLUMNS, keep_default_na=False)
    except ValueError as error:
        raise Refusal(f"{member.name} cannot be read as Xibo's stats.csv: {error}") from None
    table.index += 2
    # One showing also gives a layout row.
    rows = table[table["Type"].str.lower() == "media"].drop_duplicates()
    start, end = (_times(rows[name]) for name in ("FromDT", "ToDT"))
    count = _numbers(rows["Count"])
    is_sound = count.between(1, MOST_IN_A_ROW) & (count % 1 == 0) & end.notna()
    span = (end - start).dt.total_seconds()
    frame: dict[str, Any] = {
        "face": _names(rows["Display"]),
        "creative": _names(rows["Media"]),
        "time": start,
        OFFSET.format("time"): np.full(len(rows), np.timedelta64("NaT", "us")),
        "seconds": (_numbers(rows["Duration"]) / count).where(span >= 0, span).where(is_sound),
        "count": count,
        "span": span,
    }
    plays = pd.DataFrame(frame, rows.index)
    # Deleted media go in a frame of their own, to be set aside rather than to stop the import.
    is_named = plays["creative"].notna()
    return [plays[is_named], plays[~is_named].drop(columns="creative")]


def single_plays(frame: pd.DataFrame) -> Iterator[tuple[int, datetime, float]]:
    """The creative, start and seconds of each play in one face's rows.

    A row may add up an hour or a day. Its nth play gets a made-up time that depends on n alone, so a later
    export with a higher count adds only the new plays, and any count is spread evenly.
    """
    totals = frame.assign(airtime=frame["seconds"] * frame["count"])
    totals = totals.groupby(["creative", "time", "span"])[["count", "airtime"]].sum()  # across layouts
    for (creative, start, span), count, airtime in totals.itertuples():
        first = start.to_pydatetime()
        for number in range(int(count)):
            yield int(creative), first + timedelta(seconds=number * GOLDEN_RATIO % 1 * span), airtime / count


def _times(texts: pd.Series) -> pd.Series:
    return pd.to_datetime(texts, format="%Y-%m-%d %H:%M:%S", errors="coerce").astype("datetime64[us]")


def _numbers(texts: pd.Series) -> pd.Series:
    return pd.to_numeric(texts, errors="coerce").astype("float64")


def _names(texts: pd.Series) -> pd.Series:
    names = texts.str.strip()
    return names.mask(names.isin(["", DELETED]))

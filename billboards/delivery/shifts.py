"""Noticing a log that is already stored in another time zone, which would count each of its plays twice."""

from datetime import datetime, timedelta
from itertools import permutations

import numpy as np
import pandas as pd
from django.db.models import Max, Min

from billboards.delivery.models import DailyDelivery
from billboards.delivery.retention import stored_plays
from billboards.delivery.sums import overlapping
from billboards.inventory.models import Face
from waypost.core.models import Installation
from waypost.files import zones
from waypost.files.batches import Batch
from waypost.files.checking import zone_of_file

MOST_PIECES, MOST_ROWS = 3, 50_000
"""Any screen may be the only one that is stored already, but so much of its log is enough to tell."""
WIDEST_SHIFT = timedelta(hours=27)
HOUR_MS = 3_600_000

Log = dict[int, np.ndarray]
"""By creative, rows of start, end and plays, in order. Times are Unix milliseconds; a play has no span."""


def check_for_shift(batch: Batch) -> None:
    frame = batch.frame.dropna(subset=["face", "creative", "time"])
    if frame.empty:
        return
    days = (frame["time"].min() - WIDEST_SHIFT).date(), (frame["time"].max() + WIDEST_SHIFT).date()
    by_face = DailyDelivery.objects.filter(day__range=days).order_by().values_list("face")
    reported = {face: days for face, *days in by_face.annotate(Min("day"), Max("day"))}
    for face_id, own in frame[frame["face"].isin(reported)].groupby("face"):
        first, last = (pd.Timestamp(day, tz="UTC") for day in reported[face_id])
        rows = own[own["time"].between(first - WIDEST_SHIFT * 2, last + WIDEST_SHIFT * 3)][:MOST_ROWS]
        face, compared = batch.related["face"][face_id], f"pieces compared on face {face_id}"
        if rows.empty or batch.tally[compared] >= MOST_PIECES:
            continue
        batch.tally[compared] += 1
        if found := _shift_of(face, rows, zone_of_file(batch, "time")):
            shift, plays = found
            hours = f"{abs(shift) / HOUR_MS:g} h {'earlier' if shift < 0 else 'later'}"
            cause = (
                f"{plays:,} of its plays on {face.code} are already stored, {hours}. "
                "This looks like the same log in another time zone, and would count twice. "
                "Check the file's zone (in a command, --zone)."
            )
            batch.answer("shifted", cause, {"different": "these are other plays, and the zone is right"})
            return


def _shift_of(face: Face, rows: pd.DataFrame, stated_zone: str) -> tuple[int, int] | None:
    """The offset at which the rows match what is stored, and the plays that do."""
    first, last = rows["time"].min().to_pydatetime(), rows["time"].max().to_pydatetime()
    names = {"UTC", face.timezone, Installation.current().timezone, stated_zone} - {"", zones.LOCAL}
    if not (shifts := _offsets_between(names, first) | _offsets_between(names, last)):
        return None
    ends = rows["period_end"].fillna(rows["time"])
    new = _log(pd.DataFrame({0: rows["creative"], 1: rows["time"], 2: ends, 3: rows["count"]}))
    reach = timedelta(milliseconds=max(shifts) + HOUR_MS)
    span = first - reach, ends.max().to_pydatetime() + reach
    singles = ((creative, start, start, 1) for start, creative in stored_plays(face, *span))
    sums = overlapping(face, *span).values_list("creative", "start", "end", "plays")
    if not (stored := _log(pd.DataFrame([*singles, *sums]))):
        return None
    edges = min(own[0, 0] for own in stored.values()), max(own[-1, 0] for own in stored.values())
    for shift in sorted(shifts):
        plays = _plays_in_common(new, stored, shift)
        # A steady loop matches itself at any offset. Only the same log matches better than an hour off.
        rivals = (_plays_in_common(new, stored, other) for other in (0, shift - HOUR_MS, shift + HOUR_MS))
        could_match = sum(
            own[(edges[0] <= own[:, 0] + shift) & (own[:, 0] + shift <= edges[1]), 2].sum()
            for own in new.values()
        )
        if plays >= max(2, could_match / 2) and plays > max(rivals):
            return shift, plays
    return None


def _offsets_between(names: set[str], moment: datetime) -> set[int]:
    offsets = {pd.Timestamp(moment).tz_convert(name).utcoffset() or timedelta() for name in names}
    return {(one - other) // timedelta(milliseconds=1) for one, other in permutations(offsets, 2)}


def _log(rows: pd.DataFrame) -> Log:
    """From columns 0 to 3: creative, start, end and plays."""
    if rows.empty:
        return {}
    for column in (1, 2):
        rows[column] = rows[column].dt.as_unit("ms").astype("int64")
    totals = rows.groupby([0, 1, 2], as_index=False)[3].sum()
    return {int(creative): own[[1, 2, 3]].to_numpy("int64") for creative, own in totals.groupby(0)}


def _plays_in_common(new: Log, stored: Log, shift: int) -> int:
    plays = 0
    for creative in new.keys() & stored.keys():
        moved = new[creative] + [shift, shift, 0]
        plays += max(_accounted_for(moved, stored[creative]), _accounted_for(stored[creative], moved))
    return plays


def _accounted_for(rows: np.ndarray, others: np.ndarray) -> int:
    """The plays of the rows for which the other log has just as many, at that time or in that period."""
    before = np.concatenate([[0], others[:, 2].cumsum()])
    low = np.searchsorted(others[:, 0], rows[:, 0])
    high = np.searchsorted(others[:, 0], np.maximum(rows[:, 1], rows[:, 0] + 1))
    # A longer period that only starts in this one is no match.
    fits = others[high - 1, 1] <= rows[:, 1]
    return int(rows[fits & (before[high] - before[low] == rows[:, 2]), 2].sum())

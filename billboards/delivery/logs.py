"""What the rows of a play log mean: how long each play ran, and whether a row is one play or a sum.

After `check_log` every row has `count` and `total_seconds`, and only the sums have a `period_end`.
"""

import re
from itertools import product
from math import gcd

import numpy as np
import pandas as pd

from billboards.delivery import xibo
from billboards.delivery.shifts import check_for_shift
from billboards.delivery.sums import HOUR, LONGEST_PERIOD
from waypost.files import zones
from waypost.files.batches import Batch
from waypost.files.cells import words
from waypost.files.checking import zone_of_file
from waypost.files.parsing import CLOCK
from waypost.files.questions import Question

SECOND, MINUTE, DAY = pd.Timedelta(seconds=1), pd.Timedelta(minutes=1), pd.Timedelta(days=1)
UNITS = {"ms|msecs?|millis|milliseconds?": 0.001, "s|secs?|seconds?": 1, "mins?|minutes?": 60, "hours?": 3600}
LONGEST_LIKELY_SECONDS = 300
WITH_SECONDS = r"\d:\d\d:\d\d|^[\d.,]{9,}$"
SHORTEST_BUCKET_SECONDS = 300
FAILURES = {
    r"(play\w* )?(status|result|outcome)": r"(?i)^(fail(ed|ure)?|error|skipped|missed|not played)\b",
    r"(was )?played|success(ful)?": r"(?i)^(no|n|false|0)$",
}
"""Headers, and what a row says under them if it did not play."""


def check_log(batch: Batch) -> None:
    assert batch.table
    is_xibo = xibo.is_stats(batch.table)
    if is_xibo and not zone_of_file(batch, "time"):
        cause = (
            "Xibo does not write the zone of its times. It exports in UTC, unless the CMS's own zone was "
            f"chosen. Name the zone, like UTC or Europe/Berlin, or say “{zones.LOCAL}” for each screen's own."
        )
        batch.ask(Question(cause, "zone"))
    if is_xibo:
        batch.reject(
            xibo.unknown_types(batch.table), "Type", f"expected media, {', '.join(xibo.OTHER_TYPES)}"
        )
    _drop_failures(batch)
    if batch.frame.empty:
        return
    batch.reject_where(_written(batch, "face", "^$"), "face", "it is empty, but face is required")
    if "count" in batch.frame:
        batch.reject_where(batch.frame["count"].isna(), "count", "expected the number of plays")
    has_count = "count" in batch.frame
    batch.frame = batch.frame.assign(count=batch.frame["count"].fillna(0).astype(int) if has_count else 1)
    _settle_lengths(batch)
    _settle_periods(batch, has_count=has_count, is_xibo=is_xibo)
    batch.drop_rejected()
    if not batch.importing.report.open_questions:
        check_for_shift(batch)


def _drop_failures(batch: Batch) -> None:
    assert batch.table
    for column, (header, failure) in product(batch.table.columns, FAILURES.items()):
        if not re.fullmatch(header, words(column.header)):
            continue
        batch.heed(column.header)
        if (failed := column.matching(failure)).any():
            batch.frame = batch.frame[~failed[np.searchsorted(batch.table.row_numbers, batch.frame.index)]]
            batch.note(f"Passed over the rows that did not play, as column “{column.header}” says.")


def _written(batch: Batch, name: str, pattern: str) -> np.ndarray:
    """Which rows' texts match."""
    assert batch.table
    return batch.columns[name].matching(pattern)[np.searchsorted(batch.table.row_numbers, batch.frame.index)]


def _settle_lengths(batch: Batch) -> None:
    frame, count = batch.frame, batch.frame["count"]
    names = [name for name in ("seconds", "total_seconds") if name in frame]
    if not names:
        batch.ask(Question("No column says how many seconds a play ran.", "set", "seconds"))
    totals = pd.Series(np.nan if names else 0.0, frame.index)
    is_even = pd.Series(False, frame.index)
    for name in names:
        total = _in_seconds(batch, name) * (count if name == "seconds" else 1)
        is_even = total.notna() if name == "seconds" else is_even & ~((total - totals).abs() > 0.001 * count)
        totals = total.fillna(totals)
    if names:
        batch.reject_where(totals.isna(), names[0], f"it is empty, but {names[0]} is required")
    batch.frame = frame.drop(columns=names).assign(total_seconds=totals, is_even=is_even)


def _in_seconds(batch: Batch, name: str) -> pd.Series:
    """Bare numbers are in the header's unit or, if they are likely lengths of a play, in seconds."""
    values, count, header = batch.frame[name], batch.frame["count"].clip(lower=1), batch.columns[name].header
    is_bare = _written(batch, name, r"^[\d.,' ]+$")
    scale = next((each for unit, each in UNITS.items() if re.search(rf"\b({unit})\b", words(header))), None)
    usual = (values if name == "seconds" else values / count)[is_bare].median()
    spots = [face.spot_seconds for face in batch.related["face"].values()]
    if scale is None and usual > max([LONGEST_LIKELY_SECONDS, *spots]):
        choices = {"milliseconds": "", "seconds": ""}
        if name == "seconds" and (count > 1).any():
            choices["total"] = "seconds of all the row's plays together"
        cause = f"Column “{header}” gives no unit, and a play of {usual:,.0f} seconds is unlikely."
        answer = batch.answer("lengths", cause, choices)
        if answer == "total":
            return values / count
        scale = 1 if answer == "seconds" else 0.001
    return values.mask(is_bare, values * (scale or 1))


def _settle_periods(batch: Batch, *, has_count: bool, is_xibo: bool) -> None:
    frame = batch.frame
    start, count = frame["time"], frame["count"]
    airtime = pd.to_timedelta(frame["total_seconds"].clip(0, 2 * 86_400).fillna(0), "s").dt.as_unit("us")
    is_exact = _written(batch, "time", WITH_SECONDS)
    end = _given_ends(batch, airtime, is_xibo=is_xibo)
    unsaid = end.isna() & start.notna()
    # With a start and an end of its own, a row is one play, unless it is one of several that look alike.
    is_single = end.notna() & (count == 1) & (end - start <= airtime + MINUTE)
    is_backwards = end < start
    frame["total_seconds"] = frame["total_seconds"].mask(is_backwards, -1)
    end = end.mask(is_single | is_backwards)
    is_alike = frame.duplicated(["face", "creative", "time"], keep=False)
    if is_xibo:  # which writes no play twice
        blurred = is_single & ~is_backwards & (is_alike | ~is_exact)
        end = end.mask(blurred, (start + SECOND).where(is_exact, start + MINUTE))
    if unsaid.any():
        rows = frame[unsaid]
        end = end.fillna(_implied_ends(batch, rows, airtime[unsaid], is_alike[unsaid], has_count=has_count))
    is_sum = end.notna()
    blamed = "period_end" if "period_end" in batch.columns else "count"
    message = "the row adds up more than a day; export the log by the day, the hour or the play"
    batch.reject_where(end - start > LONGEST_PERIOD, blamed, message)
    batch.reject_where(
        is_sum & unsaid & (count > 1) & (airtime > (end - start) * 1.05),
        "count",
        "so many plays do not fit in the row's hour or day; give the end of each row's period as period_end, "
        "or, if the lengths are totals, map their column to total_seconds",
    )
    batch.frame = frame.assign(period_end=end)


def _given_ends(batch: Batch, airtime: pd.Series, *, is_xibo: bool) -> pd.Series:
    start = batch.frame["time"]
    if "period_end" not in batch.frame:
        return start + pd.Series(pd.NaT, start.index, "timedelta64[us]")
    end = batch.frame["period_end"]
    if not (is_xibo or _written(batch, "period_end", CLOCK).any()):  # a range of days includes its last
        next_days, into_day = _next_midnights(batch, end.dropna())
        end = next_days[into_day == pd.Timedelta(0)].reindex(end.index).fillna(end)
    for last in (SECOND, MINUTE):  # an hour that ends at 10:59:59, or at 10:59
        end = end.mask((end + last - start) % HOUR == pd.Timedelta(0), end + last)
    # Written to the minute, a few plays may seem to take no time. So does an hour that clocks went back in.
    return end.mask((end == start) & (batch.frame["count"] > 1), start + airtime.clip(lower=MINUTE))


def _implied_ends(
    batch: Batch, rows: pd.DataFrame, airtime: pd.Series, is_alike: pd.Series, *, has_count: bool
) -> pd.Series:
    """A sum covers the day, hour or quarter of an hour that all of the log's times are the start of."""
    start, is_summed = rows["time"], bool((rows["count"] != 1).any())
    next_days, into_day = _next_midnights(batch, start)
    step = int(np.gcd.reduce(into_day.dt.total_seconds().to_numpy().astype(int), initial=86_400))
    is_daily = step == 86_400 and (is_summed or not _written(batch, "time", CLOCK).any())
    is_blurred = step % 60 == 0 and (step == 86_400 or not _written(batch, "time", WITH_SECONDS).any())
    if is_blurred and not (has_count or is_daily) and is_alike.any():
        cause = (
            f"Rows such as {is_alike.idxmax()} have the same screen, creative and minute as another. "
            "They may be different plays, or one play that was written twice."
        )
        choices = {"add": "each row is a play", "merge": "equal rows are one play"}
        if batch.answer("repeats", cause, choices) == "add":
            return (next_days if step == 86_400 else start + MINUTE).where(is_alike)
    if is_daily:
        gaps = start.drop_duplicates().sort_values().diff().dropna()
        if is_summed and len(gaps) > 1 and gaps.min() > 6 * DAY:
            cause = "Its dates are a week or more apart. Totals for more than a day cannot be billed by day."
            batch.answer("period", cause, {"day": "each row is the total of that one day"})
        batch.note("Took each row as plays on its day, at times that are not known.")
        return next_days
    if (step := gcd(step, 3600)) >= SHORTEST_BUCKET_SECONDS and is_summed:
        batch.note(f"Took each row as the total of the {step // 60} minutes from its time.")
        return start + step * SECOND
    return (start + airtime.clip(lower=SECOND)).where(rows["count"] > 1)


def _next_midnights(batch: Batch, times: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Also how far into its day each time is. Days are those of the zone that the file was read in."""
    stated = zone_of_file(batch, "time").replace(zones.LOCAL, "")
    of_face = {pk: face.timezone for pk, face in batch.related["face"].items()}
    of_row = batch.frame["face"].loc[times.index].map(of_face).astype(object).fillna("UTC")
    next_days, into_day = times.copy(), times - times
    for zone, own in times.groupby(of_row):
        walls = own.dt.tz_convert(stated or zone).dt.tz_localize(None)
        days = walls.dt.normalize()
        after = (days + DAY).dt.tz_localize(stated or zone, ambiguous=True, nonexistent="shift_forward")
        next_days.loc[own.index], into_day.loc[own.index] = after.dt.tz_convert("UTC"), walls - days
    return next_days, into_day

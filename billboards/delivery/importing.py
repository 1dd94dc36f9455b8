"""Storing a play log, once `logs.check_log` has settled what its rows mean."""

from collections import Counter
from typing import Any

import pandas as pd

from billboards.creatives.models import Creative
from billboards.delivery.plays import PlayReport, record_plays, record_sums, set_plays_aside
from billboards.delivery.sums import SumReport
from billboards.inventory.models import Face
from waypost.files.batches import Batch
from waypost.files.report import counted

NAMELESS = "It names no {}. Xibo writes “Not Found” for one that was deleted."
SOURCE = "import"
SET_ASIDE = "set aside: "
"""Before each reason, in the batch's tally."""


def store_plays(batch: Batch) -> None:
    frame = batch.frame[batch.frame["count"] > 0]
    if batch.importing.options.create_missing:
        _learn_lengths(frame.dropna(subset="creative"))
    reasons = _set_aside(None, frame[frame["face"].isna()], "screen")
    for face_id, rows in frame.groupby("face"):
        face, is_named, is_sum = (
            batch.related["face"][face_id],
            rows["creative"].notna(),
            rows["period_end"].notna(),
        )
        reasons += _set_aside(face, rows[~is_named], "creative")
        reasons += _store_singles(batch, face, rows[is_named & ~is_sum])
        reasons += _store_sums(batch, face, rows[is_named & is_sum])
    batch.tally.update({SET_ASIDE + reason: plays for reason, plays in reasons.items()})
    if batch.is_last:
        _note_set_aside(batch)


def _store_singles(batch: Batch, face: Face, rows: pd.DataFrame) -> Counter[str]:
    if rows.empty:
        return Counter()
    reports = map(PlayReport, rows["creative"].tolist(), _times(rows["time"]), rows["total_seconds"].tolist())
    receipt = record_plays(face, reports, SOURCE)
    batch.count(new=receipt.stored - receipt.summed, unchanged=receipt.repeated + receipt.summed)
    return Counter(receipt.set_aside.values())


def _store_sums(batch: Batch, face: Face, rows: pd.DataFrame) -> Counter[str]:
    if rows.empty:
        return Counter()
    # Rows for one period are different plays: of two layouts, or of two slots in one.
    totals = rows.groupby(["creative", "time", "period_end"], as_index=False).agg(
        {"count": "sum", "total_seconds": "sum", "is_even": "all"}
    )
    periods = _times(totals["time"]), _times(totals["period_end"])
    figures = (totals[name].tolist() for name in ("count", "total_seconds", "is_even"))
    reports = list(map(SumReport, totals["creative"].tolist(), *periods, *figures))
    added, reasons = record_sums(face, reports, SOURCE)
    batch.count(new=added, unchanged=int(totals["count"].sum()) - added - reasons.total())
    return reasons


def _set_aside(face: Face | None, rows: pd.DataFrame, missing: str) -> Counter[str]:
    if rows.empty:
        return Counter()
    columns = rows[["creative", "time", "count"]].astype(object)
    plain = columns.where(columns.notna(), None).to_numpy().tolist()
    reason = NAMELESS.format(missing)
    return set_plays_aside(face, [(creative, time, count, reason) for creative, time, count in plain], SOURCE)


def _note_set_aside(batch: Batch) -> None:
    tally = batch.tally.most_common()
    if reasons := {key.removeprefix(SET_ASIDE): plays for key, plays in tally if key.startswith(SET_ASIDE)}:
        commonest = " ".join(f"{plays:,}: {reason}" for reason, plays in list(reasons.items())[:3])
        total = counted(sum(reasons.values()), "play")
        batch.note(f"Set aside {total}; see Set-aside plays in the admin. {commonest}")


def _times(column: pd.Series) -> Any:
    return pd.DatetimeIndex(column).to_pydatetime()


def _learn_lengths(frame: pd.DataFrame) -> None:
    """A creative that is known only from logs is as long as it usually ran. Shorter plays were cut off."""
    unmeasured = Creative.objects.filter(file="", seconds=None)
    frame = frame.assign(length=(frame["total_seconds"] / frame["count"]).round())
    wanted = (frame["length"] >= 1) & frame["creative"].isin(list(unmeasured.values_list("pk", flat=True)))
    for creative_id, rows in frame[wanted].groupby("creative"):
        plays = rows.groupby("length")["count"].sum()
        unmeasured.filter(pk=creative_id).update(seconds=plays[plays == plays.max()].index.max())

"""Play logs from files."""

import pandas as pd

from billboards.creatives.models import Creative
from billboards.delivery import xibo
from billboards.delivery.plays import PlayReport, UnreadableReport, record_plays
from waypost.files.batches import Batch
from waypost.files.report import counted

NAMELESS = f"It names no creative. Xibo writes “{xibo.DELETED}” for one that was deleted."


def store_plays(batch: Batch) -> None:
    frame = batch.frame if "creative" in batch.frame else batch.frame.assign(creative=None)
    if batch.importing.options.create_missing:
        _learn_lengths(frame.dropna(subset="creative"))
    reasons = batch.tally
    for face_id, rows in frame.groupby("face"):
        is_named = rows["creative"].notna()
        nameless = [UnreadableReport(f"A play at {time}", NAMELESS) for time in rows["time"][~is_named]]
        receipt = record_plays(
            batch.related["face"][face_id], [*_reports(rows[is_named]), *nameless], "import"
        )
        batch.count(new=receipt.stored, unchanged=receipt.repeated)
        reasons.update(receipt.set_aside.values())
    if reasons and batch.is_last:
        commonest = " ".join(f"{count:,}: {reason}" for reason, count in reasons.most_common(3))
        batch.note(
            f"Set aside {counted(reasons.total(), 'play')}; see Set-aside plays in the admin. {commonest}"
        )


def _reports(rows: pd.DataFrame) -> list[PlayReport]:
    if "count" in rows:
        return [PlayReport(*play) for play in xibo.single_plays(rows)]
    starts = pd.DatetimeIndex(rows["time"]).to_pydatetime()
    return list(map(PlayReport, rows["creative"].tolist(), starts, rows["seconds"].tolist()))


def _learn_lengths(frame: pd.DataFrame) -> None:
    """A creative that is known only from logs is as long as it usually ran. Shorter plays were cut off."""
    for creative_id, lengths in frame[frame["seconds"] >= 1].groupby("creative")["seconds"]:
        unmeasured = Creative.objects.filter(pk=creative_id, file="", seconds=None)
        unmeasured.update(seconds=lengths.round().mode().max())

"""The one way in for plays, whichever player or file they come from."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from hashlib import sha256
from itertools import chain
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.models import QuerySet
from django.utils import timezone

from billboards.creatives.models import Creative
from billboards.delivery.models import DailyDelivery, Play, PlaySum, SetAsidePlay, day_start, no_plays
from billboards.delivery.reports import LONGEST_PLAY_SECONDS, CountedPlay, Judge, PlayReport, UnreadableReport
from billboards.delivery.retention import lock_face, stored_plays
from billboards.delivery.sums import SumReport, keep_sums, roll_up_sums
from billboards.inventory.models import Face
from waypost.core.prepared import prepared
from waypost.core.sql import insert_values
from waypost.errors import Refusal

__all__ = ["PlayReport", "Receipt", "UnreadableReport", "record_plays", "record_sums", "try_again"]

CROSSING = "Part of its period is in a stored sum and part is not, so its plays might count twice."


@dataclass
class Receipt:
    stored: int = 0
    repeated: int = 0
    summed: int = 0
    """Of those stored, the plays that a sum had already counted."""
    set_aside: dict[int, str] = field(default_factory=dict)
    """The reason for each, by its place among the reports."""


def record_plays(face: Face, reports: Iterable[PlayReport | UnreadableReport], source: str = "") -> Receipt:
    """Store each play once, however often or late it comes, and set bad reports aside with a reason.

    Once this has returned and its transaction is committed, the player may forget all of them.
    `source` names the way that they came, such as "browser" or "vast".
    """
    reports, receipt = list(reports), Receipt()
    judge = Judge(face, [report for report in reports if isinstance(report, PlayReport)])
    by_day: dict[date, list[CountedPlay]] = defaultdict(list)
    for place, report in enumerate(reports):
        try:
            if isinstance(report, UnreadableReport):
                raise Refusal(report.reason)
            play = judge.count(report)
            by_day[play.day].append(play)
        except Refusal as refusal:
            receipt.set_aside[place] = str(refusal)

    set_aside = [_set_aside(face, reports[at], reason, source) for at, reason in receipt.set_aside.items()]
    with transaction.atomic():
        lock_face(face.pk)
        added: list[CountedPlay] = []
        for day, plays in by_day.items():
            new = _not_yet_stored(face, plays)
            receipt.stored += len(new)
            receipt.repeated += len(plays) - len(new)
            if new:
                _insert(face, new, source)
                _roll_up(face, day, new)
                added += new
        if added:
            starts = [play.start for play in added]
            receipt.summed = -roll_up_sums(face, min(starts), max(starts), {play.creative for play in added})
        SetAsidePlay.objects.bulk_create(set_aside, ignore_conflicts=True)
    return receipt


@transaction.atomic
def record_sums(face: Face, reports: Sequence[SumReport], source: str) -> tuple[int, Counter[str]]:
    """The same for totals, each for another period or creative.

    Gives the plays that they add to what was known, and those set aside for each reason.
    """
    starts = [PlayReport(report.creative, report.start, LONGEST_PLAY_SECONDS) for report in reports]
    judge, now = Judge(face, starts), timezone.now()
    sums: list[PlaySum] = []
    refused: list[tuple[int, datetime, int, str]] = []
    for report, start in zip(reports, starts, strict=True):
        try:
            length = judge.full_length(report.creative, judge.count(start).flight)
        except Refusal as refusal:
            refused.append((report.creative, report.start, report.plays, str(refusal)))
            continue
        plays = report.full_plays(length)
        if short := report.plays - plays:
            reason = f"Their row's total time is too short for every play to have run its {length:g} s."
            refused.append((report.creative, report.start, short, reason))
        if plays:
            period = {"start": report.start, "end": report.end, "stored_at": now}
            seconds = plays * length if short else report.seconds
            sums.append(
                PlaySum(face=face, creative_id=report.creative, plays=plays, seconds=seconds, **period)
            )
    lock_face(face.pk)
    added = 0
    if sums:
        refused += [(each.creative_id, each.start, each.plays, CROSSING) for each in keep_sums(face, sums)]
        first, last = min(each.start for each in sums), max(each.end for each in sums)
        added = roll_up_sums(face, first, last, {each.creative_id for each in sums})
    return added, set_plays_aside(face, refused, source)


def set_plays_aside(
    face: Face | None, rows: Sequence[tuple[int | None, datetime, int, str]], source: str
) -> Counter[str]:
    """Rows of a log that cannot be tried again, each a creative, a start, its plays and the reason."""
    creatives = Creative.objects.in_bulk({row[0] for row in rows})
    records, reasons = [], Counter[str]()
    for creative, start, plays, reason in rows:
        name = creatives[creative].code if creative else "Unknown"
        record = SetAsidePlay(face=face, start=start, reason=reason, source=source)
        record.creative_named = f"{name} × {plays:,}"
        record.fingerprint = sha256(ascii((face and face.pk, name, start, plays)).encode()).hexdigest()
        records.append(record)
        reasons[reason] += plays
    SetAsidePlay.objects.bulk_create(records, ignore_conflicts=True)
    return reasons


@transaction.atomic
def try_again(records: Iterable[SetAsidePlay]) -> int:
    """Judge set-aside reports anew, as after adding a missing creative. Gives how many now count."""
    batches: dict[tuple[Face, str], list[SetAsidePlay]] = defaultdict(list)
    for record in sorted(records, key=lambda record: record.face_id or 0):
        if record.report and record.face:
            batches[record.face, record.source].append(record)
    stored = 0
    for (face, source), batch in batches.items():
        reports = [_from_json(record.report) for record in batch]
        SetAsidePlay.objects.filter(pk__in=[record.pk for record in batch]).delete()
        stored += record_plays(face, reports, source).stored
    return stored


def _not_yet_stored(face: Face, plays: Sequence[CountedPlay]) -> list[CountedPlay]:
    span = min(play.start for play in plays), max(play.start for play in plays)
    known = set(stored_plays(face, *span))
    new = []
    for play in plays:
        if (key := (play.start, play.creative)) not in known:
            known.add(key)
            new.append(play)
    return new


def _insert(face: Face, plays: Sequence[CountedPlay], source: str) -> None:
    # Plain rows: a screen makes thousands of plays a day, and model instances would dominate.
    adapt = connections[DEFAULT_DB_ALIAS].ops.adapt_datetimefield_value
    shared = (face.pk, source, adapt(timezone.now()))
    names = "face", "source", "stored_at", "start", "creative", "flight", "seconds"
    fields: list[Any] = [Play._meta.get_field(name) for name in names]
    rows = ((*shared, adapt(play.start), play.creative, play.flight, play.seconds) for play in plays)
    insert_values(connections[DEFAULT_DB_ALIAS], fields, list(chain.from_iterable(rows)))


def _roll_up(face: Face, day: date, plays: Sequence[CountedPlay]) -> None:
    stored = {(row.creative_id, row.flight_id): row for row in _deliveries(face.pk, day)}
    groups: dict[tuple[int, int | None], list[CountedPlay]] = defaultdict(list)
    for play in plays:
        groups[play.creative, play.flight].append(play)
    midnight, changed = day_start(day, face.zone), []
    for (creative, flight), group in groups.items():
        row = stored.get((creative, flight)) or DailyDelivery(
            face=face, day=day, creative_id=creative, flight_id=flight, last_start=midnight
        )
        hourly = no_plays()
        for play in group:
            hourly[int((play.start - midnight).total_seconds() // 3600)] += 1
        row.add(hourly, sum(play.seconds for play in group))
        row.last_start = max(row.last_start, *(play.start for play in group))
        changed.append(row)
    # As an upsert, since a statement for each row would be a third of a report's cost.
    totals = ["plays", "seconds", "hourly_plays", "last_start"]
    DailyDelivery.objects.bulk_create(
        changed, update_conflicts=True, unique_fields=["id"], update_fields=totals
    )


@prepared
def _deliveries(face_id: int, day: date) -> QuerySet[DailyDelivery]:
    return DailyDelivery.objects.filter(face=face_id, day=day)


def _set_aside(face: Face, report: PlayReport | UnreadableReport, reason: str, source: str) -> SetAsidePlay:
    fingerprint = sha256(ascii((face.pk, report)).encode()).hexdigest()
    record = SetAsidePlay(face=face, reason=_printable(reason, 400), source=source, fingerprint=fingerprint)
    if isinstance(report, UnreadableReport):
        record.creative_named = _printable(report.text, 200)
        return record
    record.creative_named = _printable(str(report.creative), 200)
    record.flight_named = str(report.flight or "")[:40]
    if 1 < report.start.year < 9999:  # the first and last years overflow on changing zone
        record.start = report.start if report.start.tzinfo else report.start.replace(tzinfo=face.zone)
    if math.isfinite(report.seconds):
        record.seconds = report.seconds
        creative = report.creative if isinstance(report.creative, int) else record.creative_named
        record.report = [creative, report.start.isoformat(), report.seconds, report.flight]
    return record


def _from_json(stored: Any) -> PlayReport:
    creative, start, seconds, flight = stored
    return PlayReport(creative, datetime.fromisoformat(start), seconds, flight)


def _printable(text: str, length: int) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text[:length])


@transaction.atomic
def retract_play(face: Face, creative_id: int, start: datetime) -> None:
    """Take back a play that its player reported, and then turned out not to have finished."""
    lock_face(face.pk)
    start -= timedelta(microseconds=start.microsecond % 1000)
    play = Play.objects.filter(face=face, start=start, creative=creative_id).first()
    if play is None:
        return
    day = start.astimezone(face.zone).date()
    midnight = day_start(day, face.zone)
    total = face.deliveries.get(day=day, creative=creative_id, flight=play.flight_id)
    total.plays -= 1
    total.seconds = round(total.seconds - play.seconds, 3)
    total.hourly_plays[(start - midnight) // timedelta(hours=1)] -= 1
    play.delete()
    if total.plays:
        total.save()
    else:
        total.delete()
    roll_up_sums(face, start, start, {creative_id})

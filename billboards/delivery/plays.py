"""The one way in for plays, whichever player or file they come from."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from hashlib import sha256
from typing import Any

from django.db import connection, transaction
from django.utils import timezone

from billboards.delivery.models import DailyDelivery, Play, SetAsidePlay, day_start
from billboards.delivery.reports import CountedPlay, Judge, PlayReport, UnreadableReport
from billboards.delivery.retention import lock_face, packed_plays
from billboards.inventory.models import Face
from waypost.errors import Refusal

__all__ = ["PlayReport", "Receipt", "UnreadableReport", "record_plays", "try_again"]


@dataclass
class Receipt:
    stored: int = 0
    repeated: int = 0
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
        for day, plays in by_day.items():
            new = _not_yet_stored(face, plays)
            receipt.stored += len(new)
            receipt.repeated += len(plays) - len(new)
            if new:
                _insert(face, new, source)
                _roll_up(face, day, new)
        SetAsidePlay.objects.bulk_create(set_aside, ignore_conflicts=True)
    return receipt


@transaction.atomic
def try_again(records: Iterable[SetAsidePlay]) -> int:
    """Judge set-aside reports anew, as after adding a missing creative. Gives how many now count."""
    batches: dict[tuple[Face, str], list[SetAsidePlay]] = defaultdict(list)
    for record in sorted(records, key=lambda record: record.face_id):
        if record.report:
            batches[record.face, record.source].append(record)
    stored = 0
    for (face, source), batch in batches.items():
        reports = [_from_json(record.report) for record in batch]
        SetAsidePlay.objects.filter(pk__in=[record.pk for record in batch]).delete()
        stored += record_plays(face, reports, source).stored
    return stored


def _not_yet_stored(face: Face, plays: Sequence[CountedPlay]) -> list[CountedPlay]:
    span = min(play.start for play in plays), max(play.start for play in plays)
    known = set(Play.objects.filter(face=face, start__range=span).values_list("start", "creative"))
    known.update(packed_plays(face, *span))
    new = []
    for play in plays:
        if (key := (play.start, play.creative)) not in known:
            known.add(key)
            new.append(play)
    return new


def _insert(face: Face, plays: Sequence[CountedPlay], source: str) -> None:
    # Plain rows: a screen makes thousands of plays a day, and model instances would dominate.
    adapt = connection.ops.adapt_datetimefield_value
    shared = (face.pk, source, adapt(timezone.now()))
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {Play._meta.db_table} (face_id, source, stored_at, start, creative_id, flight_id, "
            "seconds) VALUES (%s, %s, %s, %s, %s, %s, %s)",
            [(*shared, adapt(play.start), play.creative, play.flight, play.seconds) for play in plays],
        )


def _roll_up(face: Face, day: date, plays: Sequence[CountedPlay]) -> None:
    stored = {(row.creative_id, row.flight_id): row for row in face.deliveries.filter(day=day)}
    groups: dict[tuple[int, int | None], list[CountedPlay]] = defaultdict(list)
    for play in plays:
        groups[play.creative, play.flight].append(play)
    midnight = day_start(day, face.zone)
    for (creative, flight), group in groups.items():
        row = stored.get((creative, flight)) or DailyDelivery(
            face=face, day=day, creative_id=creative, flight_id=flight, last_start=midnight
        )
        row.plays += len(group)
        row.seconds = round(row.seconds + sum(play.seconds for play in group), 3)
        row.last_start = max(row.last_start, *(play.start for play in group))
        for play in group:
            row.hourly_plays[int((play.start - midnight).total_seconds() // 3600)] += 1
        row.save()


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

"""What a VAST player says of a lease: that it has shown it, or that it could not."""

from datetime import UTC, datetime, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from billboards.creatives.fit import LENGTH_TOLERANCE_SECONDS
from billboards.delivery.plays import PlayReport, UnreadableReport, record_plays, retract_play
from billboards.delivery.retention import lock_face
from billboards.inventory.models import Face
from billboards.players.callers import Caller, identify_by_hash
from billboards.players.content import Content, read_key
from billboards.players.leases import Lease
from billboards.players.ledger import LEASE_LIFE
from billboards.players.models import LeaseReport
from billboards.players.tokens import unless_revoked
from billboards.players.writing import resume_writes, write_soon
from billboards.playout.models import WonSpot
from waypost.core.tokens import hash_of
from waypost.errors import Refusal

KEPT_FOR = timedelta(hours=1)


def confirm(caller: Caller, signed: str) -> None:
    """Count the play, once however often it is confirmed."""
    lease, now, reasons = Lease.verified(caller, signed), timezone.now(), []
    if lease.number:
        write_soon(lambda: reasons.append(_confirm(caller, lease, now)), _note(caller, lease, now))
    if any(reasons):
        raise Refusal(reasons[0])


def release(caller: Caller, signed: str) -> None:
    """The lease does not count, even if its impression came first."""
    lease = Lease.verified(caller, signed)
    if lease.number:
        write_soon(lambda: _release(caller, lease), _note(caller, lease, None))


def resume() -> None:
    """Store the reports that still waited for the database when a web process stopped."""
    resume_writes(_store_noted)


def _note(caller: Caller, lease: Lease, shown_at: datetime | None) -> dict[str, Any]:
    return {
        "token_hash": hash_of(caller.token),
        "lease": lease,
        "shown_at": shown_at and shown_at.isoformat(),
    }


def _store_noted(token_hash: str, lease: list[Any], shown_at: str | None) -> None:
    if not (caller := identify_by_hash(token_hash)):
        return
    if shown_at:
        _confirm(caller, Lease(*lease), datetime.fromisoformat(shown_at))
    else:
        _release(caller, Lease(*lease))


@transaction.atomic
def _confirm(caller: Caller, lease: Lease, now: datetime) -> str:
    """The reason why it does not count, if it does not."""
    lock_face(caller.revision.face_id)
    face, report = Face.objects.get(pk=caller.revision.face_id), _report(caller, lease)
    if report.pk:
        return "" if report.counts else "This ad failed or was cut short, so it does not count."
    creative_id, content = _named(lease.key)
    length = timedelta(seconds=lease.seconds)

    # Beacons may come late or in a bunch, so their own times prove little. But no ad starts before it is
    # fetched or before the last has ended, and one that is reported sooner has cut the last one short.
    earliest, start, reason = datetime.fromtimestamp(lease.issued_ms / 1000, UTC), now, ""
    last = LeaseReport.objects.filter(face=face, counts=True).order_by("pk").last()
    if now.timestamp() > lease.due + LEASE_LIFE.seconds:
        reason = "The impression came over 15 minutes after the ad was due, so its lease had run out."
    elif last and last.earliest_end and last.shown_at:
        if last.earliest_end <= now:
            earliest = max(earliest, last.earliest_end)
            start = earliest if now - last.shown_at < length / 2 else now
        elif last.player_id == caller.player_id and last.number < lease.number:
            _take_back(face, last, "The player began its next ad before this one could have ended.")
            earliest = now
        else:
            reason = "The screen was showing another ad then."
    play = (
        _uncounted(lease.key, now, reason)
        if reason
        else PlayReport(creative_id, start, lease.seconds, content.flight_id)
    )
    receipt = record_plays(face, unless_revoked(caller, [play]), "vast")
    report.shown_at, report.start, report.counts = now, start, bool(receipt.stored)
    report.earliest_end = earliest + length - timedelta(seconds=LENGTH_TOLERANCE_SECONDS)
    report.save()
    if report.counts and content.won_id:
        WonSpot.objects.filter(pk=content.won_id, shown_at=None).update(shown_at=start)
    return receipt.set_aside.get(0, "")


@transaction.atomic
def _release(caller: Caller, lease: Lease) -> None:
    lock_face(caller.revision.face_id)
    report = _report(caller, lease)
    if report.counts:
        _take_back(report.face, report, "The player reported an error after it had begun.")
    report.has_failed = True
    report.save()


def _report(caller: Caller, lease: Lease) -> LeaseReport:
    names = {"player_id": caller.player_id, "number": lease.number, "issued_ms": lease.issued_ms}
    new = LeaseReport(face_id=caller.revision.face_id, key=lease.key, **names)
    return LeaseReport.objects.filter(**names).first() or new


def _take_back(face: Face, report: LeaseReport, reason: str) -> None:
    assert report.start
    creative_id, content = _named(report.key)
    retract_play(face, creative_id, report.start)
    if content.won_id:
        WonSpot.objects.filter(pk=content.won_id, shown_at=report.start).update(shown_at=None)
    record_plays(face, [_uncounted(report.key, report.start, reason)], "vast")
    report.counts = False
    report.save(update_fields=["counts"])


def _named(key: str) -> tuple[int, Content]:
    content = read_key(key)
    assert content and content.creative_id
    return content.creative_id, content


def _uncounted(key: str, start: datetime, reason: str) -> UnreadableReport:
    return UnreadableReport(f"{key} at {start:%Y-%m-%d %H:%M:%S} UTC", reason)

"""A win is billed when its play has been reported, and only then is its bidder sent the billing notice."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from http import HTTPStatus
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import DateTimeField, Exists, ExpressionWrapper, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from billboards.delivery.models import Play
from billboards.playout.models import WonSpot
from ooh_market.programmatic.calls import NOT_MADE, Call, make_calls
from ooh_market.programmatic.models import Auction, BidCreative, Buyer, BuyerStatement, DailySale, Win
from ooh_market.programmatic.openrtb import fill_macros
from waypost.core.batches import QUERY_VALUES, batched, giving_way
from waypost.core.money import round_money
from waypost.core.sql import take_turn

RECENT = timedelta(hours=2)
KEPT_FOR = timedelta(days=35)  # players may send their logs for about 30 days
TAKEN_BACK_WITHIN = timedelta(minutes=1)  # a VAST player reports at the start, and may then report an error
NOTICES_TRIED_FOR = timedelta(days=2)
NOTICE_SECONDS, A_BUYERS_NOTICES_SECONDS = 5, 45
NOT_TAKEN = HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE
"""OpenRTB suggests trying again after any error, but only after these can a notice not count twice."""


class Played(NamedTuple):
    win: Win
    buyer_id: int
    face_id: int
    day: date


def unplayed(since: timedelta) -> QuerySet[Win]:
    now = timezone.now()
    return Win.objects.filter(played_at=None, start__range=(now - since, now))


def settle(since: timedelta = RECENT) -> int:
    """Bill the wins of that last while whose plays have been reported. Gives how many."""
    # A player that names its win goes first, since it may have shown it at the time of another.
    order = F("spot__shown_at").asc(nulls_last=True), "pk"
    found = _with_plays(unplayed(since)).order_by(*order).values_list("pk", "play_start")
    return sum(_settle(dict(batch)) for batch in giving_way(batched(list(found))))


def _with_plays(wins: QuerySet[Win]) -> Any:
    expected, now = Coalesce("spot__shown_at", "start"), timezone.now()
    spans = wins.annotate(
        earliest=ExpressionWrapper(expected - F("leeway"), DateTimeField()),
        latest=ExpressionWrapper(expected + F("leeway"), DateTimeField()),
        firm_if_by=ExpressionWrapper(now - TAKEN_BACK_WITHIN - F("leeway") - F("leeway"), DateTimeField()),
    )
    plays = Play.objects.filter(
        face=OuterRef("spot__face"),
        start__gte=OuterRef("earliest"),
        start__lt=OuterRef("latest"),
        creative=OuterRef("spot__creative"),
        start__lte=OuterRef("firm_if_by"),
    )
    return spans.annotate(play_start=Subquery(plays.order_by("start").values("start")[:1])).exclude(
        play_start=None
    )


@transaction.atomic
def _settle(starts: dict[int, datetime]) -> int:
    take_turn("settling")
    wins = Win.objects.filter(pk__in=starts, played_at=None).annotate(
        face=F("spot__face"), zone=F("spot__face__timezone"), buyer=F("auction__buyer")
    )
    found = {win.pk: win for win in wins}
    billed, played, now = _billed_plays(found.values()), [], timezone.now()
    for pk, start in starts.items():
        if (win := found.get(pk)) and (win.face, start) not in billed:
            billed.add((win.face, start))
            win.played_at, win.billed_at = start, now
            win.notice = Win.Notice.DUE if win.billing_address else Win.Notice.NONE
            played.append(Played(win, win.buyer, win.face, win.start.astimezone(ZoneInfo(win.zone)).date()))
    _update([each.win for each in played], "played_at", "billed_at", "notice")
    add_sales(played)
    return len(played)


def _billed_plays(wins: Iterable[Any]) -> set[tuple[int, datetime]]:
    """Of the plays near these wins' times, those that a VAST player reported for another win."""
    faces_by_hour: dict[datetime, set[int]] = defaultdict(set)
    for win in wins:
        faces_by_hour[win.start.replace(minute=0, second=0)].add(win.face)
    named, hour = (
        Win.objects.filter(spot__shown_at__isnull=False, played_at__isnull=False),
        timedelta(hours=1),
    )
    billed: set[Any] = set()
    for start, faces in faces_by_hour.items():
        near = named.filter(spot__face__in=faces, spot__start__range=(start - hour, start + 2 * hour))
        billed.update(near.values_list("spot__face", "played_at"))
    return billed


def _update(records: Sequence[Any], *fields: str) -> None:
    """As an upsert, which is many times faster than `bulk_update`."""
    if records:
        model = type(records[0])
        model.objects.bulk_create(
            records, update_conflicts=True, unique_fields=[model._meta.pk.name], update_fields=fields
        )


def add_sales(played: Sequence[Played]) -> None:
    by_month: dict[tuple[int, date], list[Played]] = defaultdict(list)
    for each in played:
        by_month[each.buyer_id, each.day.replace(day=1)].append(each)
    for (buyer_id, month), group in sorted(by_month.items()):
        statement, _ = BuyerStatement.objects.select_for_update().get_or_create(
            buyer_id=buyer_id, month=month
        )
        stored = statement.sales.filter(
            day__in={each.day for each in group}, face__in={each.face_id for each in group}
        )
        sales = {(sale.day, sale.face_id, sale.deal): sale for sale in stored}
        for win, _, face_id, day in group:
            if (key := (day, face_id, win.deal)) not in sales:
                sales[key] = DailySale(statement=statement, day=day, face_id=face_id, deal=win.deal)
            for total in (sales[key], statement):
                total.add(1, win.impressions, win.price)
        _update(list(sales.values()), "plays", "impressions", "earned")
        statement.amount, statement.is_accrued = round_money(statement.earned), False
        statement.save()


def notices_due() -> QuerySet[Win]:
    return Win.objects.filter(notice=Win.Notice.DUE)


def send_notices() -> None:
    """Each is marked before it is sent, and is tried again only if it cannot have been counted."""
    for buyer in Buyer.objects.filter(pk__in=notices_due().values("auction__buyer")):
        deadline, last = time.monotonic() + A_BUYERS_NOTICES_SECONDS, 0
        while time.monotonic() < deadline and (wins := _claim(buyer, after=last)):
            hosts, last = buyer.hosts, wins[-1].pk
            calls = [Call(buyer.pk, hosts, _billing_address(win), NOTICE_SECONDS) for win in wins]
            by_notice, stale = defaultdict(list), timezone.now() - NOTICES_TRIED_FOR
            for win, answer in zip(wins, make_calls(calls, deadline), strict=True):
                if HTTPStatus.OK <= answer.status < HTTPStatus.MULTIPLE_CHOICES:
                    by_notice[Win.Notice.SENT].append(win.pk)
                elif not answer.was_sent or answer.status in NOT_TAKEN:
                    is_stale = (win.billed_at or win.start) < stale and answer is not NOT_MADE
                    by_notice[Win.Notice.UNDELIVERED if is_stale else Win.Notice.DUE].append(win.pk)
            for notice, ids in by_notice.items():
                # The address is most of the row, and may hold the bidder's tokens.
                spent = {"billing_address": ""} if notice == Win.Notice.SENT else {}
                Win.objects.filter(pk__in=ids).update(notice=notice, **spent)
            if len(by_notice[Win.Notice.DUE]) == len(wins):
                break


@transaction.atomic
def _claim(buyer: Buyer, after: int) -> list[Win]:
    take_turn("notices")
    wins = list(notices_due().filter(auction__buyer=buyer, pk__gt=after).order_by("pk")[:QUERY_VALUES])
    Win.objects.filter(pk__in=[win.pk for win in wins]).update(notice=Win.Notice.UNCONFIRMED)
    return wins


def _billing_address(win: Win) -> str:
    assert win.played_at
    return fill_macros(win.billing_address, {"IMP_TS": str(round(win.played_at.timestamp() * 1000))})


def forget_old() -> None:
    """Statements keep what was sold, by the day and the screen."""
    cutoff = timezone.now() - KEPT_FOR
    spots = WonSpot.objects.filter(start__lt=cutoff).exclude(pk__in=notices_due().values("spot"))
    old = spots.values_list("pk", flat=True)
    for batch in giving_way(iter(lambda: list(old[:QUERY_VALUES]), [])):
        WonSpot.objects.filter(pk__in=batch).delete()
    Auction.objects.filter(~Exists(Win.objects.filter(auction=OuterRef("pk"))), start__lt=cutoff).delete()
    BidCreative.objects.filter(creative=None, seen_at__lt=cutoff).delete()

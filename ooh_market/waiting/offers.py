"""Joining the queue for a face, and holding it for the first in line once it is free."""

from contextlib import suppress
from datetime import date
from functools import partial

from django.db import transaction
from django.utils import timezone

from billboards.inventory.models import Face
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts import approvals, holds, plans
from ooh_market.contracts.history import record
from ooh_market.contracts.models import ContractLine
from ooh_market.orders import signing
from ooh_market.pricing.rules import broken_rule, check_dates, next_start
from ooh_market.sites.restrictions import check_bans
from ooh_market.waiting.models import Wait, WaitQuerySet
from waypost.accounts.models import User
from waypost.errors import Conflict, Refusal

MOST_WAITS = 200


def waits_of(advertiser: Advertiser, face: Face) -> WaitQuerySet:
    return Wait.objects.open().filter(advertiser=advertiser, agency=advertiser.bought_through, face=face)


def check_wait(advertiser: Advertiser, face: Face, start: date, end: date) -> None:
    check_dates(face, start, end)
    if rule := broken_rule(face, start, end):
        raise Refusal(f"{face}: {rule}")
    wanted = [ContractLine(face=face, start=start, end=end)]
    check_bans(advertiser.industry, wanted)
    if not plans.lines_gone(wanted):
        raise Conflict(f"{face} is free for those dates, so it can be booked now.")
    if plans.lines_secured(advertiser, start, end).filter(face=face).exists():
        raise Conflict(f"{advertiser} has {face} on some of those days already.")
    waiting = advertiser.waits.open()
    if waiting.filter(face=face, start__lte=end, end__gte=start).exists():
        raise Conflict(f"{advertiser} is waiting for {face} on some of those days already.")
    if waiting.count() >= MOST_WAITS:
        raise Refusal(f"An advertiser can wait for {MOST_WAITS} faces at a time.")


@transaction.atomic
def wait_for(
    advertiser: Advertiser,
    face: Face,
    start: date,
    end: date,
    agency: Advertiser | None = None,
    *,
    by: User | None,
) -> Wait:
    plans.lock_advertiser(advertiser)
    check_wait(advertiser, face, start, end)
    agency = agency or advertiser.bought_through
    return Wait.objects.create(advertiser=advertiser, agency=agency, face=face, start=start, end=end, by=by)


def ready() -> list[tuple[Wait, date]]:
    """Those whose face is free, oldest first, each with its first day: the one asked for, or the soonest."""
    waits = Wait.objects.open().exclude(advertiser__status=Advertiser.Status.DECLINED)
    wanted = {
        wait: ContractLine(face=wait.face, start=start, end=wait.end)
        for wait in waits.select_related("face", "advertiser", "agency", "by")
        if (start := next_start(wait.face, wait.start)) <= wait.end
        and not broken_rule(wait.face, start, wait.end)
        # An agency's own wait lapses when the client leaves it.
        and (wait.agency_id in (None, wait.advertiser.agency_id) or (wait.by and wait.by.is_staff))
    }
    taken = set(map(id, plans.lines_gone(list(wanted.values()))))
    return [(wait, line.start) for wait, line in wanted.items() if id(line) not in taken]


def offer_freed_faces() -> None:
    for wait, start in ready():
        with suppress(Refusal):  # someone ahead has it now, or this advertiser can hold nothing just now
            _offer(wait, start)


@transaction.atomic
def _offer(wait: Wait, start: date) -> None:
    plans.lock_advertiser(wait.advertiser)
    if not Wait.objects.open().filter(pk=wait.pk).update(offered_at=timezone.now()):
        return
    if plans.lines_secured(wait.advertiser, start, wait.end).filter(face=wait.face).exists():
        return  # it has come by the face in another way
    plan = plans.start_plan(wait.advertiser, wait.face.title, wait.agency)
    plans.add_faces(plan, [wait.face], start, wait.end)
    staff = wait.by if wait.by and wait.by.is_staff else None
    holds.hold(plan, by=staff)
    record(plan, "A face that you waited for is free", plan.assurance, by=None)
    if staff:
        approvals.take_or_ask(partial(signing.send, plan, by=staff))
    Wait.objects.filter(pk=wait.pk).update(offer=plan)

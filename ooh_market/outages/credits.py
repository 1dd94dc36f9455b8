"""A credit is a part of what the outage's days earned. Plays that were missed earned nothing to give back."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal

from django.db import transaction
from django.db.models import Q

from billboards.crews.models import Outage, today
from ooh_market.billing.accruals import earned_by_day
from ooh_market.billing.corrections import credit_face, creditable
from ooh_market.billing.drafts import billable_lines
from ooh_market.billing.models import InvoiceLine
from ooh_market.contracts.history import lock, record
from ooh_market.fulfilment.tallies import Tally, tally
from ooh_market.outages.models import OutageCredit
from waypost.accounts.models import User
from waypost.core.money import format_money, round_money
from waypost.core.sql import take_turn
from waypost.errors import Conflict, Refusal

Status = OutageCredit.Status
LOOK_BACK = timedelta(days=366)


def draft_credits() -> None:
    recent = Q(last=None) | Q(last__gte=today() - LOOK_BACK) | Q(credits__status=Status.DRAFT)
    for face_id in set(Outage.objects.filter(recent).values_list("face", flat=True)):
        _draft_for(face_id)


@transaction.atomic
def _draft_for(face_id: int) -> None:
    """Each draft is all that an outage owes a line, less what was given. Waiving one ends the matter."""
    take_turn("outage credits")
    outages = list(Outage.objects.filter(face=face_id).order_by("pk"))
    lines = billable_lines(today()).filter(face=face_id).exclude(end__lt=min(each.first for each in outages))
    owed = {key: amount for each in tally(list(lines), today()) for key, amount in _owed(each, outages)}
    drafts = {}
    for credit in OutageCredit.objects.filter(outage__in=outages):
        key = credit.outage_id, credit.line_id
        if credit.status == Status.DRAFT:
            drafts[key] = credit
        elif key in owed:
            owed[key] -= credit.amount if credit.status == Status.GIVEN else Decimal("Infinity")
    for key in owed.keys() | drafts.keys():
        draft = drafts.get(key) or OutageCredit(outage_id=key[0], line_id=key[1])
        if owed.get(key, 0) <= 0:
            OutageCredit.objects.filter(pk=draft.pk).delete()
        elif owed[key] != draft.amount:
            draft.amount = owed[key]
            draft.save()


def _owed(tallied: Tally, outages: list[Outage]) -> Iterator[tuple[tuple[int, int], Decimal]]:
    """Outages that overlap never give back more than a day's price between them."""
    earned = earned_by_day(tallied) if tallied.delivered else {}
    credited: Counter[date] = Counter()
    for outage in outages:
        gross = Decimal(0)
        for day, amount in earned.items():
            if outage.first <= day <= (outage.last or day):
                percent = min(outage.percent, 100 - credited[day])
                credited[day] += percent
                gross += amount * percent / 100
        gross = round_money(gross)
        yield (outage.pk, tallied.line.pk), gross - tallied.line.contract.commission_on(gross)


@transaction.atomic
def give(credit: OutageCredit, *, by: User | None, amount_seen: Decimal | None = None) -> None:
    """As a credit note on the line's latest invoice that has that much left."""
    line, outage = credit.line, credit.outage
    lock(line.contract)
    _draft_for(outage.face_id)
    _reread(credit)
    if amount_seen is not None and amount_seen != credit.amount:
        raise Conflict("The amount has changed since this page was opened. Check it again.")
    billed = InvoiceLine.objects.filter(contract_line=line, invoice__corrects=None, amount__gt=0)
    billed = billed.exclude(kind=InvoiceLine.Kind.PRODUCTION).select_related("invoice").order_by("-pk")
    if not (row := next((each for each in billed if creditable(each.invoice) >= credit.amount), None)):
        raise Refusal(
            f"No invoice for {line} has that much to credit yet. Give it after the next billing run."
        )
    reason = f"{line.face}\n{outage.what}, {outage.first} to {outage.last or today()}"
    credit.status, credit.credit_note = Status.GIVEN, credit_face(row, credit.amount, reason)
    credit.save()
    detail = f"{outage}. {credit.credit_note} gives back {format_money(credit.amount)} before tax."
    record(line.contract, "Credited for an outage", detail, by=by)


@transaction.atomic
def waive(credit: OutageCredit) -> None:
    take_turn("outage credits")
    _reread(credit)
    credit.status = Status.WAIVED
    credit.save()


def _reread(credit: OutageCredit) -> None:
    if not OutageCredit.objects.filter(pk=credit.pk, status=Status.DRAFT).exists():
        raise Conflict("That credit is settled already, or no longer owed.")
    credit.refresh_from_db()

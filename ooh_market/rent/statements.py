"""The rent run: all that has fallen due by a month's end, less all that was stated before.

So revenue that is corrected months late reaches the next statement, and only that one.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import ExpressionWrapper, F, Max, Min, Q, QuerySet, Sum

from billboards.occupancy.windows import DAY
from ooh_market.contracts.models import ContractLine
from ooh_market.rent.accruals import accrue_rent
from ooh_market.rent.models import RentLine, RentMonth, RentStatement
from ooh_market.sites.models import Lease, today
from waypost.core.batches import batched
from waypost.core.models import Installation
from waypost.core.sql import take_turn
from waypost.errors import Conflict, Refusal
from waypost.ledger.accruing import post_accrued
from waypost.ledger.faces import NOTHING, month_end
from waypost.ledger.models import Account, AmountField, Books
from waypost.ledger.posting import Accrued, Transfer, restate_all

FIGURES = ("revenue", "fixed", "share", "true_up", "paid_elsewhere")


def last_month_end() -> date:
    return today().replace(day=1) - DAY


def lines_due(through: date) -> dict[int, list[RentLine]]:
    """Unsaved, by landlord id. One who has been paid too much is left out until later rent has used it up."""
    years = RentMonth.objects.filter(last__lte=through).exclude(year_last__lte=F("lease__paid_through"))
    sums = years.values_list("lease", "lease__landlord", "year_first").annotate(
        Min("first"),
        Max("last"),
        Sum("revenue"),
        Sum("fixed"),
        Sum("share"),
        trued_up=Sum("true_up", filter=Q(year_last__lte=through)),
        paid=Sum(
            ExpressionWrapper(F("fixed") + F("share"), AmountField()),
            filter=Q(last__lte=F("lease__paid_through")),
        ),
    )
    arisen = {tuple(row[:3]): row[3:] for row in sums}
    earlier = RentLine.objects.order_by().values_list("lease", "lease__landlord", "year_first")
    stated = {tuple(row[:3]): row[3:] for row in earlier.annotate(Min("first"), Max("last"), Sum("amount"))}
    due = defaultdict(list)
    for key in sorted(arisen.keys() | stated.keys()):
        lease_id, landlord_id, year_first = key
        first, last, *amounts = arisen.get(key) or (*stated[key][:2], *[None] * len(FIGURES))
        figures = {name: amount or NOTHING for name, amount in zip(FIGURES, amounts, strict=True)}
        before = stated[key][2] if key in stated else NOTHING
        amount = figures["fixed"] + figures["share"] + figures["true_up"] - figures["paid_elsewhere"] - before
        if amount:
            days = {"first": first, "last": last, "year_first": year_first}
            due[landlord_id].append(
                RentLine(lease_id=lease_id, stated_before=before, amount=amount, **days, **figures)
            )
    return {landlord_id: lines for landlord_id, lines in due.items() if total_of(lines) > 0}


def total_of(lines: Sequence[RentLine]) -> Decimal:
    return sum((line.amount for line in lines), NOTHING)


def stated_through() -> date | None:
    return RentStatement.objects.aggregate(last=Max("through"))["last"]


def run_rent(through: date, *, paid_on: date | None = None) -> list[RentStatement]:
    """Make each landlord's statement and, given a day, record it as paid. A second run makes none."""
    if through != month_end(through) or through > today():
        raise Refusal(
            f"Rent is stated through the last day of a month that has come, such as {last_month_end()}."
        )
    if _is_revenue_posted(through):
        accrue_rent()
    else:
        post_accrued()
    with transaction.atomic():
        take_turn("rent")
        if through < (stated_through() or through):
            raise Conflict(f"Rent is stated through {stated_through()} already.")
        due, issued_on = lines_due(through), today()
        statements = RentStatement.objects.bulk_create(
            RentStatement(landlord_id=pk, through=through, issued_on=issued_on, total=total_of(lines))
            for pk, lines in due.items()
        )
        leases = Lease.objects.in_bulk({line.lease_id for lines in due.values() for line in lines})
        for statement in statements:
            for line in due[statement.landlord_id]:
                line.statement, line.terms = statement, leases[line.lease_id].terms
        RentLine.objects.bulk_create(line for lines in due.values() for line in lines)
        if paid_on and statements:
            record_payments(RentStatement.objects.filter(pk__gte=statements[0].pk), paid_on)
    return statements


def _is_revenue_posted(through: date) -> bool:
    """Not if no worker has run since, or if contracts that a landlord has a share in came in after it did."""
    accrued_at = Books.objects.values_list("accrued_at", flat=True).first()
    if not accrued_at or accrued_at.astimezone(Installation.current().zone).date() <= through:
        return False
    new = ContractLine.objects.filter(contract__created_at__gte=accrued_at, start__lte=through)
    return not new.filter(face__leases__share__gt=0).exists()


@transaction.atomic
def record_payments(statements: QuerySet[RentStatement], day: date, reference: str = "") -> int:
    """Of those that are unpaid. Gives how many there were."""
    take_turn("rent")
    unpaid = list(statements.filter(paid_on=None).select_related("landlord"))
    if day > today():
        raise Refusal(f"{day} is still to come. Record a payment once it is made.")
    if early := next((each for each in unpaid if day < each.through.replace(day=1)), None):
        raise Refusal(f"{early} is through {early.through}, so it cannot have been paid on {day}.")
    for some in batched(unpaid):
        RentStatement.objects.filter(pk__in=[each.pk for each in some]).update(
            paid_on=day, reference=reference
        )
        restate_all(
            [_payment(each, {day: [Transfer(Account.PAYABLE, Account.CASH, each.total)]}) for each in some]
        )
    return len(unpaid)


def record_payment(statement: RentStatement, day: date, reference: str = "") -> None:
    if not record_payments(RentStatement.objects.filter(pk=statement.pk), day, reference):
        raise Conflict(f"{statement} is paid already.")


@transaction.atomic
def take_back_payment(statement: RentStatement) -> None:
    """For one that was recorded by mistake, or that the bank returned."""
    take_turn("rent")
    statement.paid_on, statement.reference = None, ""
    statement.save()
    restate_all([_payment(statement, {})])


def _payment(statement: RentStatement, by_day: Any) -> Accrued:
    return Accrued(statement, str(statement), by_day, statement.landlord)

"""Reading the ledger. Debits are positive, so revenue and what the operator owes are negative."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import Any

from django.db.models import Model, OuterRef, Subquery, Sum

from waypost.ledger.models import Account, AmountField, DayTotal, Leg, type_of


def balance(account: Account, *, party: Model | None = None, through: date | None = None) -> Decimal:
    if party is None:
        return trial_balance(through).get(account, Decimal(0))
    return Leg.objects.of_party(party).filter(account=account, day__lte=through or date.max).total()


def trial_balance(through: date | None = None, *, since: date | None = None) -> dict[Account, Decimal]:
    """Each account that has a balance, or with `since` what moved in those days. They add up to nothing."""
    days = DayTotal.objects.filter(day__range=(since or date.min, through or date.max))
    sums = dict(days.values_list("account").annotate(Sum("amount")))
    return {account: sums[account] for account in Account if sums.get(account)}


def by_month(
    accounts: Iterable[Account], since: date, *, source: type[Model] | None = None
) -> dict[date, Decimal]:
    """What moved in those accounts together, by each month's first day, perhaps for one type of document."""
    days = DayTotal.objects.filter(account__in=list(accounts), day__gte=since)
    if source:
        days = days.filter(source_type=type_of(source))
    months: dict[date, Decimal] = defaultdict(Decimal)
    for day, amount in days.values_list("day", "amount"):
        months[day.replace(day=1)] += amount
    return months


def item_balances(model: type[Model]) -> Any:
    """Rows of `item_id` and `balance`: what is open on each such document. It can be filtered further."""
    return Leg.objects.filter(item_type=type_of(model)).values("item_id").annotate(balance=Sum("amount"))


def item_balance(model: type[Model], **only: Any) -> Subquery:
    """To annotate that model's rows with what is open on each, or null. `only` filters the legs."""
    own = item_balances(model).filter(item_id=OuterRef("pk"), **only)
    return Subquery(own.values("balance"), output_field=AmountField())


def source_balances(model: type[Model], ids: Iterable[int]) -> dict[int, dict[tuple[str, Any], Decimal]]:
    """What was entered for each of those sources, by account and face id. Zeros are left out."""
    legs = Leg.objects.filter(entry__source_type=type_of(model), entry__source_id__in=list(ids))
    found: dict[int, dict[tuple[str, Any], Decimal]] = defaultdict(dict)
    for pk, account, face_id, amount in legs.values_list("entry__source_id", "account", "face").annotate(
        Sum("amount")
    ):
        if amount:
            found[pk][account, face_id] = amount
    return found

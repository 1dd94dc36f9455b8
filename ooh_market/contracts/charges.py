"""What a contract charges for besides its faces: installation, other work, and cancellation fees."""

from collections.abc import Iterable
from datetime import date, timedelta
from decimal import Decimal

from django.db.models import Min
from django.utils.formats import date_format

from billboards.delivery.freezing import delivered_impressions
from billboards.inventory.models import Face
from ooh_market.contracts.amendments import numbered
from ooh_market.contracts.history import lock
from ooh_market.contracts.models import Charge, Contract, ContractLine
from ooh_market.contracts.negotiation import OPEN, SOLD, repricing
from ooh_market.contracts.prices import price_of_impressions
from waypost.accounts.models import User
from waypost.core.models import Installation
from waypost.core.money import check_whole, format_money, round_money
from waypost.errors import Conflict, Refusal

MOST_CHARGES = 1000


@numbered
def add_charge(
    contract: Contract,
    kind: str,
    amount: Decimal,
    *,
    description: str = "",
    tax_percent: Decimal | None = None,
    day: date | None = None,
    face: Face | None = None,
    by: User | None,
) -> Charge:
    """By default it has the contract's tax rate, and falls on its first day or, if that is past, today."""
    lock(contract, *OPEN, *SOLD)
    check_whole(amount)
    if amount <= 0:
        raise Refusal("A charge is more than zero. To give something back, credit an invoice.")
    lines = contract.lines.filter(face=face) if face else contract.lines.all()
    first = lines.aggregate(first=Min("start"))["first"]
    if face and not first:
        raise Refusal(f"{face.code} is not in {contract.reference}.")
    if contract.charges.count() >= MOST_CHARGES:
        raise Refusal(f"A contract has at most {MOST_CHARGES:,} charges.")
    charge = Charge(
        contract=contract,
        kind=kind,
        description=description or Charge.Kind(kind).label + (f" for {face}" if face else ""),
        amount=amount,
        tax_percent=contract.tax_percent if tax_percent is None else tax_percent,
        day=day or max(first or date.min, Installation.current().today()),
        face=face,
    )
    with repricing(contract, f"{charge} is added.", by):
        charge.save()
    return charge


@numbered
def withdraw_charge(charge: Charge, *, by: User | None) -> None:
    """If it was invoiced, a credit is owed for it."""
    contract = charge.contract
    lock(contract, *OPEN, *SOLD)
    if not Charge.objects.filter(pk=charge.pk, is_withdrawn=False).exists():
        raise Conflict("That charge is withdrawn already.")
    with repricing(contract, f"{charge} is withdrawn.", by):
        charge.is_withdrawn = True
        charge.save()


def charge_for_short_notice(contract: Contract, lines: Iterable[ContractLine], first: date) -> str:
    """For those lines' days from `first` on, before they are cut. Gives what to tell the client."""
    today = Installation.current().today()
    last, lost = today + timedelta(days=contract.notice_days - 1), Decimal(0)
    if first == date.min:  # a campaign that only loses days or screens keeps its goal
        lost += _undelivered(list(contract.lines.exclude(cpm=None).select_related("face")), today, last)
    for line in lines:
        if not line.is_guaranteed and (given_up := max(first, line.face.today())) <= last:
            lost += line.basis.agreed(given_up, last) or 0
    fee = round_money(contract.less_commission(lost) * contract.cancellation_percent / 100)
    if not (contract.notice_days and fee):
        return ""
    percent = Decimal(contract.cancellation_percent).normalize()
    description = (
        f"Cancellation fee: {percent:f}% of the days up to {date_format(last)}, "
        f"which are within the {contract.notice_days} days of notice"
    )
    fields = {"description": description, "amount": fee, "tax_percent": contract.tax_percent, "day": today}
    contract.charges.create(kind=Charge.Kind.CANCELLATION, **fields)
    return f" The fee for short notice is {format_money(fee)}."


def _undelivered(lines: list[ContractLine], today: date, last: date) -> Decimal:
    """The price of what a campaign still lacks, as far as its remaining days are up to `last`."""
    left = sum((line.basis.agreed(today, date.max) or 0 for line in lines), Decimal(0))
    if not left:
        return Decimal(0)
    seen = delivered_impressions({line.flight_id: line.face for line in lines if line.flight_id})
    missing = sum(line.impressions or 0 for line in lines) - sum(
        each.total for each in seen if each.day < today
    )
    within = sum((line.basis.agreed(today, last) or 0 for line in lines), Decimal(0))
    return price_of_impressions(max(missing, 0), lines[0].cpm or Decimal(0)) * within / left


def withdraw_for_faces_gone(contract: Contract, faces: Iterable[Face]) -> None:
    """Work that is still to be done on a face is not owed once that face has left the contract."""
    gone = {face.pk for face in faces} - set(contract.lines.values_list("face", flat=True))
    withdraw_charges_to_come(contract, face__in=gone)


def withdraw_charges_to_come(contract: Contract, **only: object) -> None:
    for charge in contract.charges.filter(day__gt=Installation.current().today(), is_withdrawn=False, **only):
        charge.is_withdrawn = True
        charge.save()

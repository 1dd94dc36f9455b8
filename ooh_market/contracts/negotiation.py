"""Prices and terms that staff agree with a client, and what the client asks of staff."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from decimal import Decimal

from django.db import transaction
from django.utils import timezone

from ooh_market.contracts import prices
from ooh_market.contracts.amendments import numbered
from ooh_market.contracts.bases import PricedBy
from ooh_market.contracts.floors import floored
from ooh_market.contracts.history import lines_of, lock, record
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.plans import current_lines
from ooh_market.contracts.totals import total_up
from waypost.accounts.models import User
from waypost.core.money import round_money
from waypost.errors import Refusal

OPEN = (Contract.Status.DRAFT, Contract.Status.HOLD, Contract.Status.EXPIRED)
LONGEST_REQUEST = 5000
"""Of all that is unanswered. The history keeps every word."""
SOLD = (Contract.Status.BOOKED, Contract.Status.CANCELLED)


@floored("An agreed price")
@numbered
def agree_price(
    line: ContractLine, price: Decimal, production_charge: Decimal | None = None, *, by: User | None
) -> None:
    """Set a line's price, or correct a booked one. What was billed above it becomes a credit that is owed."""
    contract = line.contract
    lock(contract, *OPEN, *SOLD)
    line.refresh_from_db()
    line.contract = contract
    if line.priced_by == PricedBy.VOID:
        raise Refusal(f"{line} never ran, so it has no price.")
    if production_charge is None:
        production_charge = line.production_charge
    if min(price, production_charge) < 0:
        raise Refusal("A price cannot be negative.")
    prices.set_price(line, price)
    prices.freeze_agreed([line])
    line.production_charge = round_money(production_charge)
    _save_prices(contract, [line], f"{line.face.code} has an agreed price.", by)


@floored("A discount")
def agree_discount(contract: Contract, percent: Decimal, *, by: User | None) -> None:
    """In place of any earlier one, and off the frozen prices. Lines with an agreed price keep it."""
    lock(contract, *OPEN)
    if contract.is_campaign:
        raise Refusal("A campaign has one CPM. For a lower price, make a new offer at an agreed CPM.")
    if not 0 <= percent <= 100:
        raise Refusal("A discount is between 0 and 100%.")
    contract.discount_percent = percent
    lines = current_lines(contract)
    for line in lines:
        prices.set_discount(line, percent)
    _save_prices(contract, lines, f"The negotiated discount is {percent}%.", by)


@transaction.atomic
def set_terms(contract: Contract, name: str, make_good_percent: int, billed_through: date | None) -> None:
    lock(contract)
    contract.name, contract.make_good_percent = name, make_good_percent
    contract.billed_through = billed_through
    contract.save()


@numbered
def set_billing(
    contract: Contract, billing: str, cycle: str, production_tax_percent: Decimal | None, *, by: User | None
) -> None:
    """For what is still to be invoiced."""
    lock(contract, *OPEN, *SOLD)
    before = contract.billing_terms()
    contract.billing, contract.cycle, contract.production_tax_percent = billing, cycle, production_tax_percent
    contract.save()
    if contract.billing_terms() != before and not contract.is_draft:
        record(contract, "Billing changed", contract.terms_in_words[0], by=by)


@transaction.atomic
def ask_for_change(contract: Contract, message: str, *, by: User | None) -> None:
    """Extending, ending and cancelling a contract are for the operator to agree to."""
    lock(contract, Contract.Status.BOOKED)
    contract.change_request = f"{contract.change_request}\n{message}".strip()[-LONGEST_REQUEST:]
    contract.save(update_fields=["change_request"])
    record(contract, "Change asked for", message, by=by)


@transaction.atomic
def answer_request(contract: Contract, answer: str, *, by: User | None) -> None:
    """For a request that is declined, or met in another way than by extending, ending or cancelling."""
    lock(contract, Contract.Status.BOOKED)
    contract.change_request = ""
    contract.save(update_fields=["change_request"])
    record(contract, "Request answered", answer, by=by)


def _save_prices(contract: Contract, lines: list[ContractLine], detail: str, by: User | None) -> None:
    with repricing(contract, detail, by):
        for line in lines:
            line.save()


@contextmanager
def repricing(contract: Contract, detail: str, by: User | None) -> Iterator[None]:
    """Around whatever moves a locked contract's total. It saves the contract and tells the client."""
    before = total_up(lines_of(contract), contract.tax_percent)
    yield
    after = total_up(lines_of(contract), contract.tax_percent)
    if contract.status in OPEN:
        detail += _ask_again_if_dearer(contract, before.quoted, after.quoted)
    contract.save()
    if not contract.is_draft:
        record(contract, "Price changed", detail, by=by)


def _ask_again_if_dearer(contract: Contract, before: Decimal, after: Decimal) -> str:
    """A request stands for as long as the price is no more than the advertiser asked for."""
    requested = before if contract.requested_at else contract.price_requested
    if requested is None:
        return ""
    if after <= requested:
        contract.requested_at, contract.price_requested = contract.requested_at or timezone.now(), None
        return ""
    contract.requested_at, contract.price_requested = None, requested
    return " If the new total suits you, request the booking again."

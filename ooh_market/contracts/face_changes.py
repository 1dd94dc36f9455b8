"""Adding, swapping and dropping the faces of a booked contract."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from django.utils.formats import date_format

from billboards.inventory.models import Face
from billboards.occupancy.windows import DAY
from ooh_market.contracts import charges, plans, prices
from ooh_market.contracts.amendments import numbered
from ooh_market.contracts.bases import PricedBy
from ooh_market.contracts.changes import cut_short
from ooh_market.contracts.credit_limits import within_credit
from ooh_market.contracts.flights import share_artwork
from ooh_market.contracts.floors import floored
from ooh_market.contracts.history import lines_of, lock, record
from ooh_market.contracts.holds import claim
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.sites.restrictions import check_bans
from waypost.accounts.models import User
from waypost.errors import Conflict, Refusal


@floored("Adding faces")
@numbered
def add(
    contract: Contract,
    faces: Sequence[Face],
    first: date,
    last: date | None,
    *,
    by: User | None,
    slots: int = 1,
    price: Decimal | None = None,
    waive_rules: bool = False,
) -> list[ContractLine]:
    """At that price each or, without one, at today's rates less the contract's discounts."""
    lock(contract, Contract.Status.BOOKED)
    if contract.is_campaign:
        raise Refusal("A campaign is sold by its impressions. Start another contract for faces sold by time.")
    if not faces:
        raise Refusal("Name a face to add.")
    if price is not None and price < 0:
        raise Refusal("A price cannot be negative.")
    lines = [ContractLine(contract=contract, face=face, start=first, end=last, slots=slots) for face in faces]
    _quote(contract, lines, waive_rules=waive_rules)
    if price is not None:
        for line in lines:
            prices.set_price(line, price)
    with within_credit(contract):
        _book(contract, lines)
    record(
        contract,
        "Faces added",
        f"{', '.join(face.code for face in faces)}, from {date_format(first)}.",
        by=by,
    )
    return lines


@floored("Swapping a face")
@numbered
def swap(
    contract: Contract,
    line: ContractLine,
    face: Face,
    first: date | None = None,
    *,
    by: User | None,
    at_its_own_rate: bool = False,
    waive_rules: bool = False,
) -> ContractLine:
    """Move a line's days, from that one on, to another face. They keep their price, and bear no fee."""
    lock(contract, Contract.Status.BOOKED)
    old = _still_to_run(contract, line)
    first = max(first or old.face.today(), old.start)
    if old.end and first > old.end:
        raise Refusal(f"{old.face.code} ends on {date_format(old.end)}, before that day.")
    if face == old.face:
        raise Refusal("Choose another face to swap it for.")
    if old.priced_by not in (PricedBy.TERM, PricedBy.PERIOD):
        raise Refusal(f"{old.face.code} is sold by impressions, so it has no days to swap.")
    new = ContractLine(
        contract=contract, face=face, start=first, end=old.end, slots=min(old.slots, face.slots)
    )
    new.windows, new.is_flexible = old.windows, old.is_flexible and face.is_digital
    new.is_given_up = old.is_given_up  # its later days may have gone to yet another face
    _quote(contract, [new], waive_rules=waive_rules)
    if not at_its_own_rate:
        prices.carry_over(old, new)
    old.is_given_up = True
    with within_credit(contract):
        _book(contract, [new])
        cut_short(contract, [old], first - DAY, waive_fee=True)
    record(
        contract, "Face swapped", f"{face.code} replaces {old.face.code} from {date_format(first)}.", by=by
    )
    return new


@numbered
def drop(contract: Contract, line: ContractLine, *, by: User | None, waive_fee: bool = False) -> None:
    """Stop one line at once. Its days up to yesterday stay owed."""
    lock(contract, Contract.Status.BOOKED)
    old = _still_to_run(contract, line)
    old.is_given_up = True
    fee = cut_short(contract, [old], old.face.today() - DAY, waive_fee=waive_fee)
    charges.withdraw_for_faces_gone(contract, [old.face])
    record(contract, "Face dropped", f"{old.face.code} runs no more.{fee}", by=by)


def _still_to_run(contract: Contract, line: ContractLine) -> ContractLine:
    """The line as it is stored now."""
    if not (stored := next((each for each in lines_of(contract) if each == line), None)):
        raise Conflict(f"That line is no longer part of {contract.reference}.")
    if stored.end and stored.end < stored.face.today():
        raise Refusal(f"{stored.face.code} has finished.")
    return stored


def _quote(contract: Contract, lines: list[ContractLine], *, waive_rules: bool) -> None:
    if contract.lines.count() + len(lines) > plans.MAX_LINES:
        raise Refusal(f"A contract has at most {plans.MAX_LINES:,} lines. Start another for the rest.")
    for line in lines:
        plans.check_shape(line)
        if line.start < line.face.today():
            raise Refusal("The first day has passed. An amendment begins today or later.")
        if contract.billed_through and line.start <= contract.billed_through:
            raise Refusal(
                f"It was billed elsewhere through {date_format(contract.billed_through)}. Start later."
            )
    check_bans(contract.advertiser.industry, lines)
    if not waive_rules:
        plans.check_rules(contract, lines)
    prices.estimate(contract, lines)


def _book(contract: Contract, lines: list[ContractLine]) -> None:
    if unpriced := [line.face.code for line in lines if line.price is None]:
        raise Refusal(f"{', '.join(unpriced)} has no rate. Give it a price.")
    contract.change_request = ""
    claim(contract, lines)
    share_artwork(contract, lines)

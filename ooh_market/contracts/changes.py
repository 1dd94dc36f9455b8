"""Changing what was booked. A line's dates and price always say what it really runs, and what that costs."""

from datetime import date
from decimal import Decimal

from django.db.models import ProtectedError
from django.utils.formats import date_format

from billboards.occupancy.booking import occupy
from billboards.occupancy.models import Reservation
from billboards.occupancy.windows import DAY
from ooh_market.contracts import charges, prices
from ooh_market.contracts.amendments import numbered
from ooh_market.contracts.credit_limits import within_credit
from ooh_market.contracts.floors import floored
from ooh_market.contracts.history import lines_of, lock, record
from ooh_market.contracts.holds import claim
from ooh_market.contracts.models import Contract, ContractLine, ImportedRow
from ooh_market.pricing.quotes import PriceList
from ooh_market.pricing.rules import check_dates
from ooh_market.sites.restrictions import check_bans
from waypost.accounts.models import User
from waypost.errors import Refusal


@floored("An extension")
@numbered
def extend(contract: Contract, last: date, *, by: User | None, only: ContractLine | None = None) -> None:
    """Run each face's latest line on to that day, at its frozen rate and the added days' seasons."""
    lock(contract, Contract.Status.BOOKED)
    # Days that were given for nothing, as a make-good's are, set no rate for more.
    chosen = _chosen(contract, only)
    paid_last = sorted(chosen, key=lambda line: not (line.is_price_agreed and line.price == 0))
    latest = {(line.face_id, line.share): line for line in paid_last}.values()
    # Once a shortfall is written off, nothing more that the line delivers is billed.
    written_off = set(contract.lines.filter(make_good__status="credited"))
    lines = [
        line
        for line in latest
        if line.end
        and line.face.today() - DAY <= line.end < last
        and line not in written_off
        and (only or not line.is_given_up)
    ]
    if not lines:
        raise Refusal(f"Nothing that is still running ends before {date_format(last)}. Renew what is over.")
    added = [ContractLine(face=line.face, start=line.end + DAY, end=last) for line in lines if line.end]
    check_bans(contract.advertiser.industry, added)
    for line in lines:
        line.is_given_up = False
    contract.change_request = ""
    with within_credit(contract):
        _move_ends([(line, last) for line in lines])
        claim(contract, lines)
    record(contract, "Contract extended", f"{_codes(lines)}: now to {date_format(last)}.", by=by)


@numbered
def end_early(
    contract: Contract,
    last: date,
    *,
    by: User | None,
    only: ContractLine | None = None,
    waive_fee: bool = False,
) -> None:
    """Free the days after that one. Lines that would not have started by then are dropped."""
    lock(contract, Contract.Status.BOOKED)
    lines = [line for line in _chosen(contract, only) if (line.end or date.max) > last]
    if not lines:
        raise Refusal(f"Nothing runs after {date_format(last)}.")
    fee = cut_short(contract, lines, last, waive_fee=waive_fee)
    charges.withdraw_for_faces_gone(contract, [line.face for line in lines])
    record(contract, "Ended early", f"{_codes(lines)}: nothing runs after {date_format(last)}.{fee}", by=by)


def cut_short(contract: Contract, lines: list[ContractLine], last: date, *, waive_fee: bool) -> str:
    """For a use case that holds the contract's lock. Gives what to tell the client of any fee."""
    if any(last < line.face.today() - DAY for line in lines):
        raise Refusal("Days that have run cannot be taken back. The earliest last day is yesterday.")
    if contract.billed_through and last < contract.billed_through:
        raise Refusal(f"It was billed elsewhere through {date_format(contract.billed_through)}.")
    dropped = [line for line in lines if line.start > last]
    if len(dropped) == contract.lines.count():
        raise Refusal("Then nothing of it would run. Cancel the contract instead.")
    fee = "" if waive_fee else charges.charge_for_short_notice(contract, lines, last + DAY)
    shortened = [line for line in lines if line.start <= last]
    _move_ends([(line, last) for line in shortened])
    if any(line.is_guaranteed for line in dropped):
        shortened = _keeping_the_goal(contract, shortened, dropped)
    _drop(dropped)
    contract.change_request = ""
    claim(contract, shortened)
    return fee


@numbered
def cancel(contract: Contract, reason: str = "", *, by: User | None, waive_fee: bool = False) -> None:
    """Stop at once. The days up to yesterday stay owed, and a line that never ran costs nothing."""
    lock(contract, Contract.Status.BOOKED)
    lines = lines_of(contract)
    unfinished = [line for line in lines if (line.end or date.max) >= line.face.today()]
    if not unfinished:
        raise Refusal("It has finished, so there is nothing to cancel.")
    charges.withdraw_charges_to_come(contract)
    fee = "" if waive_fee else charges.charge_for_short_notice(contract, unfinished, date.min)
    for line in unfinished:
        if line.start >= line.face.today():
            prices.make_void(line)
    _move_ends([(line, line.face.today() - DAY) for line in unfinished if line.start < line.face.today()])
    contract.status, contract.change_request = Contract.Status.CANCELLED, ""
    claim(contract, lines)
    record(contract, "Contract cancelled", f"{reason}{fee}".strip(), by=by)


def _chosen(contract: Contract, only: ContractLine | None) -> list[ContractLine]:
    return [line for line in lines_of(contract) if only is None or line == only]


def _move_ends(moves: list[tuple[ContractLine, date]]) -> None:
    price_list = PriceList()
    for line, last in moves:
        check_dates(line.face, line.start, last)
        prices.move_end(line, last, price_list)


def _keeping_the_goal(
    contract: Contract, shortened: list[ContractLine], dropped: list[ContractLine]
) -> list[ContractLine]:
    """A campaign's other lines, which take over the impressions of those that are dropped."""
    kept = shortened + [line for line in lines_of(contract) if line not in (*shortened, *dropped)]
    goal = sum(line.impressions or 0 for line in (*kept, *dropped))
    prices.share_goal(kept, goal, dropped[0].cpm or Decimal(0), [line.impressions or 1 for line in kept])
    return kept


def _drop(lines: list[ContractLine]) -> None:
    reservations = [line.flight.reservation for line in lines if line.flight]
    for reservation in reservations:
        reservation.state = Reservation.State.RELEASED
    occupy(reservations)
    for line in lines:
        try:
            line.delete()
        except ProtectedError:  # it was billed in advance, and now costs nothing, so a credit is owed
            prices.make_void(line)
            line.flight, line.is_dropped = None, True
            line.save()
            ImportedRow.objects.filter(line=line).update(line=None)


def _codes(lines: list[ContractLine]) -> str:
    return ", ".join(dict.fromkeys(line.face.code for line in lines))

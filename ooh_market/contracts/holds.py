"""From plan to contract: holding the faces, asking for them, and the operator's answer."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from django.db import transaction
from django.utils import timezone

from billboards.inventory.models import Face
from billboards.occupancy.booking import Unavailable
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts import hold_clock, plans
from ooh_market.contracts.credit_limits import check_credit
from ooh_market.contracts.flights import save_with_flights
from ooh_market.contracts.floors import floored
from ooh_market.contracts.history import lines_of, lock, record
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.totals import total_up
from ooh_market.contracts.versions import check_version
from ooh_market.sites.restrictions import check_bans
from waypost.accounts.models import User
from waypost.core.money import format_money
from waypost.errors import Conflict, Refusal

Status = Contract.Status
LINES_HELD_BEFORE_APPROVAL = 5
HELD_LONG_ENOUGH = (
    "You have held these faces for as long as we can keep them. Request the booking, or ask us."
)


@transaction.atomic
def hold(
    plan: Contract,
    *,
    by: User | None,
    version: str | None = None,
    price_seen: Decimal | None = None,
    waive_rules: bool = False,
) -> None:
    """Claim a plan's faces for a few days, and freeze its prices. Holding it again changes nothing."""
    plans.lock_advertiser(plan.advertiser)
    lock(plan, Status.DRAFT, Status.HOLD, Status.EXPIRED)
    if plan.is_held:
        _check_seen(plan, lines_of(plan), version, None)
        return
    lines = _lines_to_hold(plan, version, price_seen, waive_rules=waive_rules)
    plan.requested_at = None
    _take_hold(plan, lines, by)
    if not plan.is_held:
        raise Refusal(HELD_LONG_ENOUGH)
    record(plan, "Faces held", plan.assurance, by=by)


@transaction.atomic
def request_booking(
    plan: Contract, *, by: User | None, version: str | None = None, price_seen: Decimal | None = None
) -> None:
    """Ask the operator to accept, and hold the faces if the advertiser still may. Once is enough."""
    plans.lock_advertiser(plan.advertiser)
    lock(plan, Status.DRAFT, Status.HOLD, Status.EXPIRED)
    if plan.is_held:
        _check_seen(plan, lines_of(plan), version, price_seen)
        is_new = not plan.requested_at
    else:
        _take_hold(plan, _lines_to_hold(plan, version, price_seen, waive_rules=False), by)
        is_new = plan.is_held or not plan.requested_at
    if is_new:
        plan.requested_at, plan.price_requested = timezone.now(), None
        plan.save()
        record(plan, "Booking requested", plan.assurance, by=by)


@transaction.atomic
def request_face(
    advertiser: Advertiser,
    face: Face,
    first: date,
    last: date,
    *,
    by: User | None,
    price_seen: Decimal | None = None,
) -> Contract:
    """Ask for one slot of one face in a single step. Asking again gives the same contract."""
    plans.lock_advertiser(advertiser)
    if earlier := plans.lines_secured(advertiser, first, last).filter(face=face).first():
        if (earlier.start, earlier.end) == (first, last):
            return earlier.contract
        raise Conflict(
            f"You have {face} on some of those days already, in {earlier.contract.reference}. "
            "Choose other dates, or add it to a plan if you want another slot."
        )
    plan = plans.start_plan(advertiser, face.title)
    plans.add_faces(plan, [face], first, last)
    request_booking(plan, by=by, price_seen=price_seen)
    return plan


@transaction.atomic
def renew_hold(contract: Contract, *, by: User | None) -> None:
    lock(contract, Status.HOLD)
    if not contract.is_held:
        raise Conflict("The hold has run out. Hold the faces again, if they are still free.")
    if contract.hold_renewals >= hold_clock.OWN_RENEWALS and not (by and by.is_staff):
        raise Refusal("The hold was renewed already. Ask us if you need more time.")
    lines = lines_of(contract)
    expiry = hold_clock.next_expiry(contract, lines, by)
    if not (by and by.is_staff) and contract.hold_expires_at and expiry < contract.hold_expires_at:
        raise Refusal(HELD_LONG_ENOUGH)
    contract.hold_renewals += 1
    contract.hold_expires_at, contract.hold_warned = expiry, False
    claim(contract, lines)
    record(contract, "Hold renewed", contract.assurance, by=by)


@transaction.atomic
def release(contract: Contract, *, by: User | None) -> None:
    """Free the faces, and make it a plan that can be edited again."""
    lock(contract, Status.HOLD, Status.EXPIRED, Status.DECLINED)
    if contract.requested_at or not (by and by.is_staff):
        contract.withdrawals += 1
    contract.status, contract.hold_expires_at = Status.DRAFT, None
    contract.requested_at = contract.price_requested = None
    claim(contract, lines_of(contract))
    record(contract, "Back to a plan", "The faces are free for others.", by=by)


@floored("Booking it", is_offer=True)
def accept(
    contract: Contract,
    *,
    by: User | None,
    version: str | None = None,
    advertiser_agreed: bool = False,
    waive_rules: bool = False,
) -> None:
    """Make it a contract. After a hold has run out, that works only if its faces are still free.

    `advertiser_agreed` is for a higher price than it requested, which it has agreed to outside the portal.
    """
    lock(contract, Status.DRAFT, Status.HOLD, Status.EXPIRED, Status.BOOKED)
    if contract.is_booked:
        return
    if not contract.advertiser.is_approved:
        raise Refusal(f"Approve {contract.advertiser} first.")
    lines = _lines_to_sell(contract, check_rules=not (waive_rules or contract.is_held))
    check_version(contract, lines, version)
    if not contract.is_held:
        check_credit(contract, lines)
    if contract.price_requested is not None and not advertiser_agreed:
        raise Conflict(
            f"The price has gone up since {contract.advertiser} requested it, and they have not agreed."
        )
    if unpriced := [line.face.code for line in lines if line.price is None]:
        raise Refusal(f"Set a price for {', '.join(unpriced)} first.")
    if not waive_rules and (late := [line.face.code for line in lines if line.start < line.face.today()]):
        raise Refusal(f"The first day of {', '.join(late)} has passed. Change the dates, or waive the rules.")
    contract.status, contract.hold_expires_at, contract.booked_at = Status.BOOKED, None, timezone.now()
    agreed = "" if contract.price_requested is None else "The higher price was agreed with you. "
    contract.price_requested = None
    claim(contract, lines)
    hold_clock.forget(contract)
    record(contract, "Booking confirmed", f"{agreed}The next step is the artwork.", by=by)


@transaction.atomic
def decline(contract: Contract, reason: str = "", *, by: User | None) -> None:
    lock(contract, Status.HOLD, Status.EXPIRED)
    contract.status = Status.DECLINED
    claim(contract, lines_of(contract))
    record(contract, "Request declined", reason, by=by)


def lines_allowed(advertiser: Advertiser) -> int:
    """How many a new hold of its can have."""
    if advertiser.is_approved:
        return plans.MAX_LINES
    held = ContractLine.objects.filter(contract__in=advertiser.contracts.on_hold()).count()
    return max(LINES_HELD_BEFORE_APPROVAL - held, 0)


def claim(contract: Contract, lines: Sequence[ContractLine]) -> None:
    """Save the contract and its lines, with a refusal that is fit for an advertiser to read."""
    contract.save()
    try:
        save_with_flights(lines)
    except Unavailable as unavailable:
        taken = {clash.wanted.face_id for clash in unavailable.clashes}
        raise plans.not_free([line for line in lines if line.face_id in taken]) from unavailable


def _lines_to_hold(
    plan: Contract, version: str | None, price_seen: Decimal | None, *, waive_rules: bool
) -> list[ContractLine]:
    lines = _lines_to_sell(plan, check_rules=not waive_rules)
    _check_standing(plan.advertiser, len(lines))
    _check_seen(plan, lines, version, price_seen)
    check_credit(plan, lines)
    return lines


def _take_hold(plan: Contract, lines: list[ContractLine], by: User | None) -> None:
    """If the advertiser has had its days, the prices are frozen but the faces stay free."""
    plan.hold_expires_at, plan.hold_warned = hold_clock.next_expiry(plan, lines, by), False
    plan.status = Status.HOLD if plan.hold_expires_at > timezone.now() else Status.EXPIRED
    if plan.status == Status.EXPIRED and (gone := plans.lines_gone(lines)):
        raise plans.not_free(gone)
    claim(plan, lines)


def _lines_to_sell(contract: Contract, *, check_rules: bool) -> list[ContractLine]:
    if not (lines := plans.current_lines(contract)):
        raise Refusal("The plan is empty. Add a face first.")
    check_bans(contract.advertiser.industry, lines)
    if check_rules:
        plans.check_rules(contract, lines)
    return lines


def _check_standing(advertiser: Advertiser, wanted: int) -> None:
    """Anyone can sign up, so a newcomer cannot take much off the market."""
    if advertiser.is_approved:
        return
    if advertiser.status == Advertiser.Status.DECLINED:
        raise Refusal(f"{advertiser} was declined, and cannot hold faces.")
    if not advertiser.has_confirmed_address():
        raise Refusal("Confirm your email address first, with the link that we sent you.")
    if wanted > lines_allowed(advertiser):
        raise Refusal(f"Until your account is approved, you can hold {LINES_HELD_BEFORE_APPROVAL} faces.")


def _check_seen(plan: Contract, lines: list[ContractLine], version: str | None, seen: Decimal | None) -> None:
    """A face's card has no version yet, so it names the price that it showed."""
    check_version(plan, lines, version)
    if seen is not None and (price := total_up(lines, plan.tax_percent).quoted) != seen:
        raise Conflict(
            f"The price changed from {format_money(seen)} to {format_money(price)}. Check it again."
        )

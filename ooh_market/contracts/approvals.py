"""Asking an owner for a price below the floor, and their answer.

A request keeps the step that was stopped, and approving it takes that step. Until then the contract is as it
was, so its advertiser sees and hears nothing.
"""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any

from django.apps import apps
from django.core.exceptions import ObjectDoesNotExist
from django.db import models, transaction
from django.db.models import QuerySet
from django.utils import timezone

from ooh_market.contracts.floors import GATED, BelowFloor, Call, Gated, Standing, approval_facts, waived
from ooh_market.contracts.history import lock
from ooh_market.contracts.models import Contract, PriceApproval
from ooh_market.contracts.plans import lock_advertiser
from ooh_market.pricing.dating import may_set_floors
from waypost.accounts.models import User
from waypost.accounts.roles import Role
from waypost.core import mail
from waypost.core.discovery import discover
from waypost.errors import Conflict, Refusal

Status = PriceApproval.Status
ASKED = "That price is below the floor, so an owner has been asked. Nothing changes until they approve it."
CHANGED = "The contract or its prices have changed since this was asked for."


def waiting() -> QuerySet[PriceApproval]:
    return PriceApproval.objects.filter(status=Status.WAITING)


def take_or_ask(step: Callable[[], object], note: str = "") -> PriceApproval | None:
    """Take the step or, if it goes below a floor, give the request for it."""
    try:
        step()
    except BelowFloor as stopped:
        return ask(stopped, note)
    return None


@transaction.atomic
def ask(stopped: BelowFloor, note: str = "") -> PriceApproval:
    """A contract has one request at a time. A newer one replaces it, but prices for single lines add up."""
    contract, call = stopped.contract, stopped.call
    _lock(contract)
    before = Standing.of(contract)
    steps: list[Any] = [[call.name, _packed(call.arguments)]]
    if (earlier := waiting().filter(contract=contract).first()) and earlier.version_before == before.version:
        if earlier.step[-1:] == steps:
            steps = earlier.step
        elif {name for name, _ in earlier.step} == {call.name} == {"agree_price"}:
            line = steps[0][1]["line"]
            steps = [*(each for each in earlier.step if each[1]["line"] != line), *steps]
            note = note or earlier.note
    with transaction.atomic(), waived() as short:
        _take(steps, stopped.by)
        lock(contract)
        facts = approval_facts(before, Standing.of(contract), short)
        transaction.set_rollback(True)
    lock(contract)
    if earlier:
        if (earlier.step, earlier.version_before, earlier.version) == (
            steps,
            before.version,
            facts["version"],
        ):
            return earlier
        _close(earlier, Status.LAPSED, "A newer request took its place.", stopped.by)
    approval = contract.approvals.create(
        summary=GATED[call.name].summary, step=steps, asked_by=stopped.by, note=note, **facts
    )
    owners = User.objects.filter(role=Role.OWNER, is_active=True).values_list("email", flat=True)
    mail.send(owners, "ooh_market/contracts/mail/approval_asked.txt", approval=approval)
    return approval


def take_step(approval: PriceApproval) -> None:
    """In the asker's name. It is for `approve`, and for a preview."""
    _take(approval.step, approval.asked_by)


@transaction.atomic
def approve(approval: PriceApproval, reason: str = "", *, by: User | None) -> None:
    """Take the step, if the contract and what comes of it are both as they were when it was asked for."""
    contract = _lock_to_decide(approval, by)
    if is_outdated(approval):
        raise Conflict(CHANGED)
    with waived():
        take_step(approval)
    lock(contract)
    if Standing.of(contract).version != approval.version:
        raise Conflict(CHANGED)
    _close(approval, Status.APPROVED, reason, by)


@transaction.atomic
def decline(approval: PriceApproval, reason: str, *, by: User | None) -> None:
    _lock_to_decide(approval, by)
    if not reason.strip():
        raise Refusal("Say why, so that they know what to offer instead.")
    _close(approval, Status.DECLINED, reason, by)


@transaction.atomic
def withdraw(contract: Contract, *, by: User | None) -> None:
    lock(contract)
    if not (approval := waiting().filter(contract=contract).first()):
        raise Conflict("No request is waiting any more.")
    _close(approval, Status.LAPSED, "It was withdrawn.", by)


def is_outdated(approval: PriceApproval) -> bool:
    contract = approval.contract
    is_sold_anyway = contract.is_booked and _gated(approval.step[0][0]).is_offer
    # Booking moves no version, but a client who has since agreed to the full price needs no lower one.
    is_sold_since = bool(contract.booked_at and contract.booked_at > approval.asked_at)
    is_lost = contract.status == Contract.Status.DECLINED
    if is_sold_anyway or is_sold_since or is_lost:
        return True
    return Standing.of(contract).version != approval.version_before


def close_outdated() -> None:
    for approval in waiting().select_related("contract"):
        with transaction.atomic():
            lock(approval.contract)
            if waiting().filter(pk=approval.pk).exists() and is_outdated(approval):
                _close(approval, Status.LAPSED, f"{CHANGED} Ask again if you still need it.", None)


def _gated(name: str) -> Gated:
    discover("admin")  # a job or script may not have loaded every use case, and the pages name them all
    return GATED[name]


def _lock(contract: Contract) -> None:
    lock_advertiser(contract.advertiser)  # first, as holding does
    lock(contract)


def _lock_to_decide(approval: PriceApproval, by: User | None) -> Contract:
    if not may_set_floors(by):
        raise Refusal("Only an owner can approve or decline a price.")
    _lock(contract := approval.contract)
    approval.refresh_from_db()
    approval.contract = contract
    if not approval.is_waiting:
        raise Conflict(f"This request is {approval.status} already.")
    return contract


def _close(approval: PriceApproval, status: str, reason: str, by: User | None) -> None:
    approval.status, approval.reason = status, reason
    approval.decided_by, approval.decided_at = by, timezone.now()
    approval.save()
    if (asker := approval.asked_by) and asker != by and asker.is_staff and asker.is_active:
        mail.send([asker.email], "ooh_market/contracts/mail/approval_answered.txt", approval=approval)


def _take(steps: list[Any], by: User | None) -> None:
    for name, arguments in steps:
        try:
            call = Call(name, {key: _unpacked(value) for key, value in arguments.items()})
        except ObjectDoesNotExist:
            raise Conflict(CHANGED) from None
        _gated(call.name).run(**call.arguments, by=by)


def _packed(arguments: dict[str, Any]) -> dict[str, Any]:
    def pack(value: Any) -> Any:
        if isinstance(value, models.Model):
            return {"record": value._meta.label_lower, "id": value.pk}
        if isinstance(value, date | Decimal):
            return {"day" if isinstance(value, date) else "amount": str(value)}
        return [pack(each) for each in value] if isinstance(value, list | tuple | QuerySet) else value

    return {name: pack(value) for name, value in arguments.items()}


def _unpacked(value: Any) -> Any:
    match value:
        case {"record": label, "id": pk}:
            return apps.get_model(label)._default_manager.get(pk=pk)
        case {"day": day}:
            return date.fromisoformat(day)
        case {"amount": amount}:
            return Decimal(amount)
        case list():
            return [_unpacked(each) for each in value]
    return value

"""The one gate between every way to sell and a price below the floor.

A `floored` use case runs, and what came of it is then judged. If someone who is not an owner went below a
floor, it is undone and raises `BelowFloor`, which `approvals.ask` makes into a request.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from inspect import signature
from typing import Any, NamedTuple, TypeVar, cast

from django.db import transaction
from django.utils import timezone

from ooh_market.contracts.history import lines_of, lock
from ooh_market.contracts.models import Contract, ContractLine, PriceApproval, Shortfall
from ooh_market.contracts.plans import follow_rates
from ooh_market.contracts.shortfalls import any_floor_is_set, shortfalls
from ooh_market.contracts.totals import total_up
from ooh_market.contracts.versions import version_of
from ooh_market.pricing.dating import may_set_floors
from waypost.accounts.models import User
from waypost.errors import Conflict

UseCase = TypeVar("UseCase", bound=Callable[..., Any])


class Gated(NamedTuple):
    run: Callable[..., Any]
    summary: str
    is_offer: bool
    """It offers or sells the contract as it stands, so all its prices are judged, and not only new ones."""


GATED: dict[str, Gated] = {}
"""By the name of the function, under which a waiting request stores it."""


class Call(NamedTuple):
    name: str
    arguments: dict[str, Any]
    """All but `by`."""


@dataclass(frozen=True)
class Standing:
    """A contract at one moment."""

    lines: list[ContractLine]
    version: str
    total: str

    @classmethod
    def of(cls, contract: Contract) -> "Standing":
        lines = lines_of(contract)
        if contract.is_draft:
            follow_rates(contract, lines)
        return cls(lines, version_of(contract, lines), total_up(lines, contract.tax_percent).label)


class BelowFloor(Conflict):
    """Its message names no amount, since not every caller may know the floors."""

    code = "needs_approval"

    def __init__(self, contract: Contract, call: Call, by: User | None) -> None:
        super().__init__("That price needs an owner’s approval.")
        self.contract, self.call, self.by = contract, call, by


_found: ContextVar[list[Shortfall] | None] = ContextVar("shortfalls", default=None)


@contextmanager
def waived() -> Iterator[list[Shortfall]]:
    """For what will be taken back, or has been allowed already. It gathers what would have been stopped."""
    found: list[Shortfall] = []
    token = _found.set(found)
    try:
        yield found
    finally:
        _found.reset(token)


def floored(summary: str, *, is_offer: bool = False) -> Callable[[UseCase], UseCase]:
    """For a use case whose first argument is a contract or one of its lines, and which takes `by`."""

    def decorate(use_case: UseCase) -> UseCase:
        @wraps(use_case)
        @transaction.atomic
        def gated(*arguments: Any, **options: Any) -> Any:
            if not any_floor_is_set():
                return use_case(*arguments, **options)
            given = dict(signature(use_case).bind(*arguments, **options).arguments)
            first, by = next(iter(given.values())), given.pop("by")
            contract: Contract = getattr(first, "contract", first)
            lock(contract)
            before, commission = Standing.of(contract), contract.commission_percent
            judged_already = () if is_offer and not contract.is_booked else before.lines
            outcome = use_case(*arguments, **options)
            after = Standing.of(contract)
            short = shortfalls(contract, after.lines, judged_already, commission)
            if not short or is_approved(contract, after.version):
                return outcome
            if (found := _found.get()) is not None:
                found += short
            elif may_set_floors(by):  # kept, so that others can go on to send or book this version
                decision = {"decided_by": by, "decided_at": timezone.now()}
                facts = approval_facts(before, after, short) | decision
                status = PriceApproval.Status.APPROVED
                contract.approvals.create(summary=summary, step=[], asked_by=by, status=status, **facts)
            else:
                raise BelowFloor(contract, Call(use_case.__name__, given), by)
            return outcome

        GATED[use_case.__name__] = Gated(gated, summary, is_offer)
        return cast(UseCase, gated)

    return decorate


def is_approved(contract: Contract, version: str) -> bool:
    return contract.approvals.filter(status=PriceApproval.Status.APPROVED, version=version).exists()


def approval_facts(before: Standing, after: Standing, short: list[Shortfall]) -> dict[str, Any]:
    return {
        "version_before": before.version,
        "version": after.version,
        "total_before": before.total,
        "total_after": after.total,
        "shortfalls": [[each.name, str(each.net), str(each.floor)] for each in short],
    }

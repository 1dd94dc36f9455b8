"""What the billing run invoices besides contracts. A subject declares its `SOURCE` in a `dues.py`."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from ooh_market.billing.models import Invoice
from waypost.core.discovery import discover
from waypost.errors import Conflict


class Due(NamedTuple):
    """One invoice."""

    key: str
    """Unlike any contract's id, since the same boxes tick both."""
    title: str
    address: str
    first: date
    last: date
    what: str
    net: Decimal
    issue: Callable[[], Invoice]


class Source(NamedTuple):
    dues: Callable[[date, str], list[Due]]
    """Through that day, and matching those words."""
    catch_up: Callable[[], object]
    """Does the worker's part, for a command that must not depend on one."""


def catch_up() -> None:
    for module in discover("dues"):
        module.SOURCE.catch_up()


def other_dues(through: date, words: str = "") -> list[Due]:
    return [due for module in discover("dues") for due in module.SOURCE.dues(through, words)]


def issue_dues(dues: Iterable[Due]) -> list[Invoice]:
    issued = []
    for due in dues:
        with suppress(Conflict):  # someone else has just issued it
            issued.append(due.issue())
    return issued

"""Revenue and costs that arise as days pass, with no document to mark the moment."""

from collections.abc import Callable
from typing import TypeVar

from django.db import transaction
from django.utils import timezone

from waypost.core.discovery import discover
from waypost.ledger.posting import lock_books

Progress = Callable[[float], None]
Accrual = Callable[[Progress], None]
Declared = TypeVar("Declared", bound=Accrual)

_accruals: list[Accrual] = []
_last_accruals: list[Accrual] = []


def accrual(function: Accrual) -> Accrual:
    """Declare, in an `accruals.py`, a function that restates its sources through today."""
    _accruals.append(function)
    return function


def last_accrual(function: Declared) -> Declared:
    """The same for one that reads what the others have entered, as a share of revenue does."""
    _last_accruals.append(function)
    return function


def post_accrued(progress: Progress = lambda _: None) -> None:
    """A job does this daily. Whatever reports from the ledger does it first, and so needs no worker."""
    discover("accruals")
    began = timezone.now()
    for function in _accruals + _last_accruals:
        function(progress)
    with transaction.atomic():
        books = lock_books()
        books.accrued_at = began
        books.save()

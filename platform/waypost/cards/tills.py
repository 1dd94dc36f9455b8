"""How an app hears what became of its card payments. It declares a `Till` in a subject's `till.py`."""

from collections.abc import Callable
from datetime import date
from typing import Any, TypeVar

from django.db.models import Model

from waypost.cards.models import CardPayment, CardRefund
from waypost.core.discovery import discover
from waypost.ledger.models import type_of


class Till:
    """Each method is called once, in the transaction that records the news. None may refuse: it has happened.

    A till enters the whole amount in the ledger, to or from `Account.CASH`. Stripe's fees are entered for it.
    """

    def lock(self, record: Any) -> None:
        """Take the lock under which the app calls `paying.refund`, so that both lock in the same order."""
        type(record)._base_manager.select_for_update(no_key=True).get(pk=record.pk)

    def paid(self, record: Any, payment: CardPayment) -> None:
        raise NotImplementedError

    def lapsed(self, record: Any, payment: CardPayment) -> None:
        """It can no longer be paid."""

    def refunded(self, record: Any, refund: CardRefund, day: date) -> None:
        """Also for a chargeback, or a refund that was made in Stripe's dashboard."""
        raise NotImplementedError

    def refund_undone(self, record: Any, refund: CardRefund, day: date) -> None:
        """After `refunded`, the money came back: the refund failed, or the chargeback was won."""
        raise NotImplementedError


Declared = TypeVar("Declared", bound=type[Till])
_tills: dict[str, Till] = {}


def till_for(model: type[Model]) -> Callable[[Declared], Declared]:
    def register(till: Declared) -> Declared:
        _tills[type_of(model)] = till()
        return till

    return register


def till_of(payment: CardPayment) -> Till:
    discover("till")
    return _tills[payment.record_type]

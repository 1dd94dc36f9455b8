"""Telling people about holds that run out and requests that lapse. Both take effect without any of this."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from ooh_market.contracts import approvals
from ooh_market.contracts.history import lines_of, lock, record
from ooh_market.contracts.holds import claim
from ooh_market.contracts.models import Contract
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


def is_due() -> bool:
    return _run_out().exists() or _unwarned().exists()


@job("Warn of holds that end, and close those that have", every=timedelta(minutes=10), only_if=is_due)
def expire_holds(run: Run) -> None:
    close_run_out()
    warn()


@job(
    "Close requests for approval whose contract has changed",
    every=timedelta(minutes=10),
    only_if=lambda: approvals.waiting().exists(),
)
def close_outdated_approvals(run: Run) -> None:
    approvals.close_outdated()


def warn() -> None:
    for contract in _unwarned():
        with transaction.atomic():
            lock(contract)
            if _unwarned().filter(pk=contract.pk).update(hold_warned=True):
                record(
                    contract, "The hold ends within a day", "After that, others can book the faces.", by=None
                )


def close_run_out() -> None:
    for contract in _run_out():
        with transaction.atomic():
            lock(contract)
            if _run_out().filter(pk=contract.pk).exists():
                contract.status = Contract.Status.EXPIRED
                claim(contract, lines_of(contract))
                record(
                    contract, "The hold has run out", "Faces that are still free can be held again.", by=None
                )


def _unwarned() -> QuerySet[Contract]:
    return Contract.objects.expiring().filter(hold_warned=False)


def _run_out() -> QuerySet[Contract]:
    return Contract.objects.filter(status=Contract.Status.HOLD, hold_expires_at__lte=timezone.now())

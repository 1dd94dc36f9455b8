"""Each change to a booked contract gets the next number, and a record of what it changed."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from django.db import transaction
from django.utils import timezone
from django.utils.formats import date_format

from ooh_market.contracts.bases import PricedBy
from ooh_market.contracts.history import lines_of, lock
from ooh_market.contracts.models import Amendment, Contract, ContractLine
from ooh_market.contracts.totals import total_up
from waypost.core.models import Installation
from waypost.core.money import format_money
from waypost.core.pdf import SIGNATURE, Document

Change = TypeVar("Change", bound=Callable[..., Any])
State = dict[object, tuple[str, str]]
"""Each part of a contract: its name, and how it stands."""


def numbered(change: Change) -> Change:
    """Make a use case one transaction and, on a booked contract, an amendment.

    Its first argument is the contract, or a part of one. It must `record` what it does.
    """

    @wraps(change)
    @transaction.atomic
    def amend(*arguments: Any, **options: Any) -> Any:
        first = (
            arguments[0] if arguments else options.get("contract") or options.get("line") or options["charge"]
        )
        contract: Contract = getattr(first, "contract", first)
        lock(contract)
        if not contract.is_booked:
            return change(*arguments, **options)
        (before, total_before), latest = _state(contract), contract.events.first()
        number = contract.amendment_under_way = contract.amendments.count() + 1
        try:
            outcome = change(*arguments, **options)
        finally:
            contract.amendment_under_way = 0
        if (event := contract.events.first()) and event != latest:
            after, total_after = _state(contract)
            contract.amendments.create(
                number=number,
                by=event.by,
                summary=event.text.replace(f" (amendment {number})", "", 1),
                changes=[
                    [name, before.get(key, ("", ""))[1], after.get(key, ("", ""))[1]]
                    for key, (name, _) in (before | after).items()
                    if before.get(key) != after.get(key)
                ],
                total_before=total_before,
                total_after=total_after,
            )
        return outcome

    return cast(Change, amend)


def amendment_pdf(amendment: Amendment) -> bytes:
    contract = amendment.contract
    document = Document(f"{amendment} to {contract.reference}")
    day = timezone.localdate(amendment.at, Installation.current().zone)
    facts: dict[str, object] = {
        "For": contract.advertiser,
        "Agency": contract.agency,
        "PO number": contract.po,
    }
    document.facts({name: value for name, value in facts.items() if value} | {"Made on": date_format(day)})
    document.text(amendment.summary)
    document.table(
        ["What", "Before", "After"],
        ([name, was or "—", now or "—"] for name, was, now in amendment.changes),
        widths=[3, 4, 4],
        totals=[["Total, with tax", amendment.total_before, amendment.total_after]],
    )
    document.text("All else in the contract stands.")
    document.facts(SIGNATURE)
    return document.render()


def _state(contract: Contract) -> tuple[State, str]:
    lines = lines_of(contract)
    totals = total_up(lines, contract.tax_percent)
    state: State = {line.pk: (str(line.face), _described(line)) for line in lines}
    state |= {charge: (charge.description, format_money(charge.amount)) for charge in totals.charges}
    state["terms"] = "Terms", " ".join(contract.terms_in_words)
    state["conditions"] = "Conditions", contract.wording
    state["agency"] = (
        "Agency",
        f"{contract.agency}, {contract.commission_percent}%" if contract.agency else "",
    )
    return state, totals.label


def _described(line: ContractLine) -> str:
    if line.priced_by == PricedBy.VOID:
        return "Cancelled"
    end = date_format(line.end) if line.end else "further notice"
    production = f", and {format_money(line.production_charge)} production" if line.production_charge else ""
    return f"{date_format(line.start)} to {end}, {line.share}: {line.basis.label}{production}"

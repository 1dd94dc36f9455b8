"""What every step on a contract does: lock it first, and afterwards record the step and mail it."""

from typing import Any

from ooh_market.advertisers.models import Purpose
from ooh_market.contracts.models import Contract, ContractEvent, ContractLine
from waypost.accounts.models import User
from waypost.core import mail
from waypost.core.models import Installation
from waypost.errors import Conflict


def lock(contract: Contract, *allowed: str) -> None:
    """Reread the contract under a lock that lasts for the transaction, and insist on one of the statuses."""
    contract.refresh_from_db(from_queryset=Contract.objects.select_for_update(no_key=True))
    if allowed and contract.status not in allowed:
        raise Conflict(f"That cannot be done now: the status of {contract.reference} is “{contract.stage}”.")


def lines_of(contract: Contract) -> list[ContractLine]:
    return list(contract.lines.select_related("face", "flight__reservation"))


def record(contract: Contract, headline: str, detail: str = "", *, by: User | None, secret: str = "") -> None:
    """The advertiser hears of every step, and the operator and rep of those that staff did not take.

    A secret is mailed, but stays out of the history, which all staff read.
    """
    if contract.amendment_under_way:
        headline += f" (amendment {contract.amendment_under_way})"
    ContractEvent.objects.create(contract=contract, by=by, text=f"{headline}. {detail}".strip())
    context: dict[str, Any] = {
        "contract": contract,
        "headline": headline,
        "detail": f"{detail} {secret}".strip(),
        "lines": lines_of(contract),
    }
    mail.send(contract.addresses(Purpose.BUYER), "ooh_market/contracts/mail/step.txt", **context)
    if not (by and by.is_staff):
        mail.send_to_operator("ooh_market/contracts/mail/step.txt", for_staff=True, **context)
        if (rep := contract.rep) and rep.user and rep.user.is_staff and rep.user.is_active:
            others = {rep.user.email} - {Installation.current().contact_email}
            mail.send(others, "ooh_market/contracts/mail/step.txt", for_staff=True, **context)

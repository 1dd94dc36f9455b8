"""Who buys, pays for and sold a contract, and on which terms."""

from decimal import Decimal
from typing import Any

from django.db import transaction

from ooh_market.advertisers.models import Advertiser, Rep
from ooh_market.contracts.amendments import numbered
from ooh_market.contracts.floors import floored
from ooh_market.contracts.history import lines_of, lock, record
from ooh_market.contracts.models import Contract
from ooh_market.contracts.negotiation import OPEN
from ooh_market.contracts.plans import usual_terms
from ooh_market.contracts.totals import total_up
from waypost.accounts.models import User
from waypost.errors import Refusal


@floored("An agency’s commission")
@numbered
def set_agency(
    contract: Contract,
    agency: Advertiser | None,
    commission_percent: Decimal | None = None,
    billed_to: str = Contract.BilledTo.AGENCY,
    *,
    by: User | None,
) -> None:
    """Without a percentage, the agency has its usual one. An invoice fixes all three."""
    lock(contract)
    if agency and (not agency.is_agency or agency == contract.advertiser):
        raise Refusal(f"{agency} cannot be this contract's agency.")
    if commission_percent is None:
        commission_percent = agency.commission_percent if agency else Decimal(0)
    if commission_percent and not agency:
        raise Refusal("Commission is an agency's. Choose the agency, or leave the commission empty.")
    if not 0 <= commission_percent <= 100:
        raise Refusal("Commission is between 0 and 100%.")
    wanted = agency, commission_percent, billed_to
    if wanted == (contract.agency, contract.commission_percent, contract.billed_to):
        return
    if is_invoiced(contract):
        raise Refusal(
            f"{contract.reference} has invoices, so cancel them before its payer or commission changes."
        )
    if contract.requested_at and contract.status in OPEN and commission_percent < contract.commission_percent:
        contract.requested_at = None  # it now costs more than was asked for
        contract.price_requested = total_up(lines_of(contract), contract.tax_percent).quoted
    if contract.status in OPEN and agency != contract.agency:
        contract.payment_days = usual_terms(contract.advertiser, agency)["payment_days"]
    contract.agency, contract.commission_percent, contract.billed_to = wanted
    contract.save()
    if not contract.is_draft:
        detail = f"{contract.payer} pays, less {float(commission_percent):g}% commission on media."
        record(contract, "Agency changed", detail, by=by)


@transaction.atomic
def set_references(contract: Contract, po: str, rep: Rep | None) -> None:
    """Invoices that are issued keep the PO number that they have."""
    lock(contract)
    contract.po, contract.rep = po, rep
    contract.save(update_fields=["po", "rep"])


@numbered
def set_sale_terms(contract: Contract, *, by: User | None, **terms: Any) -> None:
    """Any of the fields of `AgreedTerms`."""
    lock(contract, *OPEN, Contract.Status.BOOKED)
    if all(getattr(contract, name) == value for name, value in terms.items()):
        return
    for name, value in terms.items():
        setattr(contract, name, value)
    contract.save()
    if not contract.is_draft:
        record(contract, "Terms changed", " ".join(contract.terms_in_words), by=by)


def is_invoiced(contract: Contract) -> bool:
    """Invoices that were cancelled do not count, so one that went to the wrong payer can be put right."""
    standing = contract.invoice_lines.filter(invoice__corrects=None)
    return standing.exclude(invoice__credit_notes__is_cancellation=True).exists()

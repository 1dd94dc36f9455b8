"""A contract, with its terms, lines, history and approvals."""

from ooh_market.contracts.models.approvals import PriceApproval, Shortfall
from ooh_market.contracts.models.contract import Contract, ContractQuerySet, commission_on
from ooh_market.contracts.models.history import Amendment, ContractEvent, FirstHold, ImportedRow
from ooh_market.contracts.models.lines import Charge, ContractLine
from ooh_market.contracts.models.terms import Billing, BillingTerms, Cycle, Terms

__all__ = [
    "Amendment",
    "Billing",
    "BillingTerms",
    "Charge",
    "Contract",
    "ContractEvent",
    "ContractLine",
    "ContractQuerySet",
    "Cycle",
    "FirstHold",
    "ImportedRow",
    "PriceApproval",
    "Shortfall",
    "Terms",
    "commission_on",
]

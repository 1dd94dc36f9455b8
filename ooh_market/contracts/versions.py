"""An offer has a version, so that a step acts on exactly what was seen, or not at all."""

import json
from collections.abc import Iterable

from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.totals import total_up
from waypost.core.tokens import hash_of
from waypost.errors import Conflict


def version_of(contract: Contract, lines: Iterable[ContractLine]) -> str:
    """It moves with any face, date, share, price, charge, tax or term, and when the offer is withdrawn.

    A plan's prices follow the rates without being saved, so it is a digest of the terms and not a counter.
    """
    terms = sorted(
        json.dumps(
            [
                *(line.face_id, str(line.start), str(line.end), line.slots, line.windows, line.is_flexible),
                *(None if each is None else f"{each:.3f}" for each in (line.price, line.production_charge)),
                line.basis.unit,
            ],
            sort_keys=True,
        )
        for line in lines
    )
    percents = (
        contract.tax_percent,
        contract.commission_percent,
        contract.cancellation_percent,
        contract.tax_on_production,
    )
    agreed = [
        *(contract.withdrawals, contract.agency_id, contract.billed_to),
        *(contract.days_to_pay, contract.notice_days, contract.wording),
        *(f"{each:.3f}" for each in percents),
        *(contract.billing, contract.cycle),
        *(
            f"{each.kind} {each.amount:.3f} {each.tax_percent:.3f} {each.day}"
            for each in contract.charges_in_force
        ),
    ]
    return hash_of(json.dumps([agreed, terms]))[:16]


def check_version(contract: Contract, lines: list[ContractLine], seen: str | None) -> None:
    if seen is not None and seen != version_of(contract, lines):
        totals = total_up(lines, contract.tax_percent)
        raise Conflict(
            f"{contract.reference} has changed since you saw it. Its status is “{contract.stage}”, and its "
            f"total is {totals.label}. Check it again."
        )

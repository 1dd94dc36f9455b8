from datetime import timedelta
from decimal import Decimal

import numpy as np

from billboards.inventory.models import Face
from ooh_market.contracts.flights import save_with_flights
from ooh_market.contracts.models import Contract, ContractLine
from tests.factories import day, make_advertiser


def make_market(count=40, is_mispriced=True):
    """Like faces, with a year and a half of imported flights. The dearer ones sold less."""
    random = np.random.default_rng(0)
    errors = np.linspace(-1, 1, count) * is_mispriced
    faces = Face.objects.bulk_create(
        Face(
            code=f"P{row:02}",
            name=f"Harbour Road {row + 1}",
            area="Docks",
            rate=Decimal(round(500 + 200 * error)),
        )
        for row, error in enumerate(errors)
    )
    buyers = [make_advertiser(industry=each) for each in ("Coffee", "Finance", "Legal", "Retail")]
    contracts = Contract.objects.bulk_create(
        Contract(reference=f"H-{number}", advertiser=buyers[number % 4], status="booked")
        for number in range(20)
    )
    save_with_flights(
        [
            ContractLine(
                contract=contract,
                face=face,
                start=(start := day(28 * (number - 19) - 7)),
                end=start + timedelta(27),
                price=4 * face.rate,
            )
            for number, contract in enumerate(contracts)
            for face, error in zip(faces, errors, strict=True)
            if random.random() < 0.55 - 0.4 * error
        ]
    )
    return faces

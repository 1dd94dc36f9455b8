"""CPU seconds for 5,000 faces, 1,000 advertisers and three years of imported flights."""

from datetime import timedelta
from decimal import Decimal
from functools import partial
from statistics import median

import numpy as np

from benchmarks.timing import timed
from benchmarks.web.pages import client_of
from billboards.inventory.models import Face
from billboards.occupancy.models import Flight, Reservation
from ooh_market.advertisers.models import Advertiser
from ooh_market.advice import advising, applying
from ooh_market.advice.models import Advice
from ooh_market.calls import finding
from ooh_market.contracts.models import Contract, ContractLine
from waypost.accounts.models import User
from waypost.core.models import Installation

FACES, ADVERTISERS, TERMS, DAYS_A_TERM = 5000, 1000, 20, 56


def time_advice() -> dict[str, float]:
    Installation(legal_name="Benchmark").save()
    today, owner = (
        Installation.current().today(),
        User.objects.create_user(email="o@example.com", role="owner"),
    )
    _fill()
    figures = {
        "advice_job_seconds": timed(lambda: advising.store(*advising.work_out(today))).cpu,
        "call_list_job_seconds": timed(lambda: finding.store(finding.find_calls(today))).cpu,
    }
    staff = client_of(owner)

    def show(address: str) -> None:
        assert staff.get(address).status_code == 200

    for name, address in {"advice": "/admin/rates/advice/", "call_list": "/admin/proposals/calls/"}.items():
        figures[f"{name}_page_seconds"] = median(timed(partial(show, address)).cpu for _ in range(5))
    ids = list(Advice.objects.to_apply().values_list("pk", flat=True))
    return figures | {
        "applied": len(ids),
        "apply_all_seconds": timed(lambda: applying.apply(ids, by=owner)).cpu,
    }


def _fill() -> None:
    random, today = np.random.default_rng(0), Installation.current().today()
    faces = Face.objects.bulk_create(
        Face(
            code=f"F{row}",
            area=f"Area {row % 40}",
            latitude=40 + north,
            longitude=east,
            rate=Decimal(200 + row % 300),
        )
        for row, (north, east) in enumerate(random.random((FACES, 2)))
    )
    advertisers = Advertiser.objects.bulk_create(
        Advertiser(name=f"Advertiser {row}", industry=f"Trade {row % 20}") for row in range(ADVERTISERS)
    )
    sold = [
        (faces[row], today + timedelta(DAYS_A_TERM * (int(term) - TERMS + 1) - int(row) % DAYS_A_TERM))
        for row, term in zip(*np.nonzero(random.random((FACES, TERMS)) < 0.6), strict=True)
    ]
    contracts = Contract.objects.bulk_create(
        Contract(reference=f"C{row}", advertiser=advertisers[buyer], status="booked")
        for row, buyer in enumerate(random.integers(ADVERTISERS, size=len(sold)))
    )
    terms = [
        {"face": face, "start": start, "end": start + timedelta(DAYS_A_TERM - 1)} for face, start in sold
    ]
    reservations = Reservation.objects.bulk_create(Reservation(kind="contract", **each) for each in terms)
    flights = Flight.objects.bulk_create(Flight(reservation=each) for each in reservations)
    ContractLine.objects.bulk_create(
        ContractLine(contract=contract, flight=flight, price=Decimal(2000), **each)
        for contract, flight, each in zip(contracts, flights, terms, strict=True)
    )

import pytest

from benchmarks.media.histories import simulated
from waypost.learning.media.cases import build_cases


@pytest.fixture(scope="package")
def ledger():
    return simulated(faces=30, buyers=60, bookings=500)


@pytest.fixture(scope="package")
def cases(ledger):
    return build_cases(ledger)

import pytest

from tests.billboards.support import set_clock
from tests.ooh_market.programmatic.bidders import BEFORE, Bidder


@pytest.fixture
def new_bidder():
    bidders = []

    def new_bidder(*args, **fields):
        bidders.append(Bidder(*args, **fields))
        return bidders[-1]

    yield new_bidder
    for each in bidders:
        each.stop()


@pytest.fixture
def bidder(new_bidder):
    return new_bidder()


@pytest.fixture(autouse=True)
def clock(db, monkeypatch):
    set_clock(monkeypatch, BEFORE)
    return lambda moment: set_clock(monkeypatch, moment)

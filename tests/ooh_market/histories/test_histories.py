"""Random histories of a business, checked after each step against the model.

A feature adds its rules and invariants as a subclass of `World`, in a file of its own, and joins `Business`.
WAYPOST_HISTORIES=5000 runs that many of each kind, from a new seed each time.
"""

import os

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import run_state_machine_as_test

from tests.ooh_market.histories.amending import Amending
from tests.ooh_market.histories.auctions import Auctioning
from tests.ooh_market.histories.billing import Billing
from tests.ooh_market.histories.books import Books
from tests.ooh_market.histories.campaigns import SellingImpressions
from tests.ooh_market.histories.collecting import Collecting
from tests.ooh_market.histories.delivering import Delivering
from tests.ooh_market.histories.leasing import Leasing
from tests.ooh_market.histories.outages import Outages
from tests.ooh_market.histories.rating import Rating
from tests.ooh_market.histories.selling import Selling
from tests.ooh_market.histories.terms import AgreeingTerms
from tests.ooh_market.histories.world import World

HISTORIES = int(os.environ.get("WAYPOST_HISTORIES", 0))


class WithAHeadStart(World):
    def begin(self, draw):
        super().begin(draw)
        if draw(st.booleans()):  # half start with an invoice, since most faults come after one
            self.all_goes_well(9)
            self.bill(0)


class SellingAndBilling(WithAHeadStart, Selling, Delivering, Billing, Books):
    """With fewer kinds of step, a short history meets more pairs of them."""


class Business(
    WithAHeadStart,
    Auctioning,
    Rating,
    SellingImpressions,
    Amending,
    Leasing,
    Outages,
    AgreeingTerms,
    Selling,
    Delivering,
    Collecting,
    Books,
):
    pass


@pytest.mark.django_db
@pytest.mark.parametrize(("machine", "steps"), [(SellingAndBilling, 20), (Business, 40)])
def test_every_amount_is_right_whatever_happens_in_whatever_order(machine, steps):
    options = settings(
        max_examples=HISTORIES or 10,
        derandomize=not HISTORIES,
        stateful_step_count=steps,
        phases=[Phase.generate],  # a failure lists its steps, and shrinking them takes minutes
    )
    run_state_machine_as_test(machine, settings=options)

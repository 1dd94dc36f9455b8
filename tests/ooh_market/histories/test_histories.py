"""Random histories of a business, checked after each step against the model.

A feature adds its rules and invariants as a subclass of `World`, in a file of its own, and joins `Business`.
WAYPOST_HISTORIES=5000 runs that many, from a new seed each time, and shrinks any that fails.
"""

import os

import pytest
from hypothesis import Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.ooh_market.histories.billing import Billing
from tests.ooh_market.histories.delivering import Delivering
from tests.ooh_market.histories.selling import Selling

HISTORIES = int(os.environ.get("WAYPOST_HISTORIES", 0))


class Business(Selling, Delivering, Billing):
    pass


@pytest.mark.django_db
def test_every_amount_is_right_whatever_happens_in_whatever_order():
    quick = {"max_examples": 15, "phases": [Phase.generate]}  # shrinking a failure takes minutes
    chosen = {"max_examples": HISTORIES, "derandomize": False} if HISTORIES else quick
    options = settings(stateful_step_count=40, report_multiple_bugs=False, **chosen)
    run_state_machine_as_test(Business, settings=options)

"""What every file of rules shares: the clock, the database, and each record beside its model."""

import sys
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from decimal import Decimal
from fractions import Fraction
from unittest.mock import patch

from django.core.cache import caches
from django.db import transaction
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from ooh_market.contracts.models import BillingTerms, Contract, ContractLine
from tests.factories import make_user
from tests.ooh_market.histories import model
from tests.ooh_market.histories.model import DAY
from waypost.core.models import Installation

COINS = {"USD": Fraction(1, 100), "JPY": Fraction(1), "KWD": Fraction(1, 1000)}
AMOUNTS = st.integers(1, 900_000).map(lambda hundredths: Decimal(hundredths) / 100)
ANY = st.integers(0, 11)
"""For `pick`. A bundle would not do, since what a rule may choose depends on the state."""


def pick(choices, number):
    return choices[number % len(choices)]


def decimal(amount):
    return Decimal(amount.numerator) / amount.denominator


@dataclass(eq=False)
class Line:
    pk: int
    model: model.Line
    notes: dict = field(default_factory=dict)
    """For a file of rules to keep its own state in."""

    @property
    def stored(self):
        return ContractLine.objects.select_related("face", "flight__reservation", "contract").get(pk=self.pk)


@dataclass(eq=False)
class Sale:
    pk: int
    status: str
    lines: list
    notes: dict = field(default_factory=dict)
    terms: model.Terms = field(default_factory=model.Terms)
    charges: dict = field(default_factory=dict)
    """Their amounts, by id."""

    @property
    def stored(self):
        return Contract.objects.get(pk=self.pk)


class World(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.today, self.sales, self._undo = date(2027, 1, 20), [], ExitStack()
        self.on_account = self.other_cash = 0  # of receipts whose payer is known, and of the others
        self._undo.enter_context(patch("django.utils.timezone.now", self.now))
        self._undo.enter_context(transaction.atomic())

    def now(self):
        return datetime.combine(self.today, time(12), UTC)

    @initialize(
        currency=st.sampled_from(list(COINS)), tax=st.sampled_from(["0", "8.625", "19"]), data=st.data()
    )
    def open_for_business(self, currency, tax, data):
        Installation(currency=currency, tax_percent=Decimal(tax), go_live=self.today).save()
        BillingTerms(billing="delivered").save()
        self.market, self.staff = model.Market(COINS[currency]), make_user(role="owner")
        self.begin(data.draw)

    def begin(self, draw):
        """A file of rules may add to this, and to the next two, calling `super` first."""

    def day_passed(self, day):
        pass

    def earned_elsewhere(self):
        """By contracts that a file of rules keeps out of `sales`."""
        return 0

    def wind_up(self):
        """Once at the end of each history that has not failed."""

    @rule(days=st.sampled_from([1, 1, 2, 5, 11, 30]))
    def time_passes(self, days):
        for _ in range(days):
            self.today += DAY
            self.day_passed(self.today - DAY)

    def sales_that_are(self, *statuses):
        return [sale for sale in self.sales if sale.status in statuses]

    def sold_lines(self):
        return [line for sale in self.sales_that_are("booked", "cancelled") for line in sale.lines]

    def sale_of(self, line):
        return next(sale for sale in self.sales if line in sale.lines)

    def teardown(self):
        try:
            if self.sales and not sys.exception():
                self.wind_up()
        finally:
            transaction.set_rollback(True)
            self._undo.close()
            caches["local"].clear()

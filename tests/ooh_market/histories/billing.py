"""Invoices, payments and credits."""

from collections import defaultdict
from decimal import Decimal
from fractions import Fraction

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from ooh_market.billing import corrections, invoicing, payments
from ooh_market.billing.models import Invoice, InvoiceLine
from tests.ooh_market.histories.model import DAY
from tests.ooh_market.histories.world import ANY, World, decimal, pick

PARTS = st.sampled_from([Fraction(1), Fraction(1, 3)])


def billed():
    """Media and production, by line, less what was cancelled or credited against that line."""
    sums = defaultdict(Decimal)
    for pk, amount in InvoiceLine.objects.values_list("contract_line", "amount"):
        sums[pk] += amount
    return sums


def earned(line, through):
    return line.model.earned(through) + line.model.production_earned(through)


class Billing(World):
    def begin(self, draw):
        super().begin(draw)
        self.invoices = []

    def invoice(self, which):
        return Invoice.objects.with_balance().get(pk=pick(self.invoices, which))

    def part_of(self, amount, part):
        return decimal(self.market.round(Fraction(amount) * part))

    @precondition(lambda self: self.sold_lines())
    @rule(days_ago=st.sampled_from([0, 0, 1, 7]))
    def bill(self, days_ago):
        through, before, ids = self.today - days_ago * DAY, billed(), [sale.pk for sale in self.sales]
        for issued in invoicing.issue_invoices(ids, through):
            assert issued.net == sum(line.amount for line in issued.lines.all())
            if not issued.corrects_id:
                assert issued.tax == self.market.round(Fraction(issued.net * issued.tax_percent) / 100)
                self.invoices.append(issued.pk)
        after = billed()
        for line in self.sold_lines():
            assert after[line.pk] >= earned(line, through), "a day was left out"
            most = max(Fraction(before[line.pk]), line.model.earned(through)) + line.model.production
            assert after[line.pk] <= most, "a day was billed twice"
        assert invoicing.issue_invoices(ids, through) == []

    @precondition(lambda self: self.invoices)
    @rule(which=ANY, part=PARTS)
    def pay(self, which, part):
        invoice = self.invoice(which)
        if (amount := self.part_of(invoice.balance, part)) > 0:
            payments.record_payment(invoice, amount, self.today)
            assert self.invoice(which).balance == invoice.balance - amount

    @precondition(lambda self: self.invoices)
    @rule(which=ANY, part=PARTS)
    def credit(self, which, part):
        invoice = self.invoice(which)
        if (amount := self.part_of(corrections.creditable(invoice), part)) > 0:
            corrections.issue_credit_note(invoice, amount, "Goodwill")

    @precondition(lambda self: self.invoices)
    @rule(which=ANY)
    def cancel_and_bill_again(self, which):
        if not (invoice := self.invoice(which)).credit_notes.exists():
            corrections.cancel_invoice(invoice, "Wrong address")
            self.bill(0)

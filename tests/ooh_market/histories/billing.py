"""Invoices, payments and credits."""

from collections import defaultdict
from decimal import Decimal
from fractions import Fraction

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from ooh_market.billing import corrections, invoicing, payments
from ooh_market.billing.models import Invoice, InvoiceLine
from ooh_market.contracts.models import BillingTerms
from tests.ooh_market.histories.model import DAY
from tests.ooh_market.histories.world import ANY, World, decimal, pick

PARTS = st.sampled_from([Fraction(1), Fraction(1, 3)])


def billed():
    """Media and production, by line, less what was cancelled or credited against that line."""
    sums = defaultdict(Decimal)
    for pk, amount in InvoiceLine.objects.values_list("contract_line", "amount"):
        sums[pk] += amount
    return sums


class Billing(World):
    def begin(self, draw):
        super().begin(draw)
        self.invoices, self.days_ahead = [], 0

    def invoice(self, which):
        return Invoice.objects.with_balance().get(pk=pick(self.invoices, which))

    def part_of(self, amount, part):
        return decimal(self.market.round(Fraction(amount) * part))

    def less_commission(self, line, media):
        return media - self.market.round(media * self.sale_of(line).terms.commission / 100)

    def is_billed_ahead(self, line):
        return self.sale_of(line).terms.cycle and not (line.model.not_due or line.model.is_void)

    def ended_short(self, line):
        return line.model.end and line.model.end < self.today and line.model.is_short()

    def price_through(self, line, last):
        expected = line.model
        return self.less_commission(line, expected.agreed(last)) + expected.production * (
            expected.start <= last
        )

    def earned(self, line, through):
        """Less commission. A line that is billed ahead earns a small shortfall when it ends."""
        expected = line.model
        if self.is_billed_ahead(line) and expected.end and expected.end < through and not expected.is_short():
            return self.price_through(line, expected.end)
        return self.less_commission(line, expected.earned(through)) + expected.production_earned(through)

    def due(self, line, through):
        """The least and the most that a run through that day leaves billed."""
        if not self.is_billed_ahead(line):
            return self.earned(line, through), self.less_commission(
                line, line.model.earned(through)
            ) + line.model.production
        sale = self.sale_of(line)
        last = sale.terms.billed_through([each.model for each in sale.lines], through + self.days_ahead * DAY)
        price = self.price_through(line, last)
        return self.earned(line, min(through, last)) if self.ended_short(line) else price, price

    @rule(days=st.sampled_from([30, 10, 1, 0]))
    def bill_instalments_ahead_by(self, days):
        BillingTerms(billing="delivered", days_ahead=days).save()
        self.days_ahead = days

    @precondition(lambda self: self.sold_lines())
    @rule(days_ago=st.sampled_from([0, 0, 1, 7]))
    def bill(self, days_ago):
        through, before, ids = self.today - days_ago * DAY, billed(), [sale.pk for sale in self.sales]
        for issued in invoicing.issue_invoices(ids, through):
            assert issued.net == sum(line.amount for line in issued.lines.all())
            if not issued.corrects_id:
                for rate, net, tax in issued.taxes:
                    assert tax == self.market.round(Fraction(net * rate) / 100)
                self.invoices.append(issued.pk)
        after = billed()
        for line in self.sold_lines():
            least, most = self.due(line, through)
            assert after[line.pk] >= least, "a day was left out"
            if after[line.pk] > Fraction(before[line.pk]) + line.model.production:
                assert after[line.pk] <= (most if days_ago == 0 else self.due(line, self.today)[1]), (
                    "a day was billed twice"
                )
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

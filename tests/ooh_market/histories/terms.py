"""Billing in advance, agencies, charges, cancellation fees and invoices that are written by hand."""

from decimal import Decimal
from fractions import Fraction

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from ooh_market.billing.invoicing import Written, write_invoice
from ooh_market.billing.models import Invoice
from ooh_market.contracts import charges
from ooh_market.contracts.models import Charge, Contract
from tests.factories import make_advertiser
from tests.ooh_market.histories.model import DAY
from tests.ooh_market.histories.world import AMOUNTS, ANY, World, decimal, pick

CYCLES = st.sampled_from(["four_weeks", "month", "once"])
RATES = st.sampled_from([Decimal(0), Decimal("5.5"), Decimal(19)])


class AgreeingTerms(World):
    def begin(self, draw):
        super().begin(draw)
        self.agency = make_advertiser(is_agency=True, has_one_invoice=draw(st.booleans()))
        if draw(st.booleans()):
            self.bill_in_advance(0, draw(CYCLES), draw(RATES))

    def whole(self, amount):
        return max(self.market.round(Fraction(amount)), self.market.coin)

    def never_invoiced(self):
        invoiced = set(Invoice.objects.values_list("lines__contract", flat=True))
        return [sale for sale in self.sales_that_are("hold", "booked") if sale.pk not in invoiced]

    @precondition(never_invoiced)
    @rule(which=ANY, cycle=CYCLES, on_production=RATES)
    def bill_in_advance(self, which, cycle, on_production):
        sale = pick(self.never_invoiced(), which)
        Contract.objects.filter(pk=sale.pk).update(
            billing="advance", cycle=cycle, production_tax_percent=on_production
        )
        sale.terms.cycle = cycle

    @precondition(lambda self: self.sales_that_are("booked"))
    @rule(which=ANY, percent=st.sampled_from(["15", "12.5", "0"]))
    def sell_through_an_agency(self, which, percent):
        """Also when it has been invoiced, which corrects every line's price."""
        sale = pick(self.sales_that_are("booked"), which)
        stored, sale.terms.commission = sale.stored, Fraction(percent)
        stored.agency, stored.commission_percent = self.agency, Decimal(percent)
        stored.save()

    @precondition(lambda self: self.sales_that_are("booked"))
    @rule(which=ANY, amount=AMOUNTS, rate=RATES, kind=st.sampled_from(["installation", "other"]))
    def add_a_charge(self, which, amount, rate, kind):
        sale, whole = pick(self.sales_that_are("booked"), which), self.whole(amount)
        added = charges.add_charge(
            sale.stored, kind, decimal(whole), tax_percent=rate, day=self.today, by=self.staff
        )
        sale.charges[added.pk] = whole

    def charged(self):
        return [(sale, pk) for sale in self.sales for pk in sale.charges]

    @precondition(charged)
    @rule(which=ANY)
    def withdraw_a_charge(self, which):
        sale, pk = pick(self.charged(), which)
        charges.withdraw_charge(Charge.objects.get(pk=pk), by=self.staff)
        del sale.charges[pk]

    @precondition(lambda self: self.stoppable())
    @rule(which=ANY, notice=st.sampled_from([1, 14, 60]), percent=st.sampled_from([50, 100]))
    def cancel_at_short_notice(self, which, notice, percent):
        sale = pick(self.stoppable(), which)
        Contract.objects.filter(pk=sale.pk).update(notice_days=notice, cancellation_percent=percent)
        last, yesterday = self.today + (notice - 1) * DAY, self.today - DAY
        lost = sum(line.model.agreed(last) - line.model.agreed(yesterday) for line in sale.lines)
        self.cancel(which)
        if fee := self.market.round(self.less_commission(sale.lines[0], lost) * percent / 100):
            sale.charges[Charge.objects.get(contract=sale.pk, kind="cancellation").pk] = fee

    @rule(lines=st.lists(st.tuples(AMOUNTS, RATES), min_size=1, max_size=3))
    def write_an_invoice(self, lines):
        written = [Written("Design", decimal(self.whole(amount)), tax_percent=rate) for amount, rate in lines]
        self.invoices.append(write_invoice(self.agency, "Design work", written).pk)

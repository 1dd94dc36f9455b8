"""The ledger, and how the books stand once everything has finished."""

from fractions import Fraction

from django.db.models import Sum
from hypothesis.stateful import invariant, precondition, rule

from ooh_market.billing.corrections import settle_by_credit
from ooh_market.billing.invoicing import issue_invoices
from ooh_market.billing.models import Invoice, InvoiceLine, Payment, WriteOff
from ooh_market.billing.payments import record_payment
from ooh_market.contracts import changes
from ooh_market.fulfilment.make_goods import find_make_goods
from tests.ooh_market.histories.billing import billed
from tests.ooh_market.histories.model import DAY
from tests.ooh_market.histories.world import World
from waypost.ledger.accruing import post_accrued
from waypost.ledger.balances import trial_balance
from waypost.ledger.models import Account, Leg

EARNED = Account.MEDIA_REVENUE, Account.PRODUCTION_REVENUE, Account.OTHER_REVENUE, Account.COMMISSION
SPENDING = ["ooh_market.cost", "ooh_market.rentstatement"]


class Books(World):
    @invariant()
    def the_ledger_balances(self):
        assert not Leg.objects.values("entry").annotate(sum=Sum("amount")).exclude(sum=0).exists()
        balances, documents = trial_balance(), list(Invoice.objects.values_list("total", "tax"))
        paid = sum(Payment.objects.filter(receipt=None).values_list("amount", flat=True)) + self.on_account
        written_off = sum(WriteOff.objects.values_list("amount", flat=True))
        relieved = sum(each.tax for each in WriteOff.objects.all())
        assert all(
            sum(net + tax for _, net, tax in each.taxes) == each.amount for each in WriteOff.objects.all()
        )
        assert sum(balances.values()) == 0
        spent = Leg.objects.filter(account=Account.CASH, entry__source_type__in=SPENDING).total()
        assert balances.get(Account.CASH, 0) == paid + spent + self.other_cash
        assert (
            balances.get(Account.RECEIVABLE, 0) == sum(total for total, _ in documents) - paid - written_off
        )
        assert balances.get(Account.TAX, 0) == relieved - sum(tax for _, tax in documents)

    @precondition(lambda self: self.sold_lines())
    @rule()
    def accrue(self):
        post_accrued()
        accrued = Leg.objects.filter(entry__source_type="ooh_market.contract", account__in=EARNED).total()
        charged = sum(amount for sale in self.sales for amount in sale.charges.values())
        charged += self.earned_elsewhere()
        assert -accrued == sum(self.earned(line, self.today) for line in self.sold_lines()) + charged

    def wind_up(self):
        """A finished, settled contract was billed exactly what it earned, and leaves nothing open."""
        super().wind_up()
        for sale in self.sales_that_are("booked"):
            if any(not line.model.end or line.model.end >= self.today for line in sale.lines):
                changes.cancel(sale.stored, by=self.staff)
                for line in sale.lines:
                    line.model.cancel(self.today)
        self.today += 32 * DAY  # no more logs are waited for
        for _ in range(2):  # what was never delivered may be billed first, and then made good
            issue_invoices([sale.pk for sale in self.sales], self.today)
            for make_good in find_make_goods():
                settle_by_credit(make_good, by=self.staff)
        on_invoices = billed()
        for sale in self.sales_that_are("booked", "cancelled"):
            excesses = [Fraction(on_invoices[line.pk]) - self.earned(line, self.today) for line in sale.lines]
            # What was given back as goodwill cannot be credited a second time.
            goodwill = InvoiceLine.objects.filter(
                invoice__in=Invoice.objects.of_contract(sale.pk), kind="credit"
            )
            assert min(excesses) >= 0
            assert sum(excesses) <= -sum(line.amount for line in goodwill)
        for invoice in Invoice.objects.with_balance().filter(corrects=None).exclude(balance=0):
            record_payment(invoice, invoice.balance, self.today)
        self.accrue()
        still_open = {Account.RECEIVABLE, Account.UNBILLED_REVENUE, Account.DEFERRED_REVENUE}
        assert not still_open & trial_balance().keys()

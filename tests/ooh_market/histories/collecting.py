"""Receipts, bank files, cards, write-offs and closed months."""

from decimal import Decimal

from django.test import override_settings
from hypothesis import strategies as st
from hypothesis.stateful import invariant, precondition, rule

from ooh_market.billing import payments
from ooh_market.billing.models import Invoice, Receipt
from ooh_market.collecting import receipts
from ooh_market.collecting.ageing import added_up, ageing
from ooh_market.collecting.statements import statement_of
from tests.cards.stand_in import SECRET_KEY, StandIn
from tests.ooh_market.collecting.helpers import load
from tests.ooh_market.histories.billing import PARTS, Billing
from tests.ooh_market.histories.model import DAY
from tests.ooh_market.histories.world import ANY, pick
from waypost.cards.models import CardSettings
from waypost.cards.paying import start_payment
from waypost.cards.syncing import sync
from waypost.ledger.balances import balance, trial_balance
from waypost.ledger.models import Account
from waypost.ledger.months import close_month


def receipt(which, **only):
    found = list(Receipt.objects.with_unapplied().filter(**only).order_by("pk"))
    return pick(found, which) if found else None


class Collecting(Billing):
    def begin(self, draw):
        self.closed, self.stripe = {}, None
        super().begin(draw)

    @precondition(lambda self: self.invoices)
    @rule(which=ANY, part=PARTS, extra=st.sampled_from([0, 50]), days_ago=st.sampled_from([0, 25]))
    def the_bank_reports(self, which, part, extra, days_ago):
        invoice, count = self.invoice(which), Receipt.objects.count()
        amount = Decimal(int(self.part_of(max(invoice.balance, 0), part)) + extra + 1)
        file = (
            f"date,amount,reference\n{self.today - days_ago * DAY},{amount},no. {count}x {invoice.number}\n"
        )
        if load("payments", file).new:
            arrived = Receipt.objects.latest("pk")
            self.on_account += amount * bool(arrived.payer_id)
            self.other_cash += amount * (not arrived.payer_id)
        assert load("payments", file).new == 0

    @precondition(lambda self: self.invoices)
    @rule(which=ANY, other=ANY, step=st.sampled_from(["match", "unmatch", "apply", "pay back", "set aside"]))
    def finance_works_the_queue(self, which, other, step):
        invoice = self.invoice(other)
        if step in ("match", "set aside") and (found := receipt(which, payer=None, is_set_aside=False)):
            receipts.match(found, invoice) if step == "match" else receipts.set_aside(found)
            self.on_account += found.amount * (step == "match")
            self.other_cash -= found.amount
        elif step == "unmatch" and (
            found := receipt(which, payer__isnull=False, source="bank", repayments=None)
        ):
            receipts.unmatch(found)
            self.on_account -= found.amount
            self.other_cash += found.amount
        elif step == "apply" and (found := receipt(which, payer=invoice.payer)):
            receipts.pay_as_far_as_it_goes(found, [invoice.pk])
        elif step == "pay back" and (found := receipt(which, unapplied__gt=0)):
            self.pay_back(found)

    def pay_back(self, found):
        receipts.pay_back(found, found.unapplied, self.today)
        self.on_account -= found.unapplied

    @precondition(lambda self: self.invoices)
    @rule(which=ANY, part=PARTS)
    def write_off_or_put_on_account(self, which, part):
        invoice = self.invoice(which)
        if invoice.balance < 0:
            receipts.put_on_account(invoice)
            assert self.invoice(which).balance == 0
        elif amount := self.part_of(invoice.balance, part):
            payments.write_off(invoice, amount, "Gone")

    @precondition(lambda self: self.invoices)
    @rule(which=ANY, then=st.sampled_from(["", "refund", "failed refund", "chargeback"]))
    def pay_by_card(self, which, then):
        if (amount := Decimal(int((invoice := self.invoice(which)).balance))) < 2:
            return
        stripe = self.stripe = self.stripe or self._set_up_cards()
        payment = start_payment(invoice, amount, str(invoice), return_to="/")
        intent = stripe.pay(payment, fee=0)["payment_intent"]
        payment = sync(payment)
        self.on_account += amount
        assert self.invoice(which).balance == invoice.balance - amount
        if "refund" in then:
            receipts.refund_to_card(Receipt.objects.latest("pk"), Decimal(1), "asked")
            sync(payment)
            self.on_account -= then == "refund"
        if then == "failed refund":
            stripe.fail_refund(stripe.all("refund")[-1])
        if then == "chargeback":
            stripe.charge_back(intent, fee=0)
            self.on_account -= amount
        sync(payment)

    def _set_up_cards(self):
        stripe = StandIn()
        self._undo.callback(stripe.stop)
        self._undo.enter_context(
            override_settings(STRIPE_ADDRESS=stripe.address, STRIPE_CHECKOUT=stripe.address)
        )
        CardSettings(secret_key=SECRET_KEY).save()
        return stripe

    @precondition(lambda self: self.invoices)
    @rule()
    def close_last_month(self):
        last = self.today.replace(day=1) - DAY
        close_month(last)
        self.closed.setdefault(last, trial_balance(last))

    @invariant()
    def closed_months_stand_and_nothing_written_off_is_refunded(self):
        for last, balances in self.closed.items():
            assert trial_balance(last) == balances
        assert not any(each.written_off for each in Invoice.objects.overpaid())

    def wind_up(self):
        for day in (self.today, self.today - 20 * DAY):
            assert added_up(ageing(day)).total == balance(Account.RECEIVABLE, through=day)
        for payer in {each.payer for each in Invoice.objects.all()}:
            closing = statement_of(payer, self.today - 20 * DAY, self.today).closing
            assert closing == balance(Account.RECEIVABLE, party=payer)
        assert not Receipt.objects.with_unapplied().filter(unapplied__lt=0).exists()
        for each in Receipt.objects.not_fully_applied():
            self.pay_back(each)
        super().wind_up()

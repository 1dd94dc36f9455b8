"""Random histories of a trip's sales, checked after each step against a model, Stripe and the ledger.

WAYPOST_HISTORIES=500 runs that many, from a new seed each time.
"""

import os
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from django.db import transaction
from django.test import Client
from django.utils import timezone
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from etourism.bookings import cards, changes, checkout, lifecycle, payments
from etourism.bookings.models import Booking
from etourism.bookings.quotes import Party
from etourism.bookings.seats import seats_taken
from etourism.catalogue.models import Departure
from etourism.departures.cancelling import call_off_stranded, cancel_departure
from tests.etourism.bookings.support import DETAILS, books, hold, make_departure
from waypost.cards.models import CardPayment
from waypost.cards.syncing import sync
from waypost.core.models import Installation
from waypost.errors import Refusal
from waypost.ledger.accruing import post_accrued

HISTORIES = int(os.environ.get("WAYPOST_HISTORIES", 0))
SEATS, ANY = 4, st.integers(0, 11)
DATES = {4: Decimal("100.01"), 12: Decimal("79.99"), 20: Decimal("130.33")}
"""Days ahead, and the price. Cancelling is free until 10 days before, costs half until 3, and then all."""


def cents(amount):
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


@dataclass(eq=False)
class Sale:
    pk: int
    day: date
    size: int
    price: Decimal
    held_until: datetime
    state: str = "held"
    kept: Decimal = Decimal(0)
    money: Decimal = Decimal(0)
    """What it has paid, once every refund that it is due has gone."""

    @property
    def stored(self):
        return Booking.objects.get(pk=self.pk)

    @property
    def charge(self):
        return self.price if self.state == "confirmed" else self.kept


class Sales(RuleBasedStateMachine):
    stripe = None
    seen = Counter()

    def __init__(self):
        super().__init__()
        self.now, self.stack = timezone.now().replace(hour=12), ExitStack()
        self.stack.enter_context(transaction.atomic())
        self.stack.enter_context(patch("django.utils.timezone.now", lambda: self.now))
        clock = SimpleNamespace(time=lambda: self.now.timestamp())
        self.stack.enter_context(patch("tests.cards.stand_in.time", clock))
        self.stack.enter_context(patch("stripe.WebhookSignature.verify_header"))  # it reads the real clock
        self.stripe.objects.clear()
        self.stripe.events.clear()
        Installation(tax_percent=7).save()
        terms = {"balance_days": 8, "free_cancellation_days": 10, "no_refund_days": 3}
        trip = make_departure(days=400, **terms).trip
        self.departures = {
            (day := self.today + timedelta(days)): Departure.objects.create(
                trip=trip, date=day, seats=SEATS, price=price
            )
            for days, price in DATES.items()
        }
        self.sales, self.called_off, self.unheard = [], set(), []

    def teardown(self):
        transaction.set_rollback(True)
        self.stack.close()

    @property
    def today(self):
        return self.now.date()

    def taken(self, day, besides=None):
        live = (
            each
            for each in self.sales
            if each.state == "confirmed" or (each.state == "held" and each.held_until > self.now)
        )
        return sum(each.size for each in live if each.day == day and each is not besides)

    def has_room(self, day, size, besides=None):
        return day >= self.today and day not in self.called_off and self.taken(day, besides) + size <= SEATS

    def fee_percent(self, sale):
        left = (sale.day - self.today).days
        return 100 if left < 3 else 50 if left < 10 else 0

    def confirmed(self):
        return [each for each in self.sales if each.state == "confirmed"]

    def attempt(self, is_allowed, action):
        if is_allowed:
            return action() or True
        with pytest.raises(Refusal):
            action()
        return False

    def settle(self, sale, name):
        sale.money = min(sale.money, sale.charge)
        self.seen[name] += 1

    def open_card_page(self, sale, amount):
        self.stripe_reports(False)  # opening a page asks about the last one
        if sale.state != "held" and not (amount := min(amount, sale.stored.balance)):
            return
        cards.payment_page(sale.stored, amount)

    @rule(which=ANY, size=st.integers(1, 3), in_full=st.booleans(), pays_at_once=st.booleans())
    def check_out(self, which, size, in_full, pays_at_once):
        self.stripe_reports(False)
        day, departure = list(self.departures.items())[which % 3]
        if booking := self.attempt(self.has_room(day, size), lambda: hold(departure, Party(size))):
            checkout.give_details(booking, checkout.Details(**DETAILS), "card")
            sale = Sale(booking.pk, day, size, departure.price * size, self.now + timedelta(minutes=30))
            self.sales.append(sale)
            assert booking.due_now == (sale.price if (day - self.today).days <= 8 else cents(sale.price / 4))
            cards.payment_page(booking, sale.price if in_full else booking.due_now)
            if pays_at_once:
                self.pay(len(self.open_pages()) - 1)
                self.stripe_reports(False)

    def open_pages(self):
        return [each for each in self.stripe.all("checkout.session") if each["status"] == "open"]

    @precondition(lambda self: self.open_pages())
    @rule(which=ANY)
    def pay(self, which):
        pages = self.open_pages()
        self.stripe.pay(session_id := pages[which % len(pages)]["id"])
        self.unheard.append(CardPayment.objects.get(session_id=session_id))

    @precondition(lambda self: self.stripe.events)
    @rule(again_later=st.booleans())
    def stripe_reports(self, again_later):
        for payment in self.unheard:
            [sale] = [each for each in self.sales if each.pk == payment.record_id]
            if sale.state == "held":
                sale.state = "confirmed" if self.has_room(sale.day, sale.size, sale) else "expired"
                if sale.held_until <= self.now:
                    self.seen[f"late and {sale.state}"] += 1
            sale.money += payment.amount
            self.settle(sale, "paid")
            sync(payment)  # in the order that they paid, which a repeated webhook need not keep
        self.unheard = []
        assert set(self.stripe.deliver(Client(), keep=again_later)) <= {200}

    @rule(
        time=st.sampled_from([timedelta(minutes=31), timedelta(minutes=31), timedelta(days=3)]),
        job=st.booleans(),
    )
    def time_passes(self, time, job):
        self.now += time
        if job:
            lifecycle.expire_overdue()
            payments.ask_for_balances()

    @precondition(lambda self: any(each.state == "held" and each.day >= self.today for each in self.sales))
    @rule()
    def a_hold_runs_out_and_its_seats_are_sold(self):
        self.time_passes(timedelta(minutes=31), False)
        late = next(each for each in self.sales if each.state == "held" and each.day >= self.today)
        if size := SEATS - self.taken(late.day):
            self.check_out(list(self.departures).index(late.day), size, True, True)

    @precondition(confirmed)
    @rule(which=ANY)
    def open_the_balances_page(self, which):
        sale = self.pick(which)
        self.open_card_page(sale, sale.price)

    def pick(self, which):
        return self.confirmed()[which % len(self.confirmed())]

    @precondition(confirmed)
    @rule(which=ANY)
    def cancel(self, which):
        sale = self.pick(which)
        if self.attempt(sale.day >= self.today, lambda: changes.cancel(sale.stored)):
            fee = 0 if sale.day in self.called_off else cents(sale.price * self.fee_percent(sale) / 100)
            sale.state, sale.kept = "cancelled", min(Decimal(fee), sale.money)
            self.settle(sale, "cancelled with a fee" if sale.kept else "cancelled")

    @precondition(confirmed)
    @rule(which=ANY, to=ANY)
    def change_date(self, which, to):
        sale, (day, departure) = self.pick(which), list(self.departures.items())[to % 3]
        price = max(Decimal(0), sale.price + (departure.price - self.departures[sale.day].price) * sale.size)
        is_free = not self.fee_percent(sale) and sale.day not in self.called_off
        is_allowed = is_free and day != sale.day and self.has_room(day, sale.size)
        if self.attempt(is_allowed, lambda: changes.change_date(sale.stored, day, None, price)):
            sale.day, sale.price = day, price
            self.settle(sale, "moved")

    @precondition(confirmed)
    @rule(which=ANY, amount=st.sampled_from([Decimal("0.01"), Decimal(33), Decimal(150)]))
    def refund_part(self, which, amount):
        sale = self.pick(which)
        if self.attempt(amount <= sale.price, lambda: payments.refund(sale.stored, amount)):
            sale.price -= amount
            self.settle(sale, "reduced")

    @precondition(confirmed)
    @rule(which=ANY)
    def refund_in_stripes_dashboard(self, which):
        self.jobs_run()
        sale = self.confirmed() and self.pick(which)
        payment = sale and CardPayment.objects.of(sale.stored).paid().first()
        if payment and payment.refundable >= 20:
            self.stripe.refund(payment.intent_id, 2000)
            sync(payment)
            sale.price, sale.money = sale.price - 20, sale.money - 20

    @precondition(lambda self: len(self.sales) > 2)
    @rule(which=ANY)
    def call_off_a_departure(self, which):
        day, departure = list(self.departures.items())[which % 3]
        if self.attempt(
            day >= self.today and day not in self.called_off, lambda: cancel_departure(departure)
        ):
            self.called_off.add(day)

    @rule()
    def jobs_run(self):
        self.stripe_reports(False)
        call_off_stranded()
        for sale in self.sales:
            is_live = sale.state == "confirmed" or (sale.state == "held" and sale.held_until > self.now)
            if is_live and sale.day in self.called_off:
                sale.state = "cancelled"
                self.settle(sale, "called off")
        for payment in CardPayment.objects.paid():
            sync(payment)
        for sale in self.sales:
            intents = CardPayment.objects.of(sale.stored).paid().values_list("intent_id", flat=True)
            at_stripe = sum(self.stripe.objects[each]["amount"] for each in intents)
            at_stripe -= sum(
                each["amount"] for each in self.stripe.all("refund") if each["payment_intent"] in intents
            )
            assert at_stripe == sale.money * 100 == sale.stored.paid * 100

    @invariant()
    def seats_are_as_sold_and_never_oversold(self):
        for day, departure in self.departures.items():
            assert seats_taken(departure) == self.taken(day) <= SEATS

    @invariant()
    def the_ledger_holds_what_was_paid_and_earned(self):
        post_accrued()
        for sale in self.sales:
            booking = sale.stored
            assert booking.price == sale.price
            assert booking.paid - cards.going_back(booking) == sale.money
            earned = sale.charge if sale.state != "confirmed" or sale.day <= self.today else 0
            tax = cents(Decimal(earned) * 7 / 107)
            expected = {
                "cash": booking.paid,
                "trip_revenue": tax - earned,
                "tax": -tax,
                "deferred_revenue": min(0, earned - booking.paid),
                "unbilled_revenue": max(0, earned - booking.paid),
            }
            assert books(booking) == {account: amount for account, amount in expected.items() if amount}


def test_seats_and_money_are_right_whatever_happens_in_whatever_order(stripe):
    Sales.stripe = stripe
    options = settings(
        max_examples=HISTORIES or 6,
        derandomize=not HISTORIES,
        stateful_step_count=30,
        phases=[Phase.generate],
    )
    run_state_machine_as_test(Sales, settings=options)
    assert Sales.seen["paid"], Sales.seen

"""Dated rates, floors, and prices that wait for an owner."""

from copy import copy
from decimal import Decimal
from fractions import Fraction
from functools import partial

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from ooh_market.contracts import approvals, changes, negotiation
from ooh_market.contracts.floors import Standing, is_approved
from ooh_market.pricing import bulk
from tests.factories import make_user
from tests.ooh_market.histories.model import DAY, days
from tests.ooh_market.histories.world import AMOUNTS, ANY, World, decimal, pick
from waypost.errors import Refusal

# Days until it begins, and its length in days (none is until the next change).
WHEN = st.tuples(st.sampled_from([0, 3, 9, 30]), st.sampled_from([None, None, 1, 10, 40]))
ANSWERS = st.sampled_from([True, True, False, None])
"""Approved, declined, or left waiting."""


def prices(sale):
    return [(line.pk, line.model.start, line.model.end, line.model.price) for line in sale.lines]


class Rating(World):
    def begin(self, draw):
        super().begin(draw)
        self.seller, self.requests = make_user(role="sales"), {}
        if draw(st.booleans()):
            self.change_the_card("rate", "percent", 20, [], draw(WHEN))
        if draw(st.booleans()):
            self.change_the_card("floor", "percent_of_rate", 90, [], (0, None))

    def change_the_card(self, what, how, value, ids, when):
        first = self.today + when[0] * DAY
        last = when[1] and first + (when[1] - 1) * DAY
        change = bulk.BulkChange(how, Decimal(value), first, last, what, faces=ids or list(self.faces))
        bulk.confirm(change, bulk.preview(change).version, by=self.staff)
        for pk in change.faces:
            self.faces[pk].change(self.market, what, how, Fraction(value), first, last)

    @rule(percent=st.sampled_from([5, 50, -30]), when=WHEN)
    def change_every_rate(self, percent, when):
        self.change_the_card("rate", "percent", percent, [], when)

    @rule(what=st.sampled_from(["rate", "floor"]), which=ANY, amount=AMOUNTS, when=WHEN)
    def set_a_rate_or_floor(self, what, which, amount, when):
        self.change_the_card(what, "set", amount, [pick(list(self.faces), which)], when)

    def ask(self, sale, step, apply, is_approved_at_once, lines, added=None):
        """Sales take a step. `apply` does to a line's model what the step would."""
        is_below = False
        for line in lines:
            apply(after := copy(line.model))
            last = after.end or max(after.start, self.today) + 363 * DAY
            if added or after.agreed(last) < line.model.agreed(last):
                is_below |= after.is_below_floor(added or days(after.start, last), sale.terms.commission)

        def take():
            for line in lines:
                apply(line.model)
                if added:
                    line.notes["given_up"] = False

        if not (approval := approvals.take_or_ask(partial(step, by=self.seller))):
            assert not is_below or is_approved(sale.stored, Standing.of(sale.stored).version)
            take()
            return
        assert is_below
        if len(approval.step) > 1:  # it was added to one that waits
            earlier = self.requests[sale][2]
            self.requests[sale] = approval, prices(sale), lambda: (earlier(), take())
        else:
            self.requests[sale] = approval, prices(sale), take
        if is_approved_at_once is not None:
            assert self.answer(sale, is_approved_at_once) == is_approved_at_once

    def answer(self, sale, approves):
        approval, asked_of, take = self.requests.pop(sale)
        try:
            if approves:
                approvals.approve(approval, by=self.staff)
                assert prices(sale) == asked_of, "another version was approved"
                take()
                return True
        except Refusal:
            pass
        approvals.decline(approval, "No.", by=self.staff)
        return False

    @precondition(lambda self: self.requests)
    @rule(which=ANY)
    def approve_later(self, which):
        sale = pick(list(self.requests), which)
        self.answer(sale, "renewed" not in sale.notes)

    @precondition(lambda self: self.sales_that_are("hold"))
    @rule(which=ANY, percent=st.sampled_from([2, 15, 60]), answer=ANSWERS)
    def sales_give_a_discount(self, which, percent, answer):
        sale = pick(self.sales_that_are("hold"), which)
        step = partial(negotiation.agree_discount, sale.stored, Decimal(percent))
        self.ask(sale, step, lambda line: line.discount(percent), answer, sale.lines)

    @precondition(lambda self: self.correctable())
    @rule(which=ANY, percent=st.sampled_from([98, 80, 30, 120]), answer=ANSWERS)
    def sales_agree_a_price(self, which, percent, answer):
        line = pick(self.correctable(), which)
        if (price := self.market.round(Fraction(line.model.price) * percent / 100)) != line.model.price:
            step = partial(negotiation.agree_price, line.stored, decimal(price))
            self.ask(self.sale_of(line), step, lambda each: each.agree(price), answer, [line])

    @precondition(lambda self: self.extendable())
    @rule(which=ANY, more=st.sampled_from([14, 1, 31]), answer=ANSWERS)
    def sales_extend(self, which, more, answer):
        sale, line = pick(self.extendable(), which)
        added = days(line.model.end + DAY, line.model.end + more * DAY)
        step = partial(changes.extend, sale.stored, added[-1], only=line.stored)
        self.ask(sale, step, lambda each: each.move_end(added[-1]), answer, [line], added)

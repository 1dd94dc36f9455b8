"""Rates, seasons, and every step from a hold to the end of a contract."""

from copy import copy
from decimal import Decimal
from fractions import Fraction

from hypothesis import strategies as st
from hypothesis.stateful import invariant, precondition, rule

from billboards.inventory.models import Face
from billboards.occupancy.windows import Window
from ooh_market.contracts import changes, holds, negotiation, plans, renewals
from ooh_market.contracts.models import ContractLine
from ooh_market.pricing.models import Discount, Season
from tests.factories import make_advertiser, make_face, make_screen
from tests.files.support import load
from tests.ooh_market.histories import model
from tests.ooh_market.histories.model import DAY
from tests.ooh_market.histories.world import AMOUNTS, ANY, Line, Sale, World, decimal, pick

PERIODS = st.sampled_from(["week", "month", "four_weeks", "day"])
FACES = st.tuples(st.booleans(), AMOUNTS, PERIODS, st.sampled_from(["0", "100.50"]))
# Days until it starts, its length in days (none is until further notice), and whether it rests at weekends.
TERMS = st.tuples(st.integers(0, 6), st.sampled_from([28, 7, 10, 45, None]), st.booleans())
WANTED = st.lists(st.tuples(FACES, TERMS), min_size=1, max_size=2)
WEEKDAYS = (0, 1, 2, 3, 4)
LONG_FLIGHT, ITS_DISCOUNT = 28, 7
MOST_SALES = 4


class Selling(World):
    def begin(self, draw):
        super().begin(draw)
        self.faces, self.seasons = {}, {}
        Discount.objects.create(name="Long flight", percent=ITS_DISCOUNT, minimum_days=LONG_FLIGHT)
        self.add_a_season(draw(st.integers(0, 20)), 14, 25)
        self.hold(draw(WANTED), is_accepted=True)

    def new_face(self, is_screen, rate, period, production):
        card = {"rate": rate, "rate_period": period, "production_charge": Decimal(production)}
        face = (
            make_screen(opens_at=10, closes_at=11, spot_seconds=60, **card)
            if is_screen
            else make_face(**card)
        )
        self.faces[face.pk] = model.Face(is_screen, Fraction(rate), period, Fraction(production))
        return face

    def as_held(self, stored, start, end, weekdays):
        standing = ITS_DISCOUNT if end and (end - start).days + 1 >= LONG_FLIGHT else 0
        face = self.faces[stored.face_id]
        return Line(stored.pk, model.Line(self.market, face, start, end, standing, weekdays))

    def running(self, sale):
        return [line for line in sale.lines if not line.model.end or line.model.end >= self.today]

    @precondition(lambda self: self.faces)
    @rule(which=ANY, rate=AMOUNTS, period=PERIODS, production=AMOUNTS)
    def edit_a_rate(self, which, rate, period, production):
        pk = pick(list(self.faces), which)
        Face.objects.filter(pk=pk).update(rate=rate, rate_period=period, production_charge=production)
        vars(self.faces[pk]).update(rate=Fraction(rate), period=period, production=Fraction(production))

    @rule(
        starts=st.integers(-20, 30), days=st.integers(1, 60), percent=st.sampled_from([50, 25, 3, -10, -100])
    )
    def add_a_season(self, starts, days, percent):
        season = model.Season(self.today + starts * DAY, self.today + (starts + days) * DAY, percent)
        self.market.seasons.append(season)
        self.seasons[season] = Season.objects.create(
            name="Season", first_day=season.first, last_day=season.last, percent=percent
        )

    @precondition(lambda self: self.seasons)
    @rule(which=ANY, percent=st.sampled_from([None, 80, -20]))
    def edit_or_delete_a_season(self, which, percent):
        season = pick(self.market.seasons, which)
        if percent is None:
            self.market.seasons.remove(season)
            self.seasons.pop(season).delete()
        else:
            season.percent = percent
            Season.objects.filter(pk=self.seasons[season].pk).update(percent=percent)

    @precondition(lambda self: len(self.sales) < MOST_SALES)
    @rule(wanted=WANTED, is_accepted=st.booleans())
    def hold(self, wanted, is_accepted):
        plan, lines = plans.start_plan(make_advertiser()), []
        for card, (wait, length, rests) in wanted:
            face, start = self.new_face(*card), self.today + wait * DAY
            end = length and start + (length - 1) * DAY
            windows = [Window(weekdays=WEEKDAYS)] if rests and end and face.is_digital else []
            [stored] = plans.add_faces(plan, [face], start, end, windows=windows)
            lines.append(self.as_held(stored, start, end, WEEKDAYS if windows else range(7)))
        holds.hold(plan, by=self.staff)
        self.sales.append(sale := Sale(plan.pk, "hold", lines))
        if is_accepted:
            self.book(sale)

    def acceptable(self):
        return [sale for sale in self.sales_that_are("hold") if self.running(sale) == sale.lines]

    def book(self, sale):
        holds.accept(sale.stored, by=self.staff, waive_rules=True)
        sale.status = "booked"

    @precondition(acceptable)
    @rule(which=ANY)
    def accept(self, which):
        self.book(pick(self.acceptable(), which))

    @precondition(lambda self: self.sales_that_are("hold"))
    @rule(which=ANY, percent=st.sampled_from([10, 33, 0, 100]))
    def discount(self, which, percent):
        sale = pick(self.sales_that_are("hold"), which)
        negotiation.agree_discount(sale.stored, Decimal(percent), by=self.staff)
        for line in sale.lines:
            line.model.discount(percent)

    def correctable(self):
        lines = [line for sale in self.sales_that_are("hold", "booked") for line in sale.lines]
        return [
            line
            for line in lines
            if any(map(line.model.booked, line.model.days_through(self.today + 99 * DAY)))
        ]

    @precondition(correctable)
    @rule(which=ANY, price=AMOUNTS)
    def correct_a_price(self, which, price):
        line = pick(self.correctable(), which)
        if (whole := self.market.round(Fraction(price))) != line.model.price:
            negotiation.agree_price(line.stored, price, by=self.staff)
            line.model.agree(whole)

    def extendable(self):
        return [
            (sale, line)
            for sale in self.sales_that_are("booked")
            for line in sale.lines
            if line.model.end and line.model.end >= self.today and "renewed" not in sale.notes
        ]

    @precondition(extendable)
    @rule(which=ANY, days=st.sampled_from([14, 1, 3, 31]))
    def extend(self, which, days):
        sale, line = pick(self.extendable(), which)
        last = line.model.end + days * DAY
        changes.extend(sale.stored, last, by=self.staff, only=line.stored)
        line.model.move_end(last)
        line.notes["given_up"] = False

    def stoppable(self):
        return [sale for sale in self.sales_that_are("booked") if self.running(sale)]

    @precondition(stoppable)
    @rule(which=ANY, days=st.integers(-1, 9))
    def end_early(self, which, days):
        sale = pick(self.stoppable(), which)
        last = max(self.today + days * DAY, *(line.model.start for line in sale.lines))
        if lines := [line for line in sale.lines if not line.model.end or line.model.end > last]:
            changes.end_early(sale.stored, last, by=self.staff)
        for line in lines:
            line.model.move_end(last)

    @precondition(stoppable)
    @rule(which=ANY)
    def cancel(self, which):
        sale = pick(self.stoppable(), which)
        changes.cancel(sale.stored, by=self.staff)
        sale.status = "cancelled"
        for line in sale.lines:
            line.model.cancel(self.today)

    def kept(self, sale):
        return [line for line in sale.lines if not line.notes.get("given_up")]

    def renewable(self):
        return [
            sale
            for sale in self.sales_that_are("booked")
            if "renewed" not in sale.notes
            and self.kept(sale)
            and all(line.model.end and (line.model.end - line.model.start).days > 2 for line in sale.lines)
        ]

    @precondition(renewable)
    @rule(which=ANY)
    def renew(self, which):
        sale = pick(self.renewable(), which)
        renewal, lines = renewals.renew(sale.stored, by=self.staff), []
        for old in self.kept(sale):
            start = max(old.model.end + DAY, self.today)
            stored = renewal.lines.get(face=old.stored.face)
            lines.append(
                self.as_held(stored, start, start + (old.model.end - old.model.start), old.model.weekdays)
            )
        sale.notes["renewed"] = True
        self.sales.append(Sale(renewal.pk, "hold", lines, terms=copy(sale.terms)))

    @precondition(lambda self: len(self.sales) < MOST_SALES)
    @rule(card=FACES, term=TERMS, price=AMOUNTS)
    def import_a_contract(self, card, term, price):
        face, start = self.new_face(*card), self.today + (term[0] + 1) * DAY
        end, whole = term[1] and start + (term[1] - 1) * DAY, self.market.round(Fraction(price))
        row = f"I-{face.pk},{make_advertiser()},{face.code},{start},{end or ''},1,{decimal(whole)}"
        load("contracts", file := f"reference,advertiser,face,start,end,slots,price\n{row}")
        stored = ContractLine.objects.get(face=face)
        line = self.as_held(stored, start, end, range(7))
        line.model.agree(whole)
        line.model.production = 0
        self.sales.append(Sale(stored.contract_id, "booked", [line], {"file": file}))

    @precondition(lambda self: any("file" in sale.notes for sale in self.sales))
    @rule(which=ANY)
    def import_the_same_file_again(self, which):
        """The model does nothing, whatever has become of the contract since."""
        load("contracts", pick([sale.notes["file"] for sale in self.sales if "file" in sale.notes], which))

    @invariant()
    def a_sold_days_price_never_moves(self):
        stored = ContractLine.objects.in_bulk()
        for line in (line for sale in self.sales for line in sale.lines):
            found, expected = stored[line.pk], line.model
            assert (found.start, found.end) == (expected.start, expected.end)
            assert (found.price, found.production_charge) == (expected.price, expected.production)

    @invariant()
    def any_days_cost_what_they_were_sold_for(self):
        stored = ContractLine.objects.in_bulk()
        for line in (line for sale in self.sales for line in sale.lines):
            for through in (self.today, self.today + 9 * DAY):
                assert stored[line.pk].basis.agreed(line.model.start, through) == line.model.agreed(through)

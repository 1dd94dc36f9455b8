"""Leases, the rent run and costs, beside a model that works out each lease year afresh."""

from datetime import date
from decimal import Decimal
from fractions import Fraction

from dateutil.relativedelta import relativedelta
from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from billboards.inventory.models import Face
from ooh_market.profit.report import Report, added_up
from ooh_market.rent.accruals import accrue_rent
from ooh_market.rent.models import RentLine
from ooh_market.rent.statements import last_month_end, run_rent
from ooh_market.sites.models import Cost, Lease
from tests.ooh_market.histories.model import DAY
from tests.ooh_market.histories.world import AMOUNTS, ANY, World, decimal, pick
from tests.ooh_market.sites.leasing import make_lease
from waypost.ledger.balances import trial_balance
from waypost.ledger.models import PROFIT_COLUMNS, Account, Leg

NET_MEDIA = [Account.MEDIA_REVENUE, Account.COMMISSION, Account.REVENUE_CREDITED]
RULES = st.sampled_from([(0, ""), (20, "greater"), ("12.5", "sum")])
# Days ago that it began, so that some reach an anniversary, and whether the old system paid until today.
BEGINNINGS = st.tuples(st.sampled_from([0, 40, 340, 360]), st.booleans())


class Leasing(World):
    def begin(self, draw):
        super().begin(draw)
        self.most_due = {}
        self.add_a_lease(draw(AMOUNTS), draw(RULES), draw(BEGINNINGS))

    @precondition(lambda self: Lease.objects.count() < 2)
    @rule(rent=AMOUNTS, sharing=RULES, beginning=BEGINNINGS)
    def add_a_lease(self, rent, sharing, beginning):
        terms = {"annual_rent": self.coins(rent), "yearly_rise": 3, "share": sharing[0], "rule": sharing[1]}
        paid_through = self.today if beginning[1] else None
        make_lease(Face.objects.all(), self.today - beginning[0] * DAY, paid_through=paid_through, **terms)

    @rule(which=ANY, rent=AMOUNTS, ends_in=st.sampled_from([None, 0, 9]))
    def correct_a_lease(self, which, rent, ends_in):
        lease = pick(Lease.objects.all(), which)
        lease.annual_rent = self.coins(rent)
        lease.end = None if ends_in is None else self.today + ends_in * DAY
        lease.save()
        lease.faces.set(Face.objects.all())

    @rule(which=ANY, amount=AMOUNTS, deletes=st.booleans())
    def spend(self, which, amount, deletes):
        if deletes:
            Cost.objects.filter(pk__in=Cost.objects.values("pk")[:1]).delete()
        face = pick(Face.objects.all(), which)
        Cost.objects.create(face=face, date=self.today - which * DAY, amount=self.coins(amount))
        spent = sum(cost.amount for cost in Cost.objects.all())
        assert (
            Leg.objects.filter(entry__source_type="ooh_market.cost", account="other_costs").total() == spent
        )

    @rule()
    def pay_the_rent(self):
        through = last_month_end()
        run_rent(through, paid_on=self.today)
        assert run_rent(through, paid_on=self.today) == []
        for lease in Lease.objects.all():
            stated = sum(line.amount for line in RentLine.objects.filter(lease=lease))
            due = self.rent_of(lease, through, is_due=True)
            assert stated >= due, "rent was left out"
            self.most_due[lease.pk] = max(self.most_due.get(lease.pk, 0), due)
            assert stated == self.most_due[lease.pk], "rent was paid twice"
        self.rent_has_accrued()

    @rule()
    def rent_has_accrued(self):
        accrue_rent()
        for lease in Lease.objects.all():
            assert Leg.objects.of_source(lease).filter(account="rent").total() == self.rent_of(
                lease, self.today
            )
        books, rows = trial_balance(), Report(date(2025, 1, 1), date(2040, 1, 1)).rows("site")
        assert added_up(rows).money.profit == -sum(books.get(each, 0) for each in PROFIT_COLUMNS)

    def wind_up(self):
        super().wind_up()
        self.pay_the_rent()

    def coins(self, amount):
        return decimal(self.market.round(Fraction(amount)))

    def rent_of(self, lease, through, is_due=False):
        """All of it or, with `is_due`, what the landlord may ask of this system by then."""
        total, paid, end = Decimal(0), lease.paid_through or date.min, lease.end or date.max
        for number in range(4):
            first, after = (lease.start + relativedelta(years=each) for each in (number, number + 1))
            last = min(after - DAY, end)
            if first > min(through, end) or (is_due and last <= paid):
                continue
            rent, true_up = self.year_so_far(lease, number, first, after, last, min(through, last))
            total += rent + (true_up if not is_due or last <= through else 0)
            if is_due and paid >= first:
                total -= self.year_so_far(lease, number, first, after, last, min(through, paid))[0]
        return total

    def year_so_far(self, lease, number, first, after, last, day):
        annual = Fraction(self.coins(Fraction(lease.annual_rent) * Fraction(103, 100) ** number))
        fixed, whole = (
            self.coins(annual * ((to - first).days + 1) / (after - first).days) for to in (day, last)
        )
        legs = Leg.objects.filter(face__in=lease.faces.all(), account__in=NET_MEDIA, day__range=(first, day))
        share = self.coins(Fraction(max(-legs.total(), 0) * lease.share) / 100)
        if lease.rule == "greater" and lease.annual_rent:
            return fixed, max(share - whole, 0)
        return fixed + share, 0

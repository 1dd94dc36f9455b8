"""Spots that are won at auction, whose plays come soon, late or never, and their monthly statements."""

from collections import defaultdict
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from billboards.playout.models import WonSpot
from ooh_market.programmatic.models import Auction, Buyer, BuyerStatement, Win
from ooh_market.programmatic.settling import KEPT_FOR, settle
from ooh_market.programmatic.statements import invoice_statement
from tests.billboards.support import make_creative
from tests.factories import make_advertiser, make_screen
from tests.ooh_market.histories.world import AMOUNTS, ANY, World
from tests.ooh_market.programmatic.bidders import play
from waypost.ledger.accruing import post_accrued
from waypost.ledger.models import Account, Leg


class Auctioning(World):
    def begin(self, draw):
        super().begin(draw)
        self.buyer, self.unreported, self.won_by_month = None, [], defaultdict(Fraction)

    @rule(cpm=AMOUNTS, reported=st.integers(0, 4))
    def win_four_spots(self, cpm, reported):
        if not self.buyer:
            self.buyer = Buyer.objects.create(name="Bidder", payer=make_advertiser(), floor=1)
            self.auctioned, self.won_with = [make_screen(), make_screen()], make_creative()
        first = self.now() - timedelta(hours=2) + timedelta(minutes=Auction.objects.count())
        auction = Auction.objects.create(buyer=self.buyer, start=first)
        for number in range(4):
            start, spot_length = first + timedelta(seconds=10 * number), timedelta(seconds=10)
            spot = WonSpot.objects.create(
                face=self.auctioned[number % 2], start=start, end=start + spot_length, creative=self.won_with
            )
            terms = {"cpm": cpm, "impressions": Decimal("14.2"), "leeway": spot_length / 2}
            self.unreported.append(Win.objects.create(spot=spot, auction=auction, start=start, **terms))
        self.report_won_spots(reported)

    @precondition(lambda self: self.unreported)
    @rule(count=ANY)
    def report_won_spots(self, count):
        for win in self.unreported[:count]:
            play(win, win)
            if win.start >= self.now() - KEPT_FOR:
                self.won_by_month[win.start.date().replace(day=1)] += Fraction(win.cpm) * Fraction(
                    142, 10_000
                )
        del self.unreported[:count]
        settle(KEPT_FOR)

    @precondition(lambda self: self.won_by_month)
    @rule()
    def invoice_the_buyers(self):
        self.invoices += [invoice_statement(each).pk for each in BuyerStatement.objects.to_invoice()]
        post_accrued()
        expected = {month: self.market.round(exact) for month, exact in self.won_by_month.items()}
        statements = list(BuyerStatement.objects.with_invoiced())
        assert {each.month: each.amount for each in statements} == expected
        for each in statements:
            assert each.invoiced == (each.amount if each.has_ended else 0)
            assert -Leg.objects.of_source(each).filter(account=Account.MEDIA_REVENUE).total() == each.amount

    def wind_up(self):
        if self.won_by_month:
            self.time_passes(31)
        self.invoice_the_buyers()
        super().wind_up()

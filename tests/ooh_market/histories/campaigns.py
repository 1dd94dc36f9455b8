"""Impression campaigns: plays that come late, audiences that are revised, and invoices in between."""

from dataclasses import dataclass, field
from datetime import date
from fractions import Fraction

from hypothesis import strategies as st
from hypothesis.stateful import invariant, precondition, rule

from billboards.delivery.plays import PlayReport, record_plays
from billboards.inventory.models import Face
from ooh_market.billing import corrections, invoicing
from ooh_market.billing.models import Invoice, InvoiceLine
from ooh_market.campaigns.offers import Brief
from ooh_market.campaigns.progress import Progress
from ooh_market.campaigns.selling import change_campaign, hold_campaign
from ooh_market.contracts import changes, holds
from ooh_market.contracts.models import Contract
from tests.billboards.delivery.helpers import make_creative
from tests.factories import make_advertiser, make_screen
from tests.ooh_market.histories.delivering import LOOP, opening
from tests.ooh_market.histories.model import DAY, days
from tests.ooh_market.histories.world import ANY, World, decimal, pick

PLAYS_A_WEEK = 7 * 60  # of the whole loop


@dataclass
class Campaign:
    pk: int
    first: date
    last: date
    goal: int
    cpm: Fraction
    a_play: int = 1000
    """The impressions that the forecast now gives each."""
    plays: dict = field(default_factory=dict)
    """By day and screen."""
    frozen: dict = field(default_factory=dict)
    """The plays that were invoiced, and their impressions."""
    is_cancelled: bool = False

    @property
    def stored(self):
        return Contract.objects.get(pk=self.pk)

    def impressions(self, key):
        plays, impressions = self.frozen.get(key, (0, 0))
        return impressions + (self.plays[key] - plays) * self.a_play

    @property
    def delivered(self):
        return sum(self.impressions(key) for key in self.plays if key[0] <= self.last)


class SellingImpressions(World):
    def begin(self, draw):
        self.campaign = None
        super().begin(draw)

    def worth(self, impressions):
        return self.market.round(min(impressions, self.campaign.goal) * self.campaign.cpm / 1000)

    def earned_elsewhere(self):
        return super().earned_elsewhere() + (self.worth(self.campaign.delivered) if self.campaign else 0)

    def is_running(self):
        return self.campaign and not self.campaign.is_cancelled and self.today <= self.campaign.last

    @precondition(lambda self: not self.campaign)
    @rule(
        goal=st.sampled_from([30_000, 170_003]),
        cpm=st.sampled_from(["8", "12.35"]),
        billing=st.sampled_from(["advance", "delivered"]),
    )
    def sell_impressions(self, goal, cpm, billing):
        hours = {
            "opens_at": 10,
            "closes_at": 11,
            "spot_seconds": 60,
            "weekly_impressions": 1000 * PLAYS_A_WEEK,
        }
        first, last, rate = self.today + DAY, self.today + 14 * DAY, self.market.round(Fraction(cpm))
        brief = Brief(first, last, goal, screens=[make_screen(**hours) for _ in range(2)], cpm=decimal(rate))
        contract = hold_campaign(make_advertiser(), brief, by=self.staff)
        holds.accept(contract, by=self.staff)
        Contract.objects.filter(pk=contract.pk).update(billing=billing)
        for line in contract.lines.all():
            make_creative(line.flight)
        self.campaign = Campaign(contract.pk, first, last, goal, rate)
        self.time_passes(3)
        self.report_impressions(0, 0, 5)

    @precondition(lambda self: self.campaign)
    @rule(which=ANY, screen=st.integers(0, 1), plays=st.sampled_from([1, 4, 10]))
    def report_impressions(self, which, screen, plays):
        """For any day so far, so many come after their invoice."""
        campaign = self.campaign
        line = campaign.stored.lines.all()[screen]
        for day in days(campaign.first, min(campaign.last, self.today))[which % 3 :: 2]:
            campaign.plays[day, screen] = total = max(campaign.plays.get((day, screen), 0), plays)
            creative = line.flight.creatives.get().pk
            record_plays(
                line.face, [PlayReport(creative, opening(day) + each * LOOP, 60) for each in range(total)]
            )

    @precondition(lambda self: self.campaign)
    @rule(a_play=st.sampled_from([700, 1000, 1913]))
    def revise_the_audience(self, a_play):
        Face.objects.filter(contract_lines__contract=self.campaign.pk).update(
            weekly_impressions=a_play * PLAYS_A_WEEK
        )
        self.campaign.a_play = a_play

    def billed_for_impressions(self):
        return sum(InvoiceLine.objects.filter(contract=self.campaign.pk).values_list("amount", flat=True))

    @precondition(lambda self: self.campaign)
    @rule(days_ago=st.sampled_from([0, 0, 2]))
    def bill_impressions(self, days_ago):
        campaign, through = self.campaign, self.today - days_ago * DAY
        if any(not each.corrects_id for each in invoicing.issue_invoices([campaign.pk], through)):
            for key in [key for key in campaign.plays if key[0] <= min(through, campaign.last)]:
                campaign.frozen[key] = campaign.plays[key], campaign.impressions(key)
        assert self.billed_for_impressions() <= self.worth(campaign.goal)
        assert days_ago or self.billed_for_impressions() >= self.worth(campaign.delivered)
        assert invoicing.issue_invoices([campaign.pk], through) == []

    @precondition(lambda self: self.campaign and self.campaign.frozen)
    @rule(which=ANY)
    def cancel_an_invoice_for_impressions(self, which):
        invoice = pick(list(Invoice.objects.filter(contract=self.campaign.pk, corrects=None)), which)
        if not invoice.credit_notes.exists():
            corrections.cancel_invoice(invoice, "Wrong address")

    @precondition(is_running)
    @rule(more=st.sampled_from([0, 9000]))
    def give_the_campaign_more_days(self, more):
        campaign = self.campaign
        campaign.last, campaign.goal = campaign.last + 7 * DAY, campaign.goal + more
        change_campaign(campaign.stored, goal=campaign.goal, last=campaign.last, by=self.staff)

    @precondition(is_running)
    @rule()
    def cancel_the_campaign(self):
        changes.cancel(self.campaign.stored, by=self.staff)
        self.campaign.last, self.campaign.is_cancelled = self.today - DAY, True

    @invariant()
    def impressions_earn_their_price_up_to_the_goal(self):
        if self.campaign:
            total = Progress(self.campaign.stored).total
            assert (total.impressions, total.spend) == (
                self.campaign.delivered,
                self.worth(self.campaign.delivered),
            )

    def wind_up(self):
        if self.campaign:
            if self.is_running():
                self.cancel_the_campaign()
            self.bill_impressions(0)
            assert self.billed_for_impressions() == self.worth(self.campaign.delivered)
        super().wind_up()

"""Outages, and the credits that they draft."""

from contextlib import suppress

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from billboards.crews.models import Outage
from ooh_market.outages.credits import draft_credits, give
from ooh_market.outages.models import OutageCredit
from tests.ooh_market.histories.model import DAY
from tests.ooh_market.histories.world import ANY, World, pick
from waypost.errors import Refusal


class Outages(World):
    @precondition(lambda self: self.sold_lines() and not Outage.objects.exists())
    @rule(which=ANY, percent=st.sampled_from([25, 100]))
    def the_lights_go_out(self, which, percent):
        line = pick(self.sold_lines(), which)
        Outage.objects.create(
            face=line.stored.face, what="Lights", first=self.today - 4 * DAY, percent=percent
        )
        draft_credits()
        drafted = sum(each.amount for each in OutageCredit.objects.filter(line=line.pk))
        assert drafted <= line.model.earned(self.today)

    @precondition(lambda self: Outage.objects.exists())
    @rule()
    def credit_the_outage(self):
        draft_credits()
        for credit in OutageCredit.objects.filter(status="draft"):
            with suppress(Refusal):  # it waits for an invoice
                give(credit, by=self.staff)
                assert credit.credit_note.net == -credit.amount
                draft_credits()
                assert not OutageCredit.objects.filter(line=credit.line, status="draft").exists()

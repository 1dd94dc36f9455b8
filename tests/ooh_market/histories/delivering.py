"""Plays, postings and triggers, and what they earn."""

from datetime import UTC, datetime, time, timedelta

from hypothesis import strategies as st
from hypothesis.stateful import invariant, precondition, rule

from billboards.delivery.models import TriggerWait
from billboards.delivery.plays import PlayReport, record_plays
from billboards.delivery.postings import record_posting, record_removal
from ooh_market.fulfilment.tallies import sold_lines, tally
from tests.billboards.delivery.helpers import make_creative
from tests.ooh_market.histories.model import DAY, PLAYS_A_DAY
from tests.ooh_market.histories.world import ANY, World, pick

LOOP = timedelta(minutes=6)


def opening(day):
    return datetime.combine(day, time(10), UTC)


class Delivering(World):
    def begun(self, *, screens):
        return [
            line
            for sale in self.sales_that_are("booked")
            for line in sale.lines
            if line.model.face.is_screen == screens and line.model.start <= self.today
        ]

    def keep_up(self, line):
        """A poster counts on every day from when it went up to when it came down."""
        up, down = line.notes["up"], line.notes.get("down", self.today)
        line.model.delivered = {day: 1 for day in line.model.days_through(down) if day >= up}

    def day_passed(self, day):
        super().day_passed(day)
        for line in self.sold_lines():
            if "up" in line.notes:
                self.keep_up(line)

    def unposted(self):
        return [line for line in self.begun(screens=False) if "up" not in line.notes]

    @precondition(unposted)
    @rule(which=ANY, days_late=st.sampled_from([0, 0, 3]))
    def put_a_poster_up(self, which, days_late):
        line = pick(self.unposted(), which)
        line.notes["up"] = min(line.model.start + days_late * DAY, self.today, line.model.end or self.today)
        record_posting(line.stored.flight, line.notes["up"])
        self.keep_up(line)

    def posted(self):
        return [line for line in self.begun(screens=False) if line.notes.keys() & {"up", "down"} == {"up"}]

    @precondition(posted)
    @rule(which=ANY)
    def take_a_poster_down(self, which):
        line = pick(self.posted(), which)
        line.notes["down"] = self.today
        record_removal(line.stored.flight, self.today)

    @precondition(lambda self: self.begun(screens=True))
    @rule(which=ANY, days=st.sampled_from([12, 1, 4]), missed=st.sampled_from([0, 0, 3, 9]))
    def report_plays(self, which, days, missed):
        """For the latest days that have none, so some logs come late."""
        line = pick(self.begun(screens=True), which)
        stored, expected, reports = line.stored, line.model, []
        creative = stored.flight.creatives.first() or make_creative(stored.flight)
        for day in [day for day in expected.days_through(self.today) if day not in expected.delivered][
            -days:
        ]:
            expected.delivered[day] = plays = max(expected.due(day) - missed, 0)
            reports += [PlayReport(creative.pk, opening(day) + loop * LOOP, 60) for loop in range(plays)]
        assert record_plays(stored.face, reports).stored == len(reports)

    @precondition(lambda self: self.sales_that_are("booked"))
    @rule(days=st.sampled_from([3, 9]))
    def all_goes_well(self, days):
        """In one step, so that most histories get as far as something to bill."""
        self.time_passes(days)
        while self.unposted():
            self.put_a_poster_up(0, 0)
        for which in range(len(self.begun(screens=True))):
            self.report_plays(which, days, 0)

    def screens_sold(self):
        return [line for line in self.sold_lines() if line.model.face.is_screen]

    @precondition(screens_sold)
    @rule(which=ANY, days=st.sets(st.integers(1, 12), min_size=1), loops=st.sampled_from([PLAYS_A_DAY, 4]))
    def wait_for_a_trigger(self, which, days, loops):
        """As the scheduler records it, for days to come."""
        line = pick(self.screens_sold(), which)
        for day in (self.today + offset * DAY for offset in days):
            if day not in line.model.not_due and line.model.booked(day):
                closes = opening(day) + PLAYS_A_DAY * LOOP
                spans = [[int(each.timestamp()) for each in (closes - loops * LOOP, closes)]]
                TriggerWait.objects.create(flight=line.stored.flight, day=day, spans=spans)
                line.model.not_due[day] = loops

    @invariant()
    def what_is_delivered_earns_its_own_days_price(self):
        self.check_earnings(self.today)

    @precondition(lambda self: self.sold_lines())
    @rule(days_ago=st.integers(1, 20))
    def look_back(self, days_ago):
        self.check_earnings(self.today - days_ago * DAY)

    def check_earnings(self, through):
        earned = {each.line.pk: each.earned for each in tally(list(sold_lines()), through)}
        for line in self.sold_lines():
            assert earned.get(line.pk, 0) == line.model.earned(through)

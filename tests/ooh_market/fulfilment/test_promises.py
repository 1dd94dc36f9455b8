"""Triggers, edits to a screen and urgent messages, from the schedule to the invoice."""

from datetime import timedelta

import pytest

from billboards.audience.models import Condition
from billboards.delivery.models import SoldFace
from billboards.delivery.pacing import extra_plays, paces
from billboards.delivery.plays import PlayReport, record_plays
from billboards.delivery.postings import record_posting
from billboards.playout.urgent import start_message
from billboards.rules.models import Trigger
from ooh_market.billing.drafts import draft_invoices
from ooh_market.fulfilment.documents import delivery_table, proof_pdf
from ooh_market.fulfilment.make_goods import find_make_goods, settle_by_extension
from ooh_market.fulfilment.reports import delivery_report
from tests.billboards.delivery.helpers import pdf_text, play, poster_line, screen_line
from tests.billboards.support import at, decide, make_creative, plan, sell, set_clock
from tests.factories import day, make_screen

pytestmark = pytest.mark.django_db


class Campaign:
    """Days 1 to 4 of one slot from 10:00 to 12:00: 120 plays a day, at a dollar each."""

    def __init__(self, monkeypatch, **line):
        self.monkeypatch, self.face = monkeypatch, make_screen(opens_at=10, closes_at=12)
        self.flight = sell(self.face, start=day(1), end=day(4), **line or {"price": 480})
        self.contract = self.flight.line.contract
        make_creative(is_house=True)

    def go_to(self, *moment):
        set_clock(self.monkeypatch, at(*moment))
        plan(self.face)

    def air(self, *offsets, lost=0):
        """Play what the schedule says, less the first so many of the ad's plays, and go to the next day."""
        for offset in offsets:
            spots = [spot for spot in decide(self.face, at(offset), at(offset + 1)) if spot.creative]
            missed = [spot for spot in spots if spot.flight_id][:lost]
            set_clock(self.monkeypatch, at(offset, 13))
            reports = [PlayReport(s.creative.id, s.start, 10, s.flight_id) for s in spots if s not in missed]
            record_plays(self.face, reports)
            self.go_to(offset + 1)

    def rain_on(self, *offsets):
        Trigger.objects.create(campaign=self.flight.campaign, weather="rain")
        for offset in offsets:
            Condition.objects.create(time=at(offset, 10), weather="rain")
        self.go_to(1)

    def interrupt(self, offset, minutes):
        self.go_to(offset, 10)
        start_message("Bridge closed", [self.face], timedelta(minutes=minutes))

    @property
    def billed(self):
        return sum(draft.net for draft in draft_invoices(at(9).date()))


@pytest.mark.parametrize("price", [{"price": 480}, {"price": 120, "price_period": "day"}])
def test_a_triggered_line_is_promised_and_charged_only_the_hours_that_held(monkeypatch, price):
    campaign = Campaign(monkeypatch, **price)
    campaign.rain_on(1, 3)
    campaign.air(1, 2)
    pace = paces([campaign.flight])[campaign.flight.pk]
    assert (pace.delivered, pace.due, extra_plays(paces([campaign.flight]).values(), at(3).date())) == (
        60,
        60,
        {},
    )
    campaign.air(3, 4, 5)
    total = delivery_report(campaign.contract).total
    assert (total.plays, total.promised_plays, total.untriggered_plays) == (120, 120, 360)
    assert (find_make_goods(), campaign.billed) == ([], 120)


def test_a_triggered_line_is_made_good_for_what_it_missed_while_the_trigger_held(monkeypatch):
    campaign = Campaign(monkeypatch)
    campaign.rain_on(1, 4)
    campaign.air(1, 2, 3)
    campaign.air(4, 5, lost=60)
    [make_good] = find_make_goods()
    assert (make_good.missing, make_good.value, campaign.billed) == (60, 60, 60)
    assert settle_by_extension(make_good, at(7).date(), by=None).end == at(8).date()


def test_changing_a_trigger_or_a_forecast_changes_only_the_time_to_come(monkeypatch):
    campaign = Campaign(monkeypatch)
    campaign.rain_on(1)
    campaign.go_to(2, 11, 30)
    Condition.objects.all().delete()
    Trigger.objects.all().delete()
    campaign.go_to(2, 11, 30)
    campaign.go_to(5)
    days = delivery_report(campaign.contract).by_day()
    assert [figures.promised_plays for _, figures in days] == [60, 30, 120, 120]


def test_displaced_plays_are_shown_and_caught_up(monkeypatch, owner_client):
    campaign = Campaign(monkeypatch)
    campaign.interrupt(1, 40)
    campaign.air(1, 2)
    report = delivery_report(campaign.contract)
    note = "displaced by urgent messages in these days: 40. Still owed on this contract: 10."
    assert note in pdf_text(proof_pdf(report))
    assert note in owner_client.get(f"/admin/delivery/{campaign.contract.pk}/").text
    assert [row[-1] for row in delivery_table(report)] == [40, 0, 0]
    campaign.air(3, 4, 5)
    report = delivery_report(campaign.contract)
    assert [figures.plays for _, figures in report.by_day()] == [80, 150, 130, 120]
    assert (report.owed_plays, find_make_goods(), campaign.billed) == (0, [], 480)


def test_displaced_plays_left_at_the_end_are_made_good_within_the_tolerance_too(monkeypatch):
    campaign = Campaign(monkeypatch)
    campaign.air(1, 2, 3)
    campaign.interrupt(4, 20)
    campaign.air(4, 5)
    [make_good] = find_make_goods()
    assert (make_good.missing, make_good.value, campaign.billed) == (20, 20, 460)
    settle_by_extension(make_good, at(6).date(), by=None)
    campaign.air(6)
    assert (delivery_report(campaign.contract).owed_plays, campaign.billed) == (0, 480)


def test_plays_lost_otherwise_keep_the_tolerance_once_displaced_ones_are_repaid(monkeypatch):
    campaign = Campaign(monkeypatch)
    campaign.interrupt(1, 20)
    campaign.air(1, 2, 3)
    campaign.air(4, 5, lost=5)
    assert (find_make_goods(), campaign.billed) == ([], 475)


@pytest.mark.parametrize("edit", [{"closes_at": 14}, {"spot_seconds": 20}, {"slots": 3}])
def test_editing_a_screen_changes_neither_the_promise_nor_the_bill(edit):
    line, creative = screen_line(-2, 7, price=600)
    play(line, creative, -2)
    for changes in (edit, {"opens_at": 9}):
        vars(line.face).update(changes)
        line.face.save()
    play(line, creative, -1, 30)  # a late log, of the spots as they were
    total = delivery_report(line.contract, day(-2), day(-1)).total
    assert (total.plays, total.promised_plays, draft_invoices(day(-1))[0].net) == (90, 120, 90)
    assert paces([line.flight])[line.flight_id].behind == 30


def test_later_sales_and_corrected_lines_get_the_screen_as_it_is(owner_client):
    earlier, _ = screen_line(-1, 7)
    earlier.face.closes_at = 12
    earlier.face.save()
    later, _ = screen_line(-1, 7, earlier.face)

    def promised():
        reports = (delivery_report(line.contract, day(-1), day(-1)) for line in (earlier, later))
        return [report.total.promised_plays for report in reports]

    assert promised() == [60, 120]
    assert earlier.face.code in owner_client.get("/admin/billboards/soldface/").text
    owner_client.post(f"/admin/billboards/soldface/{SoldFace.objects.get().pk}/delete/", {"post": "yes"})
    assert promised() == [120, 120]


def test_a_poster_is_still_billed_by_the_day_after_its_face_becomes_a_screen():
    line = poster_line(-4, -1, price=400)
    record_posting(line.flight, day(-3))
    line.face.kind, line.face.slots = "digital", 6
    line.face.save()
    [invoiced] = draft_invoices(day(0))[0].lines
    assert (invoiced.kind, invoiced.quantity, invoiced.amount) == ("days", 3, 300)
    assert delivery_report(line.contract).total.percent == 75

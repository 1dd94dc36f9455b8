"""A price a thousand: billed as delivered, up to the goal, and frozen when invoiced."""

from datetime import timedelta
from decimal import Decimal

import pytest

from billboards.audience.models import AudienceCount
from billboards.delivery.plays import PlayReport, record_plays
from billboards.inventory.models import Change, Face
from ooh_market.billing.corrections import cancel_invoice
from ooh_market.billing.invoicing import issue_invoice, issue_invoices
from ooh_market.campaigns.progress import Progress
from ooh_market.contracts import changes
from ooh_market.contracts.models import Contract
from ooh_market.contracts.summaries import summarise
from ooh_market.fulfilment.make_goods import find_make_goods
from ooh_market.fulfilment.reports import delivery_report
from ooh_market.orders.reps import sales_by_rep
from tests.billboards.support import at, set_clock
from tests.files.support import exported
from tests.ooh_market.campaigns.support import campaign, screen
from waypost.ledger.accruing import post_accrued
from waypost.ledger.balances import trial_balance
from waypost.ledger.models import Account

pytestmark = pytest.mark.django_db


@pytest.fixture
def contract(monkeypatch):
    """A million impressions at $8, on two screens where a play is worth 10,000. It ended yesterday."""
    sold = campaign([screen(weekly_impressions=25_200_000) for _ in range(2)], 1_000_000, last=3)
    Contract.objects.update(billing="advance")
    set_clock(monkeypatch, at(4, 12))
    return sold


def play(contract, ahead, plays, which=0, hour=10):
    line = contract.lines.all()[which]
    creative = line.flight.creatives.get()
    starts = (at(ahead, hour) + timedelta(seconds=20 * each) for each in range(plays))
    record_plays(line.face, [PlayReport(creative.pk, start, 20) for start in starts])


def test_campaigns_are_exported_with_what_each_screen_delivered(contract):
    play(contract, 1, 60)
    play(contract, 2, 50, which=1)

    [row] = exported("campaigns")
    assert (row["reference"], row["goal"], row["impressions"]) == (contract.reference, "1000000", "1100000")
    assert Decimal(row["spend"]) == Decimal(row["price"]) == 8000
    assert [Decimal(each["spend"]) for each in exported("campaign_screens")] == [4800, 3200]
    assert exported("campaigns", at(3).date()) == [row]
    assert exported("campaigns", at(4).date()) == []


def bill(contract, ahead=4):
    return issue_invoice(contract, at(ahead).date())


@pytest.mark.parametrize(("plays", "earned"), [(47, 7760), (55, 8000)])
def test_it_earns_what_it_delivers_up_to_the_goal(contract, plays, earned):
    play(contract, 1, 50)
    play(contract, 2, plays, which=1)
    post_accrued()
    assert trial_balance()[Account.MEDIA_REVENUE] == -earned
    invoice = bill(contract)
    assert (invoice.net, sum(line.quantity for line in invoice.lines.all())) == (earned, earned * 125)
    assert trial_balance() == {Account.RECEIVABLE: earned, Account.MEDIA_REVENUE: -earned}
    assert find_make_goods() == []


def test_what_was_invoiced_is_frozen_and_late_plays_go_on_the_next_invoice(contract):
    face = contract.lines.first().face
    play(contract, 1, 10)
    first = bill(contract, 1)
    assert (first.net, "0 measured and 100,000 estimated" in first.lines.get().description) == (800, True)

    # 30 loops an hour, so each play of that hour turns out to have reached 5,000.
    AudienceCount.objects.create(face=face, time=at(1, 10), count=150_000)
    Face.objects.touch(Change.COUNTS)
    assert issue_invoices([contract.pk], at(4).date()) == []
    play(contract, 1, 14)
    second = bill(contract)
    assert (second.net, "20,000 measured and 100,000 estimated" in second.lines.get().description) == (
        160,
        True,
    )
    assert delivery_report(contract).total.impressions == Progress(contract).total.invoiced == 120_000

    cancel_invoice(first, "Wrong address")
    assert bill(contract).net == 800
    assert trial_balance()[Account.MEDIA_REVENUE] == -960


def test_late_plays_from_an_earlier_day_move_nothing_once_the_goal_is_invoiced(contract):
    play(contract, 3, 100)
    bill(contract)
    play(contract, 1, 30, which=1)
    assert issue_invoices([contract.pk], at(4).date()) == []
    progress = Progress(contract)
    assert [each.spend for _, each in progress.screens()] == [8000, 0]
    assert progress.effective_cpm.quantize(Decimal("0.01")) == Decimal("6.15")


def test_a_cancelled_campaign_owes_what_it_delivered_however_far_ahead_it_was(contract, monkeypatch):
    set_clock(monkeypatch, at(2, 12))
    play(contract, 1, 90)
    play(contract, 2, 5)
    Contract.objects.update(notice_days=1, cancellation_percent=50)
    changes.cancel(contract, by=None)
    # The fee is for one of the two days in which the last $800 was to come.
    assert bill(contract, 2).net == 7200 + 200
    assert summarise(contract).totals.label == "At most $8,200.00"
    assert [each.gross for each in sales_by_rep(at(0).date(), at(9).date())] == [7200]


def test_a_longer_spot_does_not_raise_what_earlier_plays_earned(contract, monkeypatch):
    play(contract, 1, 50)
    set_clock(monkeypatch, at(2, 12))
    face = Face.objects.get(pk=contract.lines.first().face_id)
    face.spot_seconds *= 2
    face.save()
    set_clock(monkeypatch, at(4, 12))
    play(contract, 2, 10)
    play(contract, 3, 1)
    assert sum(line.quantity for line in bill(contract).lines.all()) == 620_000

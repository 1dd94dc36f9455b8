from decimal import Decimal

import pytest

from billboards.delivery.plays import record_plays
from billboards.delivery.postings import record_posting
from ooh_market.billing.corrections import settle_by_credit
from ooh_market.billing.drafts import draft_invoices
from ooh_market.billing.invoicing import issue_invoice
from ooh_market.fulfilment.make_goods import find_make_goods, settle_by_extension
from ooh_market.fulfilment.models import MakeGood
from ooh_market.fulfilment.reports import delivery_report
from tests.billboards.delivery.helpers import at, each_minute, make_creative, play, poster_line, screen_line
from tests.factories import day, make_contract
from tests.support import run_job
from waypost.core.models import Installation, Mail
from waypost.errors import Conflict

pytestmark = pytest.mark.django_db


def report_today(line):
    record_plays(line.face, each_minute(make_creative(is_house=True), at(0), 1))


@pytest.fixture
def short():
    """It ended yesterday, 500 of 540 plays short, at a dollar a play."""
    line, creative = screen_line(-9, -1, price=540)
    play(line, creative, -9, 40)
    assert find_make_goods() == []  # the screen may only be offline
    report_today(line)
    return find_make_goods()[0], creative


def test_a_shortfall_becomes_one_make_good_which_late_logs_take_away(short):
    make_good, creative = short
    assert (make_good.missing, make_good.value, find_make_goods()) == (500, 500, [])
    for offset in range(-8, 0):
        play(make_good.line, creative, offset)
    with pytest.raises(Conflict, match="no longer short"):
        settle_by_credit(make_good, by=None)
    find_make_goods()
    assert not MakeGood.objects.exists()


def test_an_extension_carries_the_artwork_for_as_long_as_it_takes(short):
    make_good, creative = short
    extension = settle_by_extension(make_good, day(2), by=None)
    assert (extension.end, extension.price, extension.flight.creatives.get()) == (day(10), 0, creative)
    with pytest.raises(Conflict, match="settled already"):
        settle_by_extension(make_good, day(20), by=None)


def test_an_extension_earns_the_rest_of_the_price_and_promises_nothing_new():
    line = poster_line(-4, -1, price=400)
    record_posting(line.flight, day(-3))
    assert issue_invoice(line.contract, day(-1)).net == 300
    extension = settle_by_extension(find_make_goods()[0], day(0), by=None)
    record_posting(extension.flight, day(0))
    assert issue_invoice(line.contract, day(0)).net == 100
    assert delivery_report(line.contract).total.percent == 100


def test_an_extension_cannot_take_a_sold_face(short):
    make_good, _ = short
    make_contract(make_good.line.face, day(5), day(6))
    with pytest.raises(Conflict, match="is taken"):
        settle_by_extension(make_good, day(1), by=None)
    assert MakeGood.objects.get().status == "open"


def test_a_credit_is_for_good(short):
    make_good, creative = short
    assert issue_invoice(make_good.line.contract, day(0)).net == 40
    settle_by_credit(make_good, Decimal(15), by=None)
    play(make_good.line, creative, -2)
    assert (MakeGood.objects.get().credit_note.net, draft_invoices(day(0))) == (-15, [])


def test_delivery_within_the_contracts_term_and_imported_history_need_none():
    line, creative = screen_line(-1, -1, contract={"make_good_percent": 80})
    play(line, creative, -1, 48)
    report_today(line)
    poster_line(-20, -10), screen_line(-60, -50)
    assert find_make_goods() == []


def test_the_operator_is_warned_once_of_a_flight_that_is_behind():
    Installation(contact_email="office@example.com").save()
    for plays in (30, 60):
        play(*screen_line(-1, 20), -1, plays)
    assert [run_job("check_delivery").result["behind"] for _ in range(2)] == [1, 0]
    assert "30 of 60 plays" in Mail.objects.get().body

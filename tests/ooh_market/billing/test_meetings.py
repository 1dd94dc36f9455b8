"""Where two steps meet: make-goods, corrections, cancelled invoices and imports."""

from decimal import Decimal

import pytest

from billboards.delivery.postings import record_posting
from ooh_market.billing.corrections import cancel_invoice, issue_credit_note, settle_by_credit
from ooh_market.billing.drafts import draft_invoices
from ooh_market.billing.invoicing import bill_everything, issue_invoice
from ooh_market.billing.models import Invoice
from ooh_market.billing.payments import record_payment
from ooh_market.contracts.changes import cancel
from ooh_market.contracts.negotiation import agree_price
from ooh_market.fulfilment.make_goods import find_make_goods, settle_by_extension
from tests.billboards.delivery.helpers import play, poster_line, screen_line
from tests.factories import day, make_face
from tests.files.support import load
from waypost.core.models import Installation
from waypost.ledger.balances import trial_balance

pytestmark = pytest.mark.django_db


def settles_at(amount):
    bill_everything(day(0))
    assert draft_invoices(day(0)) == []
    assert trial_balance() == {"receivable": amount, "media_revenue": -amount}


def test_a_price_is_corrected_after_a_make_goods_extension_was_billed():
    line = poster_line(-4, -1, price=400)
    record_posting(line.flight, day(-3))
    issue_invoice(line.contract, day(0))
    record_posting(settle_by_extension(find_make_goods()[0], day(0), by=None).flight, day(0))
    settles_at(400)
    agree_price(line, Decimal(200), by=None)
    settles_at(200)


def test_a_written_off_shortfall_stays_so_when_the_invoice_is_cancelled_and_logs_turn_up():
    line, creative = screen_line(-40, -38, price=180)
    play(line, creative, -38)
    invoice = issue_invoice(line.contract, day(0))
    settle_by_credit(find_make_goods()[0], by=None)
    play(line, creative, -40)
    cancel_invoice(invoice, "Wrong address")
    settles_at(60)


def test_the_first_of_two_invoices_is_cancelled_and_billed_for_its_own_days():
    line = poster_line(-9, 0, price=1000)
    record_posting(line.flight, day(-9))
    first, _ = (issue_invoice(line.contract, day(offset)) for offset in (-4, 0))
    cancel_invoice(first, "Wrong address")
    again = issue_invoice(line.contract, day(-4))
    assert (again.net, again.period_start, again.period_end) == (600, day(-9), day(-4))
    settles_at(1000)


def test_an_invoice_whose_payment_was_moved_is_cancelled_again():
    line = poster_line(-9, 0, price=1000)
    record_posting(line.flight, day(-9))
    invoice = issue_invoice(line.contract, day(0))
    record_payment(invoice, Decimal(400), day(0))
    for _ in range(2):
        cancel_invoice(invoice, "Wrong address")
        invoice = issue_invoice(line.contract, day(0))
    assert [each.balance for each in Invoice.objects.filter(corrects=None).with_balance()] == [600, 0, 0]


@pytest.mark.parametrize(
    ("row", "comes_to"),
    [
        (lambda: f"F-A,{day(-9)},{day(-5)},500,booked", 500),
        (lambda: f"F-A,{day(-5)},{day(-3)},300,booked", 300),
        (lambda: f"F-A,{day(-9)},{day(-1)},900,booked", 900),
    ],
)
def test_a_file_corrects_the_dates_of_a_line_that_was_billed(row, comes_to):
    Installation(go_live=day(-30)).save()
    make_face(code="F-A")
    header = "reference,advertiser,face,start,end,price,status\nC-1,Acme,"
    load("contracts", f"{header}F-A,{day(-9)},{day(-3)},700,booked")
    settles_at(700)
    load("contracts", header + row())
    settles_at(comes_to)


def test_a_contract_is_cancelled_while_its_extension_runs():
    line = poster_line(-9, -5, price=500)
    record_posting(line.flight, day(-6))
    record_posting(settle_by_extension(find_make_goods()[0], day(0), by=None).flight, day(0))
    settles_at(300)
    cancel(line.contract, by=None)
    settles_at(200)


def test_goodwill_then_a_price_that_falls_and_rises_again():
    line = poster_line(-9, -5, price=500)
    record_posting(line.flight, day(-9))
    issue_credit_note(issue_invoice(line.contract, day(0)), Decimal(450), "Goodwill")
    for price in (100, 500):
        agree_price(line, Decimal(price), by=None)
        bill_everything(day(0))
    assert trial_balance() == {"receivable": 50, "media_revenue": -500, "revenue_credited": 450}

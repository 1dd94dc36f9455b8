import re
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from billboards.audience.models import AudienceCount
from billboards.delivery.models import DeliveryPolicy, Play
from billboards.delivery.plays import record_plays
from billboards.delivery.postings import record_posting
from ooh_market.artwork.submissions import submit_artwork
from ooh_market.billing import run_page
from ooh_market.billing.invoicing import issue_invoice
from ooh_market.billing.models import Invoice, Payment
from ooh_market.fulfilment.make_goods import find_make_goods
from ooh_market.fulfilment.models import MakeGood
from ooh_market.fulfilment.reports import delivery_report
from tests.billboards.delivery.helpers import (
    at,
    client_of,
    each_minute,
    pdf_text,
    picture,
    play,
    poster_line,
    screen_line,
)
from tests.factories import day, make_advertiser, make_screen
from tests.ooh_market.shopping import press
from tests.support import run_queued_jobs

pytestmark = pytest.mark.django_db


def test_measured_and_estimated_audience_are_told_apart():
    line, creative = screen_line(-1, 8, make_screen(population=100_000), impressions=500_000)
    record_plays(line.face, each_minute(creative, at(-1, 10), 120))
    assert delivery_report(line.contract).total.impressions is None
    AudienceCount.objects.create(face=line.face, time=at(-1, 10), count=3600)
    with CaptureQueriesContext(connection) as queries:
        report = delivery_report(line.contract, day(-1), day(-1))
    total = report.total
    assert (total.plays, total.promised_plays, total.measured) == (120, 1440, 3600)
    assert (total.promised_impressions, total.promised_grp) == (50_000, 50)
    assert total.estimated > 0
    assert total.grp == pytest.approx((3600 + total.estimated) / 1000)
    assert report.by_hour() == [(at(-1, 10), 60), (at(-1, 11), 60)]
    assert not any(f'"{Play._meta.db_table}"' in query["sql"] for query in queries)


def test_an_advertiser_gets_its_own_report_and_invoices_only():
    line, creative = screen_line(-1, 8, price=600)
    play(line, creative, -1, 33)
    own, stranger = client_of(line.contract.advertiser), client_of(make_advertiser())
    report = f"/advertise/contracts/{line.contract_id}/delivery/"
    assert 'id="plays">33<' in own.get(report).text
    assert f"{day(-1)},{creative},33,330.0,0,60" in own.get(report, {"format": "csv"}).getvalue().decode()
    assert "33 plays" in pdf_text(own.get(report, {"format": "pdf"}).getvalue())
    assert "is before the first" in own.get(report, {"first": day(0), "last": day(-1)}).text
    assert "in the years" in own.get(report, {"first": "0001-01-01"}).text

    invoice = issue_invoice(line.contract, day(0))
    pdf = f"/advertise/invoices/{invoice.pk}.pdf"
    assert "$33.00" in pdf_text(own.get(pdf).getvalue())
    assert [invoice.number in each.get("/advertise/invoices/").text for each in (own, stranger)] == [
        True,
        False,
    ]
    assert {stranger.get(address).status_code for address in (report, pdf)} == {404}


@pytest.mark.parametrize("at_once", [10, 0])
def test_finance_runs_the_billing_and_a_double_click_changes_nothing(at_once, monkeypatch):
    monkeypatch.setattr(run_page, "ISSUED_AT_ONCE", at_once)
    line, creative = screen_line(-1, 8, price=600)
    play(line, creative, -1)
    finance, run = client_of(role="finance"), f"/admin/billing/?through={day(0)}"
    assert client_of(role="sales").post(run, {"contract": line.contract_id}).status_code == 403
    for _ in range(2):
        finance.post(run, {"contract": line.contract_id})
    run_queued_jobs()
    page = f"/admin/ooh_market/invoice/{Invoice.objects.get().pk}/change/"
    payment = {"step": "pay", "pay-amount": "20", "pay-day": day(0), "version": "60.00"}
    assert client_of(role="read_only").post(page, payment).status_code == 403
    finance.post(page, payment)
    refused = finance.post(page, payment)
    assert "has just changed to $40.00" in refused.text
    assert Payment.objects.count() == 1
    # The page now shows the new balance, so this one is meant.
    press(finance, refused, "Record a payment", **{"pay-amount": "20", "pay-day": day(0)})
    assert Payment.objects.count() == 2


def test_a_make_good_is_settled_from_its_page(owner_client):
    record_posting(poster_line(-4, -1, price=400).flight, day(-2), picture())
    page = f"/admin/ooh_market/makegood/{find_make_goods()[0].pk}/change/"
    assert "in the past" in owner_client.post(page, {"step": "extend", "extend-start": day(-1)}).text
    owner_client.post(page, {"step": "extend", "extend-start": day(1)})
    assert MakeGood.objects.get().extension.end == day(2)


def test_staff_can_follow_a_days_total_to_its_single_plays(owner_client):
    line, creative = screen_line(-2, 8)
    play(line, creative, -2, 5), play(line, creative, -1, 3)
    assert 'id="plays">8<' in owner_client.get(f"/admin/delivery/{line.contract_id}/").text
    totals = owner_client.get("/admin/billboards/dailydelivery/", {"q": line.contract.reference}).text
    address = unescape(re.search(r'href="(/admin/billboards/play/[^"]+)">3<', totals)[1])
    assert len(owner_client.get(address).context["cl"].result_list) == 3


def test_settings_open_on_their_defaults_and_save(owner_client):
    address = "/admin/billboards/deliverypolicy/"
    assert 'value="25"' in owner_client.get(address).text
    owner_client.post(address, {"catch_up_percent": 10, "warning_percent": 90, "keep_plays_days": 30})
    assert DeliveryPolicy.objects.get().catch_up_percent == 10


def test_lists_take_no_more_queries_as_they_grow(owner_client):
    lists = ["artwork", "postings", "pacing", "billing", "ooh_market/invoice", "ooh_market/makegood"]
    lists += [
        f"billboards/{name}" for name in ("creative", "dailydelivery", "play", "setasideplay", "posting")
    ]

    def queries_after_adding():
        line, creative = screen_line(-2, 8, price=600)
        play(line, creative, -2, 2), play(line, creative, -1, 2), play(line, creative, 3, 1)
        submit_artwork(line.contract, picture())
        issue_invoice(line.contract, day(-2))
        record_posting(poster_line(-4, -1, price=400).flight, day(-2))
        poster_line(1, 5)
        find_make_goods()
        counts = {}
        for name in lists:
            with CaptureQueriesContext(connection) as queries:
                query = {"through": day(0)} if name == "billing" else {}
                assert owner_client.get(f"/admin/{name}/", query).status_code == 200
            counts[name] = sum("core_installation" not in query["sql"] for query in queries)
        return counts

    assert queries_after_adding() == queries_after_adding()

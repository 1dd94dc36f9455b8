from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from playwright.sync_api import expect

from ooh_market.programmatic.lots import ROUND
from ooh_market.programmatic.models import Buyer
from ooh_market.programmatic.rounds import hold_round
from ooh_market.programmatic.settling import KEPT_FOR, settle
from tests.billboards.support import set_clock
from tests.factories import make_advertiser, make_user
from tests.ooh_market.programmatic.bidders import START, Bidder, fetch, play, screen, wins

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def bidder():
    yield (bidder := Bidder(adomain=["zipwheel.example"]))
    bidder.stop()


def in_the_worker(action, *arguments):
    """Playwright has this thread's event loop."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(action, *arguments).result()
        pool.submit(lambda: connection.close()).result()


def test_an_owner_adds_a_buyer_approves_its_creative_and_invoices_its_month(
    page, sign_in, bidder, monkeypatch
):
    screen(name="Market Street kiosk")
    make_advertiser(name="Lantern Exchange Inc.")
    sign_in(owner := make_user(role="owner"))
    page.goto("/admin/ooh_market/buyer/add/")
    page.locator("#id_name").fill("Lantern Exchange")
    page.locator("#select2-id_payer-container").click()
    page.get_by_role("option", name="Lantern Exchange Inc.").click()
    page.get_by_label("Address for bid requests").fill(f"{bidder.address}/bid")
    page.get_by_label("Lowest CPM").fill("3")
    page.get_by_label("Ask it for bids").check()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("was added successfully")).to_be_visible()
    assert Buyer.objects.get().is_active

    in_the_worker(hold_round, START - ROUND)
    in_the_worker(fetch)
    page.goto("/admin/")
    page.get_by_role("link", name="zipwheel.example").click()
    page.get_by_label("Or a new category").fill("Transport")
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_text("is approved")).to_be_visible()

    in_the_worker(hold_round, START)
    set_clock(monkeypatch, START + timedelta(days=32))
    play(*wins()[:10])
    settle(KEPT_FOR)
    page.context.clear_cookies()
    sign_in(owner)
    page.goto("/admin/ooh_market/auction/")
    page.locator("#result_list tbody th a").last.click()
    expect(page.get_by_text("Its creative awaits approval.")).to_be_visible()
    page.goto("/admin/")
    page.get_by_role("link", name="Lantern Exchange,").click()
    page.get_by_role("button", name="Issue the invoice").first.click()
    page.get_by_role("alertdialog").get_by_role("button").first.click()
    page.get_by_role("link", name="Invoice INV-00001").click()
    expect(page.get_by_text("$1.34").first).to_be_visible()

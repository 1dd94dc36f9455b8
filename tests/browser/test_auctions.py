from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from playwright.sync_api import expect

from billboards.delivery.models import Play
from ooh_market.programmatic.lots import ROUND
from ooh_market.programmatic.models import (
    Auction,
    AuctionPolicy,
    BidCreative,
    BidFloor,
    Buyer,
    BuyerStatement,
    Deal,
)
from ooh_market.programmatic.rounds import hold_round
from ooh_market.programmatic.settling import KEPT_FOR, settle
from tests.billboards.support import set_clock
from tests.browser.test_accessibility import violations
from tests.browser.test_player import queue_when
from tests.factories import make_advertiser, make_user
from tests.ooh_market.programmatic.bidders import (
    START,
    Bidder,
    fetch,
    get_approved,
    make_buyer,
    play,
    screen,
    wins,
)
from tests.support import run_job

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


def test_the_browser_player_shows_a_won_spot_and_its_bidder_is_told_once(page, bidder, monkeypatch):
    face = screen(spot_seconds=2)
    make_buyer(bidder)
    in_the_worker(get_approved, "Food")
    AuctionPolicy(spots_an_hour=360).save()
    called = []
    page.on("request", lambda request: called.append(request.url))
    page.goto(face.player)
    page.wait_for_selector("#stage > [data-key=blank]", state="attached")

    in_the_worker(hold_round, timezone.now() + timedelta(seconds=6))
    shown = page.wait_for_selector("#stage > img[data-key*='-won-']")
    assert shown.evaluate("picture => picture.naturalWidth") == 320
    queued = queue_when(page, face, bool)
    page.reload()
    queue_when(page, face, lambda starts: not set(starts) & set(queued))
    page.goto("about:blank")
    assert (bidder.heard("/bill"), [each for each in called if bidder.host in each]) == ([], [])

    set_clock(monkeypatch, timezone.now() + timedelta(minutes=2))
    for _ in range(2):
        in_the_worker(run_job, "settle_wins")
    starts = sorted(round(1000 * each.start.timestamp()) for each in Play.objects.all())
    assert sorted(int(each["at"]) for each in bidder.heard("/bill")) == starts
    assert BuyerStatement.objects.get().plays == len(starts) > 0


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


@pytest.mark.slow
def test_the_auctions_pages_pass_axe(page, sign_in, bidder, monkeypatch):
    screen(name="Market Street kiosk")
    buyer = make_buyer(bidder, name="Lantern Exchange", secret="Bearer 3f9c")
    Deal.objects.create(buyer=buyer, code="LX-1", cpm=6)
    BidFloor.objects.create(cpm=3)
    in_the_worker(get_approved, "Food")
    in_the_worker(hold_round, START)
    set_clock(monkeypatch, START + timedelta(days=32))
    play(*wins()[:10])
    settle(KEPT_FOR)
    sign_in(make_user(role="owner"))
    addresses = ["billing/?through=today", "ooh_market/win/", "ooh_market/auctionpolicy/"]
    for model in (Buyer, Deal, BidFloor, Auction, BidCreative, BuyerStatement):
        its_list = f"ooh_market/{model._meta.model_name}/"
        addresses += [its_list, f"{its_list}{model.objects.earliest('pk').pk}/change/"]
    assert violations(page, [f"/admin/{each}" for each in addresses]) == []

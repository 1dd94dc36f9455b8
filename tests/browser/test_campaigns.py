import pytest
from playwright.sync_api import expect

from billboards.delivery.plays import PlayReport, record_plays
from billboards.guarantees.planning import plan_guarantees
from ooh_market.contracts import holds
from ooh_market.contracts.models import Contract
from ooh_market.pricing.models import CpmRate
from tests.billboards.support import at, make_creative, set_clock
from tests.factories import day, make_advertiser, make_user
from tests.ooh_market.campaigns.support import screen

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_buyer_takes_the_nearest_offer_and_staff_save_the_campaign(page, sign_in, monkeypatch):
    CpmRate.objects.create(cpm=8)
    for number, venue in enumerate((301, 301, 303)):
        screen(
            name=f"{number + 1}00 Market Street",
            area="Centre",
            venue_type=venue,
            latitude=37.78 + number / 200,
            longitude=-122.41,
        )
    sign_in(make_user(make_advertiser(name="Half Moon Dumplings")))
    page.get_by_role("link", name="Buy impressions").click()
    page.get_by_label("Impressions", exact=True).fill("400000")
    page.get_by_label("First day").fill(str(day(1)))
    page.get_by_label("Last day").fill(str(day(10)))
    page.get_by_role("button", name="See the offer").click()
    expect(page.get_by_text("More than can be promised")).to_be_visible()
    page.get_by_role("link", name="Choose: a later last day").click()
    page.get_by_role("button", name="Request booking").click()
    expect(page.get_by_text("We have your request")).to_be_visible()

    holds.accept(contract := Contract.objects.get(), by=None)
    creative = make_creative(owner=contract.advertiser.owner_key)
    set_clock(monkeypatch, at(5, 9))
    for line in contract.lines.all()[:2]:
        line.flight.creatives.add(creative)
        starts = (at(ahead, 10, minute) for ahead in range(1, 5) for minute in range(60))
        record_plays(line.face, [PlayReport(creative.pk, start, 20) for start in starts])
    plan_guarantees()
    page.goto(f"{contract.get_absolute_url()}campaign/")
    expect(page.locator("#spend")).to_have_text("$384.00")
    expect(page.locator(".leaflet-container")).to_be_visible()

    sign_in(make_user(role="sales"))
    page.goto("/admin/")
    page.get_by_role("link", name=str(contract)).first.click()
    page.get_by_label("New last day").fill(str(day(25)))
    page.get_by_role("button", name="Change the campaign").click()
    plan_guarantees()
    page.reload()
    expect(page.get_by_text("On course")).to_be_visible()

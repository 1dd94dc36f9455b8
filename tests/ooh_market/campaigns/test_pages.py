from html import unescape
from re import search

import pytest

from billboards.guarantees.planning import plan_guarantees
from ooh_market.contracts.models import Contract
from ooh_market.pricing.models import CpmRate
from tests.api.conftest import api, client_with  # noqa: F401
from tests.factories import day, make_advertiser
from tests.ooh_market.campaigns.support import campaign, screen
from tests.ooh_market.shopping import dates, press, shopper, take, told

pytestmark = pytest.mark.django_db
BUY = "/advertise/impressions/"


def test_impressions_are_offered_only_once_they_have_a_rate():
    client = shopper()
    assert BUY not in client.get("/advertise/contracts/").text
    assert "not on sale" in client.get(BUY).text
    CpmRate.objects.create(cpm=8)
    assert BUY in client.get("/advertise/contracts/").text


def test_a_buyer_asks_too_much_takes_the_nearest_offer_and_follows_it(owner_client):
    CpmRate.objects.create(cpm=8)
    ours, _, client = screen(area="Docks"), screen(area="Hill"), shopper()
    page = client.get(BUY, dates(1, 10) | {"goal": 150_000, "area": "Docks"})
    assert "More than can be promised" in page.text
    page = client.get(
        BUY + unescape(search(r'href="(\?[^"#]*)#offer" aria-label="Choose: a later', page.text)[1])
    )
    assert "150,000 impressions for $1,200.00" in page.text
    page = press(client, page, "Request booking", follow=True, name="Spring")
    contract = Contract.objects.requested().get(name="Spring", lines__face=ours)
    assert "together guarantee 150,000 impressions" in page.text
    take(owner_client, contract, "accept")
    plan_guarantees()
    assert "On course" in client.get(f"{contract.get_absolute_url()}campaign/").text
    assert shopper().get(f"{contract.get_absolute_url()}campaign/").status_code == 404
    for address in (".pdf", "/delivery/", "/artwork/"):
        assert client.get(f"/advertise/contracts/{contract.pk}{address}").status_code == 200
    for address in (
        "campaigns/",
        f"campaigns/{contract.pk}/",
        f"deals/{contract.pk}/",
        "occupancy/",
        "pacing/",
    ):
        assert owner_client.get(f"/admin/{address}").status_code == 200


def test_an_offer_is_taken_only_at_the_price_that_was_seen():
    rate, _, client = CpmRate.objects.create(cpm=8), screen(), shopper()
    page = client.get(BUY, dates(1, 10) | {"goal": 10_000})
    CpmRate.objects.filter(pk=rate.pk).update(cpm=9)
    assert "from $80.00 to $90.00" in told(press(client, page, "Hold for now"))
    assert not Contract.objects.exists()


def test_staff_sell_at_an_agreed_cpm_and_change_the_campaign(owner_client):
    asked = {"advertiser": make_advertiser().pk, "budget": 100, "cpm": 5, "screens": screen().pk}
    page = owner_client.get("/admin/campaigns/new/", dates(1, 10) | asked)
    press(owner_client, page, "Hold for now")
    take(owner_client, contract := Contract.objects.on_hold().get(), "accept")
    step = {"step": "changecampaign", "changecampaign-goal": 30_000}
    assert (
        "of at most $150.00" in owner_client.post(f"/admin/campaigns/{contract.pk}/", step, follow=True).text
    )


def test_the_api_offers_holds_changes_and_reports(api):  # noqa: F811
    def post(address, **body):
        return api.post(f"/api/v1/{address}/", body, format="json")

    one = screen()
    campaign([one], 1000)
    asked = {"advertiser": make_advertiser().pk, "screens": [one.code], "cpm": "8.00", **dates(1, 10)}
    offer = post("campaigns/offer", goal=150_000, **asked).json()
    assert (offer["fits"], offer["screens"], offer["nearest"][0]["goal"]) == (
        False,
        [one.code],
        offer["most"],
    )
    assert post("campaigns", goal=150_000, **asked).status_code == 409
    made = post("campaigns", goal=50_000, price="400.00", **asked).json()
    assert (made["status"], made["risk"], made["expected"]) == ("hold", "", None)
    assert post(f"holds/{made['id']}/accept").status_code == 200
    assert post(f"campaigns/{made['id']}/change", last=day(12)).json()["last"] == str(day(12))
    plan_guarantees()
    shown = api.get("/api/v1/campaigns/").json()["results"][1]
    assert (shown["expected"], shown["by_screen"][one.code]["spend"]) == (50_000, "0.00")

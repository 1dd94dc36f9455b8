from datetime import UTC, datetime, time, timedelta
from decimal import Decimal

import pytest
from defusedxml import ElementTree
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from billboards.audience.models import AudienceCount
from billboards.occupancy.windows import Window
from billboards.switching.models import Network
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.totals import total_up
from ooh_market.portal.urls import urlpatterns
from tests.factories import day, make_advertiser, make_contract, make_face, make_screen
from tests.files.support import picture
from tests.ooh_market.shopping import booked, click_book, dates, plan_for, press, shopper, told

pytestmark = pytest.mark.django_db


def found(client, **query):
    return [offer.face.code for offer in client.get("/advertise/faces/", query).context["offers"]]


def test_what_one_advertiser_books_from_its_list_another_cannot():
    face, first, second = make_face(rate=700), shopper(), shopper()
    make_face(lead_days=30)
    assert [offer.face for offer in first.get("/advertise/", dates(1, 7)).context["new_for_you"]] == [face]
    assert "We have your request" in first.get(click_book(first, face, 1, 7, price_seen=700).url).text
    assert second.get("/advertise/", dates(7, 9)).context["new_for_you"] == []
    refusal = told(click_book(second, face, 7, 9))
    assert "no longer free" in refusal
    assert first.advertiser.name not in refusal
    assert not second.advertiser.contracts.exists()


def test_browsing_filters_by_dates_place_kind_size_and_price():
    make_face(code="A", area="Docks", size="6 x 3 m", rate=700, latitude=0, longitude=0)
    make_screen(code="B", rate=70, latitude=0.02, longitude=0)
    make_face(code="C")
    make_face(code="D", is_for_sale=False)
    make_contract(make_face(code="E"), day(7), day(9))
    buyer = shopper()
    assert found(buyer, **dates(1, 7)) == ["A", "B", "C"]
    assert found(buyer, include_taken="on") == ["A", "B", "C", "E"]
    assert found(buyer, area="Docks") == found(buyer, size="6 x 3 m") == found(buyer, text="a") == ["A"]
    assert found(buyer, kind="digital") == found(buyer, max_price=699) == ["B"]
    assert found(buyer, near="0.021, 0") == found(buyer, order="price") == ["B", "A", "C"]
    assert found(buyer, near="0, 0", within_km=2) == ["A"]
    assert found(buyer, text="nothing") == []


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"first": "soon", "last": "later"}, "Enter a valid date"),
        (dates(9, 2), "before the first"),
        (dates(1, 900), "at most two years"),
        ({"first": "9999-12-30", "last": "9999-12-31"}, "five years"),
        ({"near": "nan, 3"}, "latitude and longitude"),
    ],
)
def test_a_bad_search_says_why_and_still_lists(query, cause):
    face = make_face()
    page = shopper().get("/advertise/faces/", query).text
    assert cause in page
    assert face.code in page


def test_a_face_shows_its_taken_days_but_not_who_took_them_and_no_unknown_as_zero():
    face = make_face()
    contract = make_contract(face, day(2), day(3), make_advertiser(name="Rival"))
    page = shopper().get(f"/advertise/faces/{face.pk}/", dates(1, 7))
    assert [each.date for month in page.context["months"] for each in month if each.state == "taken"] == [
        day(2),
        day(3),
    ]
    assert page.context["obstacle"].dates == (day(4), day(10))
    assert "Rival" not in page.text
    assert contract.reference not in page.text
    assert "Price on request" in page.text
    assert "<dd>unknown</dd>" in page.text


def test_a_plan_takes_slots_and_dayparts_until_further_notice():
    screen, buyer = make_screen(rate=400, daypart_starts=[0, 18]), shopper()
    terms = {"slots": 2, "dayparts": [18], "until_further_notice": "on"}
    buyer.post(f"/advertise/faces/{screen.pk}/add/", dates(1, 7) | terms)
    line = ContractLine.objects.get()
    assert (line.end, line.play_windows, line.price) == (None, [Window(time(18))], 200)
    assert "$200.00 / week" in buyer.get("/advertise/plan/", follow=True).text


def test_a_refused_line_keeps_what_was_typed():
    address, buyer = f"/advertise/faces/{make_screen().pk}/", shopper()
    page = buyer.post(f"{address}add/", dates(1, 7) | {"slots": 9}, headers={"Referer": address}, follow=True)
    assert "so 9 cannot be booked" in page.text
    assert page.context["form"]["slots"].value() == "9"


def test_a_network_share_takes_flexible_slots_on_each_screen_with_room():
    network, screens, buyer = (
        Network.objects.create(name="Ring"),
        [make_screen(rate=70) for _ in "abc"],
        shopper(),
    )
    network.faces.set(screens)
    make_contract(screens[0], day(1), day(7), slots=5)
    assert "$210.00" in buyer.get("/advertise/networks/", dates(1, 7)).text
    added = buyer.post("/advertise/networks/add/", dates(1, 7) | {"network": network.pk, "slots": 2})
    assert "2 of the 3 screens" in told(added)
    assert list(buyer.advertiser.contracts.get().lines.values_list("slots", "is_flexible")) == [(2, True)] * 2


@pytest.mark.parametrize("last_rate", [0, 55, None])
def test_a_network_is_offered_at_what_its_plan_then_adds_up_to(last_rate):
    network, buyer = Network.objects.create(name="Ring"), shopper()
    midnight = datetime.combine(day(-1), time(), UTC)
    counted = make_screen(rate=70, production_charge=9, opens_at=6, closes_at=22)
    AudienceCount.objects.bulk_create(
        AudienceCount(face=counted, time=midnight - timedelta(hours=back), count=40) for back in range(336)
    )
    network.faces.set(
        [counted, make_screen(rate=33), make_screen(rate=last_rate, weekly_impressions=5000, slots=7)]
    )
    [share] = buyer.get("/advertise/networks/", dates(1, 10)).context["shares"]
    buyer.post("/advertise/networks/add/", dates(1, 10) | {"network": network.pk, "slots": 1})
    plan = total_up(list(buyer.advertiser.contracts.get().lines.all()), Decimal(0))
    assert plan.unmeasured == 1
    assert (share.free_count, share.impressions, share.cpm) == (3, plan.impressions, plan.cpm)
    assert share.cost == (None if last_rate is None else plan.total)


def test_a_face_that_has_gone_is_swapped_from_the_plan():
    gone, other, buyer = make_face(), make_face(), shopper()
    plan = plan_for(gone, 1, 7, buyer.advertiser)
    make_contract(gone, day(1), None)
    assert f"Swap for {other.code}" in buyer.get(plan.get_absolute_url()).text
    buyer.post(f"/advertise/plan/lines/{plan.lines.get().pk}/swap/", dates(1, 7) | {"face": other.pk})
    assert plan.lines.get().face == other


def test_a_shared_proposal_opens_for_anyone_until_it_is_withdrawn(client):
    buyer = shopper()
    plan = plan_for(make_face(name="<b>Łódź</b>", rate=700), 1, 7, buyer.advertiser)
    buyer.post(f"/advertise/contracts/{plan.pk}/share/")
    link = f"/advertise/proposals/{Contract.objects.get().share_token}"
    assert "&lt;b&gt;Łódź" in client.get(f"{link}/").text
    assert client.get(f"{link}.pdf").getvalue().startswith(b"%PDF")
    buyer.post(f"/advertise/contracts/{plan.pk}/share/", {"stop": ""})
    assert client.get(f"{link}/").status_code == 404


def test_no_address_reaches_another_advertisers_plan():
    plan, stranger = plan_for(make_face(), 1, 7), shopper()
    ids = {"<int:contract_id>": plan.pk, "<int:line_id>": plan.lines.get().pk}
    routes = [str(pattern.pattern) for pattern in urlpatterns]
    addresses = [
        route.replace(name, str(pk)) for route in routes for name, pk in ids.items() if name in route
    ]
    assert len(addresses) > 10
    for address in addresses:
        assert {send(f"/advertise/{address}").status_code for send in (stranger.get, stranger.post)} == {
            404,
            405,
        }


def test_strangers_get_the_landing_page_and_its_pictures_only(client):
    face = make_face()
    assert "/advertise/sign-up/" in client.get("/advertise/").text
    assert ElementTree.fromstring(client.get(f"/advertise/faces/{face.pk}/picture").content).tag.endswith(
        "svg"
    )
    assert client.get("/advertise/faces/").url.startswith("/accounts/login/")


def test_a_photo_takes_the_drawings_place_and_goes_into_the_proposal():
    face, buyer = make_face(photo=ContentFile(picture(), "street.jpg")), shopper()
    assert buyer.get(f"/advertise/faces/{face.pk}/picture").getvalue() == picture()
    plan = plan_for(face, 1, None, buyer.advertiser)
    assert b"/DCTDecode" in buyer.get(f"/advertise/contracts/{plan.pk}.pdf").getvalue()


def test_an_advertiser_asks_for_a_change_and_renews_from_its_contract():
    buyer = shopper()
    contract = booked(make_face(rate=700), 1, 7, buyer.advertiser)
    page = buyer.post(
        f"/advertise/contracts/{contract.pk}/change/", {"message": "One more week"}, follow=True
    )
    assert "Change asked for. One more week" in page.text
    shown = buyer.post(f"/advertise/contracts/{contract.pk}/renew/")
    assert "On hold" in press(buyer, shown, "Renew at this price", follow=True).text


def test_pages_take_no_more_queries_as_they_grow():
    buyer = shopper()

    def queries():
        buyer.post(f"/advertise/faces/{make_face(rate=1).pk}/add/", dates(1, 7))
        click_book(buyer, make_screen(), 1, 7)
        with CaptureQueriesContext(connection) as seen:
            for address in ("faces/?order=price&include_taken=on", "contracts/", "plan/"):
                assert buyer.get(f"/advertise/{address}", follow=True).status_code == 200
        return sum("core_installation" not in query["sql"] for query in seen)

    assert queries() >= queries()

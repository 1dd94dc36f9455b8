"""Rates that change from a day on or for some days, and changing many at once."""

from dataclasses import replace
from decimal import Decimal

import pytest
from auditlog.models import LogEntry

from billboards.inventory.models import Face
from ooh_market.briefs.avails import avails
from ooh_market.campaigns.offers import make_offer
from ooh_market.contracts import changes, holds, negotiation, plans, renewals
from ooh_market.portal.dates import Dates
from ooh_market.portal.search import Search, find_faces
from ooh_market.pricing import bulk
from ooh_market.pricing.cards import floors_of
from ooh_market.pricing.models import CpmRate, DatedRate, Discount, Floor, Season
from ooh_market.pricing.quotes import PriceList
from ooh_market.profit.bookings import count_bookings
from ooh_market.profit.models import BookedMonth
from ooh_market.recommendations import planning
from tests.factories import day, make_advertiser, make_contract, make_face, make_screen, make_user
from tests.files.support import counts, exported_text, load
from tests.ooh_market.campaigns.support import brief, screen
from tests.ooh_market.pricing.support import card, floored, rated, with_key
from tests.ooh_market.shopping import booked, dates, plan_for, press, shopper, told
from waypost.errors import Conflict, Refusal

pytestmark = pytest.mark.django_db


def price(face, first, last, **terms):
    return PriceList().quote(face, day(first), last and day(last), **terms).price


def test_a_booking_across_a_change_is_priced_by_the_day_with_its_seasons():
    face = rated(make_screen(rate=700), 1400, 17)
    assert (price(face, 3, 16), price(face, 10, 23), price(face, 10, 23, slots=2)) == (1400, 2100, 4200)
    Season.objects.create(name="Fair", first_day=day(16), last_day=day(17), percent=50)
    assert price(face, 10, 23) == 2100 + 50 + 100


def test_a_rate_for_some_days_comes_before_one_with_no_end_and_cuts_others():
    face = make_face(rate=700)
    for terms in (900, 40), (500, 20, 49), (800, 10), (600, 30, 34):
        rated(face, *terms)
    assert card(face) == {0: 700, 10: 800, 20: 500, 30: 600, 35: 500, 50: 900}
    DatedRate.objects.filter(amount=500).delete()
    assert card(face) == {0: 700, 10: 800, 30: 600, 35: 800, 40: 900}


def test_a_line_with_no_end_takes_the_standing_rate_and_never_a_passing_one():
    assert price(rated(rated(make_face(rate=700), 800, 5), 100, 8, 12), 10, None) == 800


def test_a_day_without_any_rate_makes_the_price_on_request():
    face = rated(make_face(), 700, 10)
    assert (price(face, 9, 16), price(face, 10, 16)) == (None, 700)


def test_a_weekly_rate_stays_weekly_when_the_face_gets_another_period():
    face = rated(make_face(rate=700), 1400, 10)
    Face.objects.update(rate=2800, rate_period="four_weeks")
    assert card(face) == {0: 2800, 10: 5600}


def test_plans_follow_a_change_and_sold_days_do_not_but_added_days_and_renewals_do():
    face = make_screen(rate=700)
    plan, held, sold, renewed, agreed = plan_for(face, 7, 20), *(plan_for(face, 7, 20) for _ in range(4))
    holds.hold(held, by=None)
    negotiation.agree_discount(sold, Decimal(10), by=None)
    negotiation.agree_price(agreed.lines.get(), Decimal(1000), by=None)
    for each in sold, renewed, agreed:
        holds.accept(each, by=None)
    rated(face, 1400, 14)
    assert [plans.current_lines(each)[0].price for each in (plan, held, sold)] == [2100, 1400, 1260]
    for each in sold, agreed:
        changes.extend(each, day(27), by=None)
    assert (sold.lines.get().price, agreed.lines.get().price) == (1260 + 1260, 1500)
    assert renewals.renew(renewed, by=None).lines.get().price == 2800


def test_a_rate_for_some_days_is_not_carried_into_an_extension():
    contract = booked(rated(make_face(rate=700), 70, 7, 13), 7, 13)
    changes.extend(contract, day(20), by=None)
    assert contract.lines.get().price == 770


def test_a_rate_typed_or_imported_for_the_face_still_takes_effect():
    face = rated(rated(make_face(code="A", rate=700), 800, -30), 1000, 30)
    load("faces", "code,rate,rate_period,name\nA,700,week,Renamed")
    assert card(face) == {0: 800, 30: 1000}
    load("faces", "code,rate,rate_period\nA,900,week")
    assert card(face, -1) == {-1: 800, 0: 900, 30: 1000}
    face.rate = None
    face.save()
    assert card(face) == {0: None, 30: 1000}


def test_the_portal_avails_and_budgets_use_the_rate_of_the_day():
    dear, cheap = rated(make_face(rate=100), 1400, 14), rated(make_face(), 350, 1)
    buyer = shopper()

    def found(**search):
        return [
            each.face.pk for each in find_faces(buyer.advertiser, Dates(day(7), day(20)), Search(**search))
        ]

    assert (found(order="price"), found(max_price=Decimal(1000))) == ([cheap.pk, dear.pk], [cheap.pk])
    page = buyer.get(f"/advertise/faces/{dear.pk}/", dates(7, 20)).text
    assert "$100.00 / week" in page and "$1,400.00 / week" in page and "$1,500.00" in page
    assert [row["net_total"] for row in avails([dear, cheap], day(7), day(20))] == [1500, 700]
    offers = planning.faces_on_offer(
        buyer.advertiser, planning.Brief(budget=Decimal(9000), first=day(7), last=day(20))
    )
    assert {each.face.pk: each.cost for each in offers} == {dear.pk: 1500, cheap.pk: 700}


def test_an_imported_price_is_compared_with_the_card_of_its_days():
    make_contract(rated(make_face(rate=700), 1400, -7), day(-14), day(-1), price=1050)
    count_bookings()
    assert sum(BookedMonth.objects.values_list("card", flat=True)) == pytest.approx(2100)


def test_a_campaign_has_the_cpm_of_each_day():
    asked, buyer = brief([screen()], 10_000, 1, 14, cpm=None), make_advertiser()
    CpmRate.objects.create(cpm=12, first_day=day(8))
    with pytest.raises(Refusal, match="no CPM rate"):
        make_offer(buyer, asked)
    CpmRate.objects.create(cpm=8)
    assert make_offer(buyer, asked).cpm == 10


def change(how, value, first=10, last=None, **terms):
    return bulk.BulkChange(how, Decimal(value), day(first), last and day(last), **terms)


def make(wanted, by=None):
    return bulk.confirm(wanted, bulk.preview(wanted).version, by=by)


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        (("percent", "4.5"), {0: 333, 10: Decimal("347.99"), 20: 500, 30: Decimal("347.99")}),
        (("amount", -33), {0: 333, 10: 300, 20: 500, 30: 300}),
        (("percent", 10, 10, 24), {0: 333, 10: Decimal("366.30"), 20: 550, 25: 500, 30: 333}),
        (("set", 100, 25, 40), {0: 333, 20: 500, 25: 100, 30: 100, 41: 333}),
    ],
)
def test_each_way_to_change(wanted, expected):
    face = rated(make_face(rate=333), 500, 20, 29)
    make(change(*wanted))
    assert card(face) == expected


def test_a_change_takes_only_the_chosen_faces_and_rounds():
    chosen = make_screen(rate=333, area="Mission", venue_type=30101)
    others = [
        make_screen(rate=333, area="Marina", venue_type=30101),
        make_screen(rate=333, area="Mission", venue_type=201),
        make_face(rate=333, area="Mission", venue_type=30101),
    ]
    make_screen(area="Mission", venue_type=301)
    made = make(change("percent", 10, area="mission", kind="digital", venue_type=3, round_to=Decimal(25)))
    assert (card(chosen), made.left_out) == ({0: 333, 10: 375}, 1)
    assert [card(each) for each in others] == [{0: 333}] * 3


def test_confirming_acts_on_exactly_what_was_seen_and_only_once():
    face, wanted = make_face(rate=700), change("percent", 10)
    seen = bulk.preview(wanted).version
    newcomer = make_face(rate=100)
    with pytest.raises(Conflict):
        bulk.confirm(wanted, seen, by=None)
    newcomer.delete()
    bulk.confirm(wanted, seen, by=None)
    with pytest.raises(Conflict):
        bulk.confirm(wanted, seen, by=None)
    assert card(face) == {0: 700, 10: 770}


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"how": "set"}, r"different periods \(month, week\)"),
        ({"value": Decimal(-101)}, "cannot be a price"),
        ({"value": Decimal(10**9)}, "cannot be a price"),
        ({"first": day(-1)}, "has passed"),
        ({"last": day(9)}, "before the first"),
        ({"area": "Atlantis"}, "No face"),
        ({"how": "percent_of_rate"}, "Only a floor"),
        ({"round_to": Decimal("0.001")}, "coin"),
        ({"how": "percent_of_rate", "what": "floor"}, "Only an owner"),
    ],
)
def test_a_change_that_makes_no_sense_is_refused(terms, cause):
    make_face(rate=700), make_face(rate=3000, rate_period="month")
    with pytest.raises(Refusal, match=cause):
        make(replace(change("percent", 10), **terms), by=make_user(role="sales"))
    assert not (DatedRate.objects.exists() or Floor.objects.exists())


def test_sales_change_the_selected_faces_on_the_page(client):
    client.force_login(sales := make_user(role="sales"))
    chosen, other = floored(make_face(rate=700), 650), make_face(rate=700)
    action = {"action": "change_selected", "_selected_action": [chosen.pk]}
    page = client.post("/admin/billboards/rate/", action)
    shown = press(client, page, "See what would change", how="percent", value="-10", first=day(10))
    assert "$630.00" in shown.text and "below the floor" in shown.text and not DatedRate.objects.exists()
    assert "The rate of 1 face is changed" in told(press(client, shown, "Confirm"))
    assert (card(chosen), card(other)) == ({0: 700, 10: 630}, {0: 700})
    assert "$630.00 from" in client.get("/admin/billboards/rate/").text
    exported = client.post("/admin/billboards/rate/", action | {"action": "export_csv"})
    assert b"$630.00 from" in exported.getvalue()
    assert "$630.00 from" in client.get(f"/admin/billboards/rate/{chosen.pk}/change/").text
    assert "$630.00" in client.get("/admin/ooh_market/datedrate/", {"face__id__exact": chosen.pk}).text
    assert LogEntry.objects.get_for_model(DatedRate).get().actor == sales
    assert "what" in press(client, shown, "Confirm", what="floor").context["form"].errors


@pytest.mark.parametrize(
    ("kind", "name", "model"), [("dated_rates", "Rate", DatedRate), ("floors", "Floor", Floor)]
)
def test_they_import_and_export(kind, name, model):
    face, of = make_face(code="A"), {"of": floors_of} if model is Floor else {}
    file = f"Panel;Valid from;Valid to;{name}\na;{day(20)};{day(29)};500\nA;{day(10)};;800\n"
    assert (counts(load(kind, file)), counts(load(kind, file))) == ((2, 0, 0, 0), (0, 0, 2, 0))
    assert counts(load(kind, file.replace("800", "850"))) == (0, 1, 1, 0)
    text = exported_text(kind)
    model.objects.all().delete()
    load(kind, text)
    assert card(face, **of) == {0: None, 10: 850, 20: 500, 30: 850}


def test_a_file_that_gives_two_rates_for_a_day_is_refused_and_a_header_may_name_the_period():
    face = make_face(code="A", rate=700)
    with pytest.raises(Refusal, match="another row gives this face another rate"):
        load("dated_rates", f"face,from,to,rate\nA,{day(1)},{day(9)},5\nA,{day(9)},{day(12)},6")
    load("dated_rates", f"face,from,Daily rate\nA,{day(1)},200")
    assert card(face) == {0: 700, 1: 1400}


def test_the_api(owner):
    face, api = make_face(code="A", rate=700), with_key(owner, "sales:read", "sales:write")
    assert (
        api.post("/api/v1/dated-rates/", {"face": "A", "first_day": day(5), "rate": 800}).json()["new"] == 1
    )
    wanted = {"how": "percent", "value": 10, "first": day(10), "faces": ["a"]}
    shown = api.post("/api/v1/rate-card/preview/", wanted).json()
    assert [(row["before"], row["after"]) for row in shown["rows"]] == [("800.00", "880.00")]
    assert api.post("/api/v1/rate-card/confirm/", wanted | {"version": "old"}).status_code == 409
    assert api.post("/api/v1/rate-card/confirm/", wanted | {"version": shown["version"]}).status_code == 200
    [listed] = api.get("/api/v1/rate-card/", dates(0, 20) | {"code__iexact": "a"}).json()["results"]
    assert [each["rate"] for each in listed["rates"]] == ["700.00", "800.00", "880.00"]
    first = api.get("/api/v1/dated-rates/").json()["results"][0]
    assert api.delete(f"/api/v1/dated-rates/{first['id']}/").status_code == 204
    assert card(face) == {0: 700, 10: 880}
    assert api.post("/api/v1/rate-card/preview/", wanted | {"what": "floor"}).status_code == 403
    assert (
        api.post("/api/v1/cpm-rates/", {"cpm": 9, "first_day": day(3), "last_day": day(2)}).status_code == 400
    )
    assert api.post("/api/v1/cpm-rates/", {"cpm": 9, "first_day": day(3)}).json()["cpm"] == "9.00"


def test_faces_that_share_a_price_list_cost_what_each_would_alone():
    Season.objects.create(name="Peak", first_day=day(9), last_day=day(11), percent=17)
    Discount.objects.create(name="All", percent=Decimal("3.5"))
    faces = [make_face(rate=rate) for rate in (Decimal("333.33"), 0, 701, None)]
    faces += [make_face(rate=701, rate_period="month"), rated(make_face(rate=701), 900, 12)]
    shared = PriceList()
    for slots, last in ((1, day(20)), (3, day(20)), (1, day(10))):
        for face in faces:
            assert shared.quote(face, day(7), last, slots) == PriceList().quote(face, day(7), last, slots)


@pytest.mark.parametrize(("first", "last"), [(7, 20), (12, 75), (41, 47)])
def test_every_way_to_see_a_price_agrees_with_what_a_hold_freezes(first, last):
    advertiser, days = make_advertiser(), (day(first), day(last))
    Season.objects.create(name="Peak", first_day=day(9), last_day=day(44), percent=17, area="docks")
    Discount.objects.create(name="Long", percent=Decimal("3.5"), minimum_days=14, advertiser=advertiser)
    faces = [
        rated(
            rated(make_face(rate=rate, rate_period=period, area=area, production_charge=45), 901, 15),
            333,
            40,
            50,
        )
        if is_dated
        else make_face(rate=rate or 650, rate_period=period, area=area)
        for rate, period, area in ((701, "week", "Docks"), (701, "month", "Docks"), (None, "week", "Hill"))
        for is_dated in (True, False)
    ]
    offers = planning.faces_on_offer(advertiser, planning.Brief(Decimal(10**6), *days))
    nets = {
        face.pk: row["net_total"] for face, row in zip(faces, avails(faces, *days, advertiser), strict=True)
    }
    browsed = [each.face.pk for each in find_faces(advertiser, Dates(*days), Search(order="price"))]

    plans.add_faces(plan := plans.start_plan(advertiser), faces, *days)
    holds.hold(plan, by=None)

    lines = list(plan.lines.all())
    costs = {line.face_id: line.price + line.production_charge for line in lines if line.price is not None}
    assert nets == {line.face_id: line.price for line in lines}
    assert {each.face.pk: each.cost for each in offers} == costs
    assert [costs[pk] for pk in browsed[: len(costs)]] == sorted(costs.values())

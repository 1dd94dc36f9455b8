from datetime import time
from decimal import Decimal

import pytest

from billboards.occupancy.windows import Window
from ooh_market.advertisers.models import Rep
from ooh_market.advertisers.review import merge
from ooh_market.calls.drafting import draft_proposal
from ooh_market.calls.files import call_rows
from ooh_market.calls.models import Call
from ooh_market.contracts import holds
from ooh_market.contracts.flights import save_with_flights
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.pricing.dating import Setting, set_rates
from ooh_market.pricing.models import DatedRate, Season
from ooh_market.sites.models import Landlord, Lease
from tests.factories import day, make_advertiser, make_contract, make_face, make_screen, make_user
from tests.support import run_job, run_queued_jobs
from waypost.errors import Refusal

PAGE = "/admin/proposals/calls/"
MORNING, EVENING = Window(time(6), time(10)), Window(time(19), time(22))


def calls():
    run_job("find_prospects")
    return list(Call.objects.open())


def lease(face, **terms):
    landlord = Landlord.objects.create(name="Port")
    Lease.objects.create(code=face.code, landlord=landlord, start=day(-400), **terms).faces.add(face)


def test_a_vacancy_is_the_first_run_of_days_that_could_be_sold(db):
    gap, short, notice, full, screen = (
        make_face(),
        make_face(),
        make_face(lead_days=10),
        make_face(),
        make_screen(),
    )
    make_contract(gap, day(20), None)
    make_contract(short, day(10), None)
    make_contract(full, day(0), day(70))
    make_contract(screen, day(0), None, slots=5)
    make_face(is_for_sale=False)

    assert {call.face: (call.first, call.last) for call in calls()} == {
        gap: (day(1), day(19)),
        notice: (day(10), day(93)),
        screen: (day(1), day(84)),
    }


def test_calls_are_ranked_by_margin_after_shares_of_rent_and_commission(db):
    agency = make_advertiser(is_agency=True, commission_percent=10)
    client = make_advertiser(agency=agency)
    shared, fixed, ending = make_face(rate=150), make_face(rate=100), make_face(rate=1)
    lease(shared, share=50)
    lease(fixed, annual_rent=9000, share=20, rule="greater")
    lease(ending, share=25)
    terms = {"agency": agency, "commission_percent": 20}
    make_contract(ending, day(-20), day(7), client, contract=terms, price=Decimal(1500))

    assert [(call.face, call.kind, call.price, call.margin) for call in calls()] == [
        (fixed, "vacancy", 1200, 1080),
        (ending, "renewal", 1500, 900),
        (shared, "vacancy", 1800, 810),
    ]
    assert [row[6] for row in call_rows(None, None)] == [1080, 900, 810]


def test_nobody_is_suggested_for_a_face_that_bans_them(db):
    face, brewer, bank = make_face(rate=100), make_advertiser(industry="Alcohol"), make_advertiser()
    make_contract(face, day(-20), day(7), brewer)
    lease(face, banned_categories=["alcohol"])

    (call,) = calls()

    assert call.kind == "vacancy" and [(each.advertiser, each.share) for each in call.to_call] == [(bank, 1)]
    with pytest.raises(Refusal, match="not allowed"):
        draft_proposal(call, brewer, by=None)


def test_a_rep_sees_their_own_and_drafts_once(client, db):
    user = make_user(role="sales")
    rep = Rep.objects.create(name="Local desk", user=user)
    face, cafe = make_face(name="Harbour wall", rate=100), make_advertiser()
    client.force_login(user)
    client.post(PAGE)
    run_queued_jobs()
    assert (
        "Harbour wall" not in client.get(PAGE).text and "Harbour wall" in client.get(PAGE, {"rep": ""}).text
    )
    cafe.rep = rep
    cafe.save()
    buyer = Call.objects.get().buyers.get()

    assert client.post(PAGE, {"buyer": buyer.pk}).url == client.post(PAGE, {"buyer": buyer.pk}).url

    plan = Contract.objects.get()
    assert (plan.is_draft, plan.rep, plan.lines.get().face, plan.lines.get().price) == (True, rep, face, 1200)
    assert "Open the draft" in client.get(PAGE).text
    holds.hold(plan, by=user)
    assert "Harbour wall" not in client.get(PAGE).text
    run_job("find_prospects")
    assert "worked out again" in client.post(PAGE, {"buyer": buyer.pk}, follow=True).text


def test_a_renewal_is_drafted_without_a_hold_and_leaves_once_held(api, owner):
    cafe, carried_on = make_advertiser(), make_face(rate=100)
    contract = make_contract(make_face(rate=100), day(-20), day(7), cafe)
    make_contract(carried_on, day(-20), day(7), cafe)
    make_contract(carried_on, day(8), None, cafe)
    calls()
    (call,) = api.get("/api/v1/calls/").json()["results"]

    answer = api.post(f"/api/v1/calls/{call['id']}/draft/", {"advertiser": cafe.pk}, format="json")

    plan = Contract.objects.get(pk=answer.json()["contract"])
    assert plan.is_draft and plan.renews == contract and Call.objects.open().exists()
    holds.hold(plan, by=owner)
    assert not Call.objects.open().exists()
    assert api.get("/api/v1/calls/", {"rep": Rep.objects.create(name="Desk").pk}).json()["results"] == []


def test_a_renewal_leaves_once_its_face_has_gone_to_another_buyer(db):
    make_contract(face := make_face(rate=100), day(-20), day(7))
    make_contract(face, day(30), day(200))
    assert [call.kind for call in calls()] == ["renewal"]
    make_contract(face, day(8), day(29))
    assert not Call.objects.open() and not calls()


def test_a_screens_calls_leave_once_its_slots_are_sold_on(db):
    screen = make_screen()
    make_contract(screen, day(-20), day(7), slots=2)
    make_contract(screen, day(8), None, slots=screen.slots - 2)
    assert {call.kind for call in calls()} == {"renewal", "vacancy"}
    make_contract(screen, day(8), None, slots=1)
    assert [call.kind for call in Call.objects.open()] == ["vacancy"]
    make_contract(screen, day(0), day(7), slots=screen.slots - 2)
    assert not Call.objects.open()


@pytest.mark.parametrize(
    ("own", "others", "is_open"),
    [
        ([], [MORNING], False),
        ([MORNING], [MORNING], False),
        ([MORNING], [EVENING], True),
        ([Window(weekdays=(day(12).weekday(),))], [MORNING], False),
        ([Window(time(22), time(2))], [Window(time(12), time(14))], True),
    ],
)
def test_a_renewal_leaves_once_its_dayparts_are_sold_on(db, own, others, is_open):
    def sell(first, last, windows):
        windows = [each.to_json() for each in windows]
        return make_contract(screen, first, last, slots=screen.slots, windows=windows)

    screen = make_screen(daypart_starts=[0, 12, 18])
    contract = sell(day(-20), day(7), own)
    assert contract in [call.contract for call in calls()]
    sell(day(8), day(200), others)
    assert Call.objects.open().filter(contract=contract).exists() == is_open
    assert (contract in [call.contract for call in calls()]) == is_open


def test_a_vacancy_leaves_once_a_daypart_is_full(db):
    screen = make_screen(daypart_starts=[0, 12, 18])
    assert calls()
    make_contract(screen, day(0), None, slots=screen.slots - 1, windows=[MORNING.to_json()])
    assert Call.objects.open()
    make_contract(screen, day(0), None, slots=1, windows=[MORNING.to_json()])
    assert not Call.objects.open()


def test_a_vacancys_price_follows_the_rate_card(db):
    def price():
        run_queued_jobs()
        return Call.objects.get().price

    face = make_face(rate=100)
    calls()
    face.rate = 200
    face.save()
    assert price() == 2400
    set_rates([Setting(face, day(1), None, Decimal(300))])
    assert price() == 3600
    DatedRate.objects.all().delete()
    assert price() == 2400
    Season.objects.create(name="Peak", first_day=day(0), last_day=day(100), percent=50)
    assert price() == 3600


def test_a_renewal_of_several_faces_is_worth_those_that_are_left(db):
    def renewals():
        return [(call.face, call.price) for call in calls() if call.contract]

    dear, cheap = make_face(), make_face()
    contract = make_contract(dear, day(-20), day(7), price=Decimal(900))
    save_with_flights(
        [ContractLine(contract=contract, face=cheap, start=day(-20), end=day(7), price=Decimal(100))]
    )
    assert renewals() == [(dear, 1000)]
    make_contract(dear, day(8), None)
    assert Call.objects.open().filter(contract=contract) and renewals() == [(cheap, 100)]
    make_contract(cheap, day(8), None)
    assert not Call.objects.open()


def test_a_merge_keeps_a_buyer_on_the_list_once(db):
    make_face()
    kept, duplicate = make_advertiser(), make_advertiser()
    (call,) = calls()

    merge(duplicate, kept)

    assert call.buyers.count() == 2 and [each.advertiser for each in call.to_call] == [kept]

"""Every way to a price below the floor waits for an owner."""

from decimal import Decimal
from functools import partial
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ooh_market.advertisers.review import merge
from ooh_market.campaigns.selling import change_campaign, hold_campaign
from ooh_market.contracts import approvals, changes, face_changes, holds, negotiation, parties, plans
from ooh_market.contracts.floors import BelowFloor, Standing
from ooh_market.contracts.models import Contract, PriceApproval
from ooh_market.orders import signing
from ooh_market.pricing.models import CpmFloor, Discount
from tests.console.test_today import waiting
from tests.factories import day, make_advertiser, make_face, make_screen, make_user
from tests.ooh_market.campaigns.support import brief, campaign, screen
from tests.ooh_market.pricing.support import floored, with_key
from tests.ooh_market.shopping import booked, dates, plan_for, press, shopper, start_step, take, told
from waypost.core.models import Mail
from waypost.errors import Conflict, Refusal
from waypost.files.importing import Import
from waypost.files.options import Options
from waypost.jobs.runs import Run

pytestmark = pytest.mark.django_db


@pytest.fixture
def sales():
    return make_user(role="sales")


def face(**fields):
    return floored(make_face(**{"rate": 700} | fields), 560)


def held():
    holds.hold(plan := plan_for(face(), 7, 20), by=None)
    return plan


def with_a_standing_discount():
    plan = plan_for(face(), 7, 20)
    Discount.objects.create(name="Friend", percent=30, advertiser=plan.advertiser)
    return plan


def discount(contract, percent=21):
    return contract, partial(negotiation.agree_discount, contract, Decimal(percent))


def agreed_price(contract, price=1119):
    return contract, partial(negotiation.agree_price, contract.lines.first(), Decimal(price))


def sold(step, *arguments, **options):
    contract = booked(face(), 7, 20)
    return contract, partial(step, contract, *arguments, **options)


def offered(step):
    plan = with_a_standing_discount()
    return plan, partial(step, plan)


def extension():
    contract, step = sold(changes.extend, day(21))
    floored(contract.lines.get().face, 701, 21)
    return contract, step


def swap():
    contract, step = sold(face_changes.swap)
    return contract, partial(step, contract.lines.get(), floored(make_face(rate=2000), 1500))


def campaign_change(**change):
    contract = campaign([screen()], 10_000, artwork=False)
    CpmFloor.objects.create(cpm=9, area="Marina" if "added" in change else "")
    return contract, partial(change_campaign, contract, **change)


ROUTES = {
    "a discount on a plan": lambda: discount(plan_for(face(), 7, 20)),
    "a discount on a hold": lambda: discount(held()),
    "an agreed price": lambda: agreed_price(held()),
    "a corrected price": lambda: agreed_price(booked(face(), 7, 20)),
    "a price with no end": lambda: agreed_price(booked(face(), 7, None), 559),
    "commission": lambda: sold(parties.set_agency, make_advertiser(is_agency=True), Decimal(25)),
    "added faces": lambda: sold(face_changes.add, [face(), face()], day(7), day(13), price=Decimal(1)),
    "an extension": extension,
    "a swap": swap,
    "accepting": lambda: offered(holds.accept),
    "sending": lambda: offered(signing.send),
    "more impressions": lambda: campaign_change(goal=20_000),
    "more days of a campaign": lambda: campaign_change(last=day(60)),
    "a dearer screen": lambda: campaign_change(added=[screen(area="Marina")]),
}


@pytest.mark.parametrize("route", ROUTES)
def test_it_changes_nothing_and_tells_only_the_owners_until_one_approves(route, owner, owner_client, sales):
    contract, step = ROUTES[route]()
    make_user(contract.advertiser)

    def state():
        contract.refresh_from_db()
        return Standing.of(contract).version, contract.status, contract.share_token

    before, events = state(), contract.events.count()
    Mail.objects.all().delete()
    approval = approvals.take_or_ask(partial(step, by=sales))
    assert (state(), contract.events.count()) == (before, events)
    assert [mail.recipient for mail in Mail.objects.all()] == [owner.email]
    assert (waiting(owner)["Prices to approve"], waiting(sales).get("Prices to approve")) == (1, None)
    assert approvals.take_or_ask(partial(step, by=sales)) == approval
    page = owner_client.get(f"/admin/ooh_market/priceapproval/{approval.pk}/change/")
    assert page.status_code == 200 and "cannot be approved" not in page.text

    with pytest.raises(Refusal, match="Only an owner"):
        approvals.approve(approval, by=sales)
    approvals.approve(PriceApproval.objects.get(), by=owner)
    assert state() != before and state()[0] == approval.version and approval.under_by > 0
    assert "Prices to approve" not in waiting(owner)
    assert Mail.objects.to(sales.email).get().subject.startswith("Your price is approved")
    assert not any("floor" in event.text for event in contract.events.all())


def test_nothing_waits_without_a_floor_at_the_floor_or_on_days_that_have_none(sales):
    discount(plan_for(make_face(rate=700), 7, 20), 100)[1](by=sales)
    discount(held(), 20)[1](by=sales)
    discount(plan_for(floored(make_face(rate=700), 560, 21), 7, 20), 100)[1](by=sales)
    discount(plan_for(floored(face(), 0, 5), 7, 20), 100)[1](by=sales)
    assert not PriceApproval.objects.exists()


def test_a_floor_is_for_each_slot_and_is_not_hidden_by_days_that_have_run(sales):
    for contract, price in (
        (plan_for(floored(make_screen(rate=700), 560), 7, 13, slots=2), 1119),
        (booked(face(), -63, 6), 5500),
    ):
        with pytest.raises(BelowFloor):
            agreed_price(contract, price)[1](by=sales)


def test_an_approval_is_of_one_version_and_an_owners_own_price_has_one(owner, sales):
    contract, step = discount(plan_for(face(), 7, 20))
    step(by=owner)
    holds.hold(contract, by=sales)
    signing.send(contract, by=sales)
    holds.release(contract, by=sales)
    plans.add_faces(contract, [face()], day(7), day(20))
    with pytest.raises(BelowFloor):
        holds.accept(contract, by=sales)
    with pytest.raises(BelowFloor):
        signing.attach(contract, BytesIO(b"%PDF-1.7"), "The buyer", by=sales)
    plans.remove_line(contract.lines.last())
    holds.accept(contract, by=sales)


def test_what_was_sold_below_a_later_floor_can_still_be_ended_raised_and_added_to(sales):
    contract = booked(cheap := make_face(rate=700), 7, 20)
    floored(cheap, 1000)
    agreed_price(contract, 1500)[1](by=sales)
    face_changes.add(contract, [face()], day(7), day(13), by=sales)
    signing.attach(contract, BytesIO(b"%PDF-1.7"), "The buyer", by=sales)
    changes.end_early(contract, day(12), by=sales)


def test_a_proposal_that_was_sent_can_be_signed_whatever_the_floor_has_become(sales):
    signing.send(plan := plan_for(cheap := make_face(rate=700), 7, 20), by=sales)
    floored(cheap, 1000)
    signing.sign(plan, 1, signer="The buyer", email="buyer@example.com")
    assert Contract.objects.get().is_booked


def test_a_request_lapses_when_the_contract_changes(owner, sales):
    contract, step = discount(plan_for(face(), 7, 20))
    approval = approvals.take_or_ask(partial(step, by=sales))
    approvals.close_outdated()
    assert approvals.waiting().count() == 1
    plans.add_faces(contract, [face()], day(7), day(20))
    with pytest.raises(Conflict, match="changed since"):
        approvals.approve(approval, by=owner)
    approvals.close_outdated()
    assert not approvals.waiting() and "lapsed" in Mail.objects.to(sales.email).get().subject


def test_a_step_that_would_now_come_to_another_price_is_not_taken(owner, sales):
    contract, step = sold(face_changes.add, [added := floored(make_face(rate=500), 560)], day(7), day(13))
    approval = approvals.take_or_ask(partial(step, by=sales))
    added.rate = 5
    added.save()
    with pytest.raises(Conflict, match="changed since"):
        approvals.approve(approval, by=owner)
    assert contract.lines.count() == 1
    approvals.approve(approvals.take_or_ask(partial(step, by=sales)), by=owner)
    assert contract.lines.get(face=added).price == 5


def test_a_request_lapses_once_the_client_has_signed_at_the_full_price(owner, sales):
    signing.send(contract := held(), by=sales)
    approval = approvals.take_or_ask(partial(agreed_price(contract)[1], by=sales))
    signing.sign(contract, 1, signer="The buyer", email="buyer@example.com")
    with pytest.raises(Conflict, match="changed since"):
        approvals.approve(approval, by=owner)
    approvals.close_outdated()
    assert not approvals.waiting() and contract.lines.get().price == 1400


def test_prices_for_the_lines_of_a_package_are_approved_together(owner, sales):
    plans.add_faces(plan := plan_for(face(), 7, 20), [face()], day(7), day(20))
    one, other = plan.lines.all()
    for line, price in (one, 900), (other, 1000), (one, 950):
        approvals.take_or_ask(partial(negotiation.agree_price, line, Decimal(price), by=sales))
    approval = approvals.waiting().get()
    assert approval.under_by == 120 + 170
    merge(plan.advertiser, make_advertiser())
    approvals.approve(approvals.waiting().get(), by=owner)
    assert [line.price for line in plan.lines.all()] == [950, 1000]
    holds.accept(plan, by=sales)


def test_a_campaign_at_a_low_cpm_is_held_only_once_approved(owner_client, sales):
    CpmFloor.objects.create(cpm="8.01")
    plan = hold_campaign(make_advertiser(), brief([screen()], 10_000), by=sales)
    assert plan.is_draft and not plan.events.exists()
    with pytest.raises(Refusal, match="empty"):  # nor does the advertiser see its price
        holds.hold(plan, by=sales)
    address = f"/admin/ooh_market/priceapproval/{approvals.waiting().get().pk}/change/"
    assert "$80.00" in owner_client.get(address).text
    assert owner_client.get(f"/admin/deals/{plan.pk}/").status_code == 200
    owner_client.post(address, {"step": "approve"})
    holds.accept(plan, by=sales)
    assert (plan.lines.get().impressions, plan.lines.get().price) == (10_000, 80)


def test_asking_declining_and_approving_on_the_pages(client, owner_client, sales):
    staff, contract = type(client)(), held()
    staff.force_login(sales)
    shown = start_step(staff, contract, "discount", discount_percent=30)
    assert "$140.00" in shown.text
    assert "an owner has been asked" in told(
        press(staff, shown, "Ask for approval", approval_note="A year to come")
    )
    address = f"/admin/ooh_market/priceapproval/{approvals.waiting().get().pk}/change/"
    assert staff.post(address, {"step": "approve"}).status_code == 403
    page = owner_client.get(address).text
    assert "A year to come" in page and "discount 30%" in page
    assert owner_client.post(address, {"step": "decline"}).status_code == 200
    owner_client.post(address, {"step": "decline", "decline-reason": "No more than 25%."})
    assert "No more than 25%." in staff.get(f"/admin/deals/{contract.pk}/").text
    assert "No more than 25%." in Mail.objects.to(sales.email).get().body

    press(staff, start_step(staff, contract, "discount", discount_percent=26), "Ask for approval")
    take(staff, contract, "withdraw")
    assert not approvals.waiting()
    press(staff, start_step(staff, contract, "discount", discount_percent=25), "Ask for approval")
    owner_client.post(
        f"/admin/ooh_market/priceapproval/{approvals.waiting().get().pk}/change/", {"step": "approve"}
    )
    take(staff, contract, "accept")
    contract.refresh_from_db()
    assert (contract.status, contract.lines.get().price) == ("booked", 1050)


def test_an_advertiser_sees_the_same_with_a_floor_as_without():
    buyer, cheap = shopper(), make_screen(rate=700)
    contract = booked(cheap, 7, 20, buyer.advertiser)
    floored(cheap, 987)
    plan = plan_for(cheap, 40, 46, buyer.advertiser)
    pages = [
        buyer.get(f"/advertise/faces/{cheap.pk}/", dates(7, 13)),
        buyer.post(f"{contract.get_absolute_url()}change/", {"change": "extend", "last": day(27)}),
        buyer.post(f"{contract.get_absolute_url()}renew/"),
        buyer.post(f"{plan.get_absolute_url()}request/", {"version": Standing.of(plan).version}, follow=True),
    ]
    assert "$2,100.00" in pages[1].text and Contract.objects.requested().get() == plan
    for text in [page.text for page in pages] + [mail.body for mail in Mail.objects.all()]:
        assert "$987" not in text and "the floor" not in text and "owner" not in text


def test_a_key_needs_its_own_scope_to_see_a_floor_or_go_below_it(owner):
    contract, api = held(), with_key(owner, "sales:read", "sales:write")
    wanted = {"contract": contract.pk, "change": "discount", "percent": 30}
    shown = api.post("/api/v1/changes/preview/", wanted).json()
    assert shown["is_below_floor"] is None and api.get("/api/v1/floors/").status_code == 403
    reader = with_key(owner, "sales:read", "sales:write", "floors:read")
    previews = [reader.post("/api/v1/changes/preview/", wanted | {"percent": each}) for each in (1, 30)]
    assert [each.json()["is_below_floor"] for each in previews] == [False, True]
    assert [key.get("/api/v1/price-advice/").status_code for key in (api, reader)] == [403, 200]
    assert api.post("/api/v1/changes/confirm/", wanted | {"version": "old"}).json()["code"] == "conflict"
    answer = api.post(
        "/api/v1/changes/confirm/", wanted | {"version": shown["version"]}, headers={"Idempotency-Key": "a"}
    )
    assert (answer.status_code, answer.json()["code"]) == (409, "needs_approval")
    trusted = with_key(owner, "floors:read", "floors:write", "sales:write")
    address = f"/api/v1/approvals/{answer.json()['details']['approval']}/"
    assert trusted.get(address).json()["below_floor"][0]["floor"] == "1120.00"
    assert trusted.post(f"{address}approve/", {}).json()["status"] == "approved"
    assert api.post(f"/api/v1/holds/{contract.pk}/accept/", {}).json()["lines"][0]["price"] == "980.00"
    extend = f"/api/v1/contracts/{contract.pk}/extend/", {"last_day": day(30)}
    assert (api.post(*extend).status_code, trusted.post(*extend).status_code) == (409, 200)


def test_history_is_imported_at_any_price_but_a_new_sale_below_the_floor_only_by_an_owner(owner, sales):
    floored(make_face(code="A"), 560, -400)

    def send(by, reference, first, last, price):
        row = {"reference": reference, "advertiser": "Acme", "face": "A", "price": price}
        with Import("contracts", Options(), by) as run:
            run.read_rows([row | {"start": str(day(first)), "end": str(day(last))}])
            run.store()

    send(sales, "old", -300, -200, 1)
    send(sales, "running", -5, 5, 2)
    send(sales, "fair", 7, 13, 560)
    for row in ("new", 20, 26, 559), ("fair", 7, 13, 559):
        with pytest.raises(Refusal, match="below the floor"):
            send(sales, *row)
        send(owner, *row)


@pytest.mark.parametrize(
    "change",
    [{"commission": 21}, {"slots": 2}, {"start": 1}, {"face": "B"}],
    ids=lambda change: next(iter(change)),
)
def test_a_corrected_file_cannot_go_below_the_floor_at_the_same_price(change, owner, sales):
    floored(make_screen(code="A"), 560)
    floored(make_screen(code="B"), 701)

    def send(by, start=7, **changed):
        row = {"reference": "C", "advertiser": "Acme", "agency": "Media Co", "commission": 0, "face": "A"}
        row |= {"slots": 1, "price": 700, "start": str(day(start)), "end": str(day(13))}
        with Import("contracts", Options(answers={"new_lines": "moved"}), by) as run:
            run.read_rows([row | changed])
            return run.store()

    send(sales)
    if "commission" in change:
        send(sales, commission=20)
    with pytest.raises(Refusal, match="below the floor"):
        send(sales, **change)
    assert send(owner, **change).changed == 1


def test_a_keys_file_goes_below_the_floor_only_with_that_scope(owner):
    face(code="A")
    content = f"reference,advertiser,face,start,end,price\nC,Acme,A,{day(7)},{day(13)},559\n".encode()
    for scopes, sold in ((), 0), (("floors:write",), 1):
        api = with_key(owner, "imports:read", "imports:write", "sales:write", *scopes)
        sent = {"kind": "contracts", "file": SimpleUploadedFile("sold.csv", content)}
        upload = api.post("/api/v1/imports/", sent, "multipart").json()
        Run.claim(upload["job"]).execute()
        assert Contract.objects.count() == sold
        assert ("below the floor" in api.get(f"/api/v1/imports/{upload['id']}/").text) == (not sold)

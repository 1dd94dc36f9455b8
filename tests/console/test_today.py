"""Whatever waits for a person is on Today, and leaves it once it is settled."""

from datetime import timedelta

import pytest
from django.apps import apps
from django.utils import timezone

from billboards.delivery.models import SetAsidePlay
from ooh_market.artwork import submissions
from tests.billboards.delivery.helpers import client_of, picture
from tests.factories import day, make_contract, make_face, make_screen, make_user
from tests.ooh_market.shopping import booked, take
from waypost.console import home
from waypost.core.models import Installation, Mail
from waypost.core.tiles import Chore
from waypost.files.models import Upload

pytestmark = pytest.mark.django_db


def waiting(user):
    return {each.chore.title: each.count for each in home.waiting_for(user)}


@pytest.mark.parametrize(
    ("role", "first"),
    [
        ("trips", "Trip requests"),
        ("traffic", "Artwork to approve"),
        ("finance", "Under-delivering"),
        ("sales", "Booking requests"),
        ("owner", "Booking requests"),
    ],
)
def test_each_role_finds_its_own_work_first(role, first):
    assert home.tiles(Chore, make_user(role=role))[0].title == first


@pytest.mark.parametrize(
    ("step", "fields"),
    [
        ("answer", {"answer": "We cannot."}),
        ("extend", {"last": day(90)}),
        ("endearly", {"last": day(40)}),
        ("cancel", {}),
    ],
)
def test_a_request_to_change_a_contract_waits_until_it_is_met_or_answered(owner, owner_client, step, fields):
    contract = booked(make_face(rate=700), 30, 57)
    client, deal = client_of(contract.advertiser), f"/admin/deals/{contract.pk}/"
    assert "Answer the request" not in owner_client.get(deal).text
    page = client.post(f"{contract.get_absolute_url()}change/", {"message": "Stop in May."}, follow=True)
    assert "You asked: “Stop in May.”" in page.text
    assert waiting(owner)["Changes asked for"] == 1
    assert contract.reference in owner_client.get("/admin/ooh_market/contract/?waiting=asked_to_change").text
    assert "asks: “Stop in May.”" in owner_client.get(deal).text
    assert take(owner_client, contract, step, **fields).status_code == 302
    assert "Changes asked for" not in waiting(owner)


@pytest.mark.parametrize(("make", "first"), [(make_screen, -3), (make_screen, 200), (make_face, -3)])
def test_withdrawing_the_only_artwork_tells_both_sides(owner, make, first):
    Installation(contact_email="office@example.com").save()
    contract = make_contract(make(), day(first), day(300), price=100)
    buyer = make_user(contract.advertiser)
    one, other = (submissions.submit_artwork(contract, picture(1920 + 16 * n, 1080 + 9 * n)) for n in (0, 1))
    for artwork in (one, other):
        submissions.approve(artwork)
    told = Mail.objects.filter(subject__startswith="Artwork withdrawn").values_list("recipient", flat=True)

    submissions.withdraw(one)
    assert (told.count(), waiting(owner).get("Missing artwork")) == (0, None)
    submissions.withdraw(other)
    submissions.withdraw(other)
    assert (sorted(told), waiting(owner)["Missing artwork"]) == (["office@example.com", buyer.email], 1)


def test_a_running_contract_without_a_price_waits(owner):
    make_contract(make_face(), day(-9), day(-2))
    make_contract(make_face(), day(-9), day(60), price=100)
    make_contract(make_face(), day(-9), None)
    assert waiting(owner)["Contracts without a price"] == 1


def test_plays_that_were_set_aside_wait(owner_client):
    SetAsidePlay.objects.create(face=make_screen(code="S1"), reason="No such creative.", fingerprint="a")
    assert "S1: No such creative." in owner_client.get("/admin/").text


def test_a_preview_that_was_left_waits_for_whoever_sent_it_until_a_later_file_goes_in(owner):
    Upload.objects.create(kind="faces", name="faces.csv", created_by=owner)
    assert (waiting(owner), waiting(make_user(role="traffic"))) == ({"Your files not yet imported": 1}, {})
    Upload.objects.create(kind="faces", name="fixed.csv", imported_at=timezone.now() + timedelta(seconds=1))
    assert waiting(owner) == {}


# For each kind of record, the states in which it can wait for a person, with their chore, and then the rest.
STATES = {
    "Advertiser": ({"pending": "Advertisers to approve"}, "approved declined"),
    "Contract": (
        {"hold": "Booking requests", "expired": "Booking requests", "booked": "Changes asked for"},
        "draft cancelled declined",
    ),
    "Payer": ({"pending": "Advertisers to approve"}, "approved declined"),
    "PriceApproval": ({"waiting": "Prices to approve"}, "approved declined lapsed"),
    "CardPayment": ({}, "open paid lapsed"),
    "CardRefund": ({"failed": "Failed refunds and chargebacks"}, "asked pending done"),
    "Creative": ({"pending": "Artwork to approve", "withdrawn": "Missing artwork"}, "approved rejected"),
    "Job": ({"failed": "Failed jobs"}, "queued running succeeded cancelled"),
    "Mail": ({"waiting": "Mail not sent", "refused": "Mail not sent"}, "sent dropped"),
    "MakeGood": ({"open": "Make-goods to settle"}, "extended credited"),
    "OutageCredit": ({"draft": "Outages to credit"}, "given waived"),
    "WorkOrder": ({"open": "Work without a crew", "failed": "Work that could not be done"}, "done cancelled"),
    "Reservation": ({}, "active released history"),
    "Booking": ({"waiting": "Trip requests"}, "held confirmed declined cancelled expired"),
    "TripRequest": ({"waiting": "Trip requests"}, "held confirmed declined cancelled expired"),
}


def test_no_state_is_added_without_asking_who_acts_on_it(owner):
    stored = {
        model.__name__: {value for value, _ in field.choices}
        for model in apps.get_models()
        for field in model._meta.fields
        if field.name in ("status", "state") and field.choices
    }
    assert stored == {name: {*chores, *rest.split()} for name, (chores, rest) in STATES.items()}
    titles = {chore.title for chore in home.tiles(Chore, owner)}
    assert {title for chores, _ in STATES.values() for title in chores.values()} <= titles


def test_getting_started_offers_the_steps_that_are_left_to_those_who_can_take_them(client, owner):
    def steps(user):
        client.force_login(user)
        return [step.title for step in client.get("/admin/").context["steps"]]

    Installation(has_trips=False).save()
    assert steps(owner) == ["Import your faces", "Set a mail server"]
    assert (steps(make_user(role="traffic")), steps(make_user(role="sales"))) == (["Import your faces"], [])
    make_face()
    assert steps(owner) == ["Set a mail server"]


def test_tiles_leave_with_their_side(owner_client):
    assert "Owed by advertisers" in owner_client.get("/admin/").text
    Installation(has_media=False).save()
    assert owner_client.get("/admin/").context["figures"] == []

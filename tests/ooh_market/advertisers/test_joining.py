import pytest
from allauth.account.models import EmailAddress
from django.utils import timezone

from billboards.creatives.models import Creative
from billboards.occupancy.models import Flight
from ooh_market.advertisers import joining
from ooh_market.advertisers.models import Advertiser, Invitation, Membership
from ooh_market.contracts import holds
from tests.factories import PASSWORD, make_advertiser, make_face, make_user
from tests.ooh_market.shopping import booked, claimed_days, link_mailed_to, plan_for, shopper

pytestmark = pytest.mark.django_db
NEW = "new@example.com"


def test_signing_up_under_a_clients_name_gives_nothing_of_that_client(client, settings):
    settings.EMAIL_BACKEND = "waypost.core.mail.OutboxBackend"
    make_face(area="Docks", latitude=1, longitude=2)
    contract = booked(make_face(rate=1), 1, 7, make_advertiser(name="Acme", industry="Retail"))
    details = {"business": "Acme", "industry": "retail", "area": "Docks", "email": NEW, "password1": PASSWORD}
    assert client.post("/advertise/sign-up/", details).url == "/advertise/"
    own = Membership.objects.get().advertiser
    assert (own.status, own.signed_up, own.industry, own.latitude) == ("pending", True, "Retail", 1)
    assert client.get(contract.get_absolute_url()).status_code == 404
    assert not own.has_confirmed_address()
    client.post(link_mailed_to(NEW))
    assert own.has_confirmed_address()


def test_a_traveller_can_add_a_business_to_their_account_and_staff_cannot(client, owner_client):
    client.force_login(traveller := make_user())
    for each in (client, owner_client):
        each.post("/advertise/sign-up/", {"business": "Acme"})
    assert (Membership.objects.get().user, Advertiser.objects.count()) == (traveller, 1)


def test_signing_up_is_rate_limited(client, monkeypatch):
    monkeypatch.setattr("ooh_market.advertisers.views.TRIES_AN_HOUR", 2)
    assert [client.post("/advertise/sign-up/").status_code for _ in range(3)] == [200, 200, 429]


def test_an_invitation_from_staff_opens_an_imported_advertiser_once(client, owner_client):
    contract = booked(make_face(rate=1), 1, 7)
    owner_client.post(
        f"/admin/advertisers/{contract.advertiser_id}/", {"step": "invite", "invite-email": "New@Example.com"}
    )
    link = link_mailed_to(NEW)
    assert "too short" in client.post(link, {"password": "short"}).text
    assert client.post(link, {"password": PASSWORD}).url == "/advertise/"
    assert client.get(contract.get_absolute_url()).status_code == 200
    assert client.get(link).status_code == 404


def test_an_invitation_is_for_one_address_and_never_sets_the_password_of_an_account(client):
    invited = make_user(email=NEW)
    joining.invite(make_advertiser(), NEW)
    link = link_mailed_to(NEW)
    assert "has an account" in client.post(link, {"password": "another long password"}).text
    client.force_login(make_user())
    assert f"is for {NEW}. Sign out" in client.post(link).text
    client.force_login(invited)
    client.post(link)
    assert Membership.objects.get().user == invited


def test_an_invitation_runs_out(client):
    shopper().post("/advertise/account/invitations/", {"email": NEW})
    Invitation.objects.update(expires_at=timezone.now())
    assert client.post(link_mailed_to(NEW), {"password": PASSWORD}).status_code == 404


def test_a_user_removes_colleagues_but_not_strangers_or_themselves():
    buyer = shopper()
    own, colleague, stranger = (
        Membership.objects.get(),
        make_user(buyer.advertiser),
        make_user(make_advertiser()),
    )
    assert colleague.email in buyer.get("/advertise/account/").text
    for membership in (own, colleague.membership, stranger.membership):
        buyer.post(f"/advertise/account/users/{membership.pk}/remove/")
    assert set(Membership.objects.all()) == {own, stranger.membership}


def test_merging_moves_users_contracts_flights_and_artwork(owner_client):
    buyer, kept = shopper(), make_advertiser(industry="Retail")
    contract = booked(make_face(rate=1), 1, 7, buyer.advertiser)
    Creative.objects.create(code="A", owner=buyer.advertiser.owner_key)
    page = owner_client.post(
        f"/admin/advertisers/{buyer.advertiser.pk}/", {"step": "merge", "merge-into": kept.pk}, follow=True
    )
    assert "is now part of" in page.text
    assert list(Advertiser.objects.all()) == [kept]
    assert buyer.get(contract.get_absolute_url()).status_code == 200
    assert Flight.objects.values_list("owner", "category").get() == (Creative.objects.get().owner, "Retail")
    assert Flight.objects.get().owner == kept.owner_key


def test_declining_shuts_an_advertiser_out_and_frees_its_holds(owner_client):
    buyer, face = shopper(make_advertiser(status="pending")), make_face()
    holds.hold(plan_for(face, 1, 7, buyer.advertiser), by=None)
    owner_client.post(
        "/admin/ooh_market/advertiser/",
        {"action": "decline", "confirmed": "", "_selected_action": buyer.advertiser.pk},
    )
    assert (buyer.get("/advertise/").status_code, claimed_days(face)) == (403, [])


def test_an_invitation_to_an_accounts_second_address_goes_to_that_account(client):
    invited = make_user()
    EmailAddress.objects.create(user=invited, email=NEW, verified=True)
    joining.invite(make_advertiser(), NEW)
    link = link_mailed_to(NEW)
    assert "has an account" in client.post(link, {"password": PASSWORD}).text
    client.force_login(invited)
    client.post(link)
    assert Membership.objects.get().user == invited
    assert EmailAddress.objects.get(primary=True).email == invited.email

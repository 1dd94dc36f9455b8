import re

import pytest

from billboards.occupancy.booking import block_for_maintenance
from etourism.catalogue.models import TripPhoto
from ooh_market.artwork.submissions import submit_artwork
from ooh_market.contracts import holds, renewals
from ooh_market.contracts.models import Contract, ContractLine
from tests.billboards.delivery.helpers import client_of, picture
from tests.factories import day, make_contract, make_face, make_screen, make_trip, make_user
from tests.ooh_market.shopping import booked, link_mailed_to, plan_for, shopper
from waypost.core.models import Installation, Mail
from waypost.files.models import Upload

pytestmark = pytest.mark.django_db


def test_a_plan_that_once_had_artwork_can_be_discarded():
    plan = plan_for(make_screen(rate=100), 30, 57)
    client = client_of(plan.advertiser)
    holds.hold(plan, by=None)
    creative = submit_artwork(plan, picture(1920, 1080)).creative
    holds.release(plan, by=None)
    client.post(f"{plan.get_absolute_url()}discard/")
    creative.refresh_from_db()
    assert (Contract.objects.count(), creative.status) == (0, "withdrawn")


def test_a_renewal_that_cannot_be_held_says_what_it_renews():
    face = make_face(rate=700)
    contract = booked(face, 1, 28)
    booked(face, 29, 56)
    renewal = renewals.renew(contract, by=None)
    page = client_of(contract.advertiser).get(renewal.get_absolute_url()).text
    assert (
        f'This renews <a href="{contract.get_absolute_url()}">{contract.title}</a>. Its faces are not' in page
    )


def test_a_cell_of_the_board_leads_to_its_contract(owner_client):
    def ends_of_links(address):
        links = re.findall(r'"(/admin/reservations/\d+/holder/)"', owner_client.get(address).text)
        return {owner_client.get(link).url for link in links}

    contract = make_contract(make_face(), day(1), day(9))
    block_for_maintenance(make_face(), day(1), day(2), "Lamps")
    expected = {f"/admin/deals/{contract.pk}/", "/admin/maintenance/"}
    assert ends_of_links("/admin/occupancy/") == ends_of_links("/admin/billboards/reservation/") == expected


def test_a_duplicate_address_is_refused_in_words(owner, owner_client):
    page = owner_client.post(
        "/admin/accounts/user/add/", {"email": owner.email.upper(), "role": "sales"}
    ).text
    assert "Someone has this address already" in page
    assert "one_user_an_address" not in page


def test_the_admin_s_previews_load_and_no_other_file_does(owner_client):
    trip = make_trip(photo=picture())
    extra = TripPhoto.objects.create(trip=trip, image=picture())
    Installation(logo=picture()).save()
    page = owner_client.get(f"/admin/etourism/trip/{trip.pk}/change/").text
    page += owner_client.get("/admin/settings/").text
    for file in (trip.photo, extra.image, Installation.current().logo):
        assert f'"{file.url}"' in page
        assert owner_client.get(file.url)["Content-Type"].startswith("image/")
    upload = Upload.objects.create(kind="clicks", file=picture())
    assert owner_client.get(upload.file.url).status_code == 404


def test_until_further_notice_needs_no_last_day():
    client, add = shopper(), f"/advertise/faces/{make_face(rate=700).pk}/add/"
    assert "Give the last day, or tick" in client.post(add, {"first": day(30)}, follow=True).text
    client.post(add, {"first": day(30), "until_further_notice": "on"})
    assert ContractLine.objects.get().end is None


def test_a_proposal_reaches_a_client_without_a_login(client, owner_client):
    plan = plan_for(make_face(rate=700, name="Station Road"), 30, 57)
    deal = f"/admin/deals/{plan.pk}/"
    assert "This field is required" in owner_client.post(deal, {"step": "share"}).text
    owner_client.post(deal, {"step": "share", "share-to": "buyer@example.com"})
    assert "Station Road" in client.get(link_mailed_to("buyer@example.com")).text

    user = make_user(plan.advertiser)
    owner_client.post(deal, {"step": "share"})
    assert Mail.objects.to(user.email).count() == 1

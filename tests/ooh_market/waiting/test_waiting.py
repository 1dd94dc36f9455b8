import pytest

from ooh_market.advertisers.models import Contact
from ooh_market.contracts import changes, holds
from ooh_market.contracts.models import Contract
from ooh_market.waiting import offers
from ooh_market.waiting.models import Wait
from tests.factories import day, make_advertiser, make_face
from tests.ooh_market.shopping import booked, dates, link_mailed_to, press, run_out, shopper
from waypost.errors import Conflict

pytestmark = pytest.mark.django_db


def test_a_freed_face_is_held_for_each_in_turn(client, owner_client):
    face, first, second = make_face(rate=700), shopper(), make_advertiser()
    Contact.objects.create(advertiser=second, email="second@example.com")
    sold = booked(face, 5, 60)
    page = press(first, first.get(f"/advertise/faces/{face.pk}/", dates(10, 37)), "Wait for these dates")
    assert "You are waiting" in first.get(f"/advertise/faces/{face.pk}/").text, page
    wanted = {"advertiser": second.pk, "face": face.pk, "start": day(20), "end": day(33)}
    owner_client.post("/admin/ooh_market/wait/add/", wanted)
    assert "already" in owner_client.post("/admin/ooh_market/wait/add/", wanted).text
    assert offers.ready() == []

    changes.cancel(sold, by=None)
    offers.offer_freed_faces()
    offers.offer_freed_faces()
    held = Contract.objects.on_hold().get()
    assert (held.advertiser, held.lines.get().price, Wait.objects.open().count()) == (
        first.advertiser,
        2800,
        1,
    )

    run_out(held)
    offers.offer_freed_faces()
    assert Contract.objects.on_hold().get().advertiser == second
    assert "Accept and sign" in client.get(link_mailed_to("second@example.com")).text
    assert "Offered as" in owner_client.get("/admin/ooh_market/wait/").text


def test_a_face_that_frees_late_is_offered_for_the_days_that_are_left():
    face, advertiser = make_face(rate=700, lead_days=3), make_advertiser()
    Wait.objects.create(advertiser=advertiser, face=face, start=day(-4), end=day(9))
    offers.offer_freed_faces()
    assert list(advertiser.contracts.values_list("lines__start", "lines__price")) == [(day(3), 700)]


def test_nobody_waits_for_a_free_face_or_for_their_own():
    face = make_face(rate=700)
    with pytest.raises(Conflict, match="can be booked now"):
        offers.wait_for(make_advertiser(), face, day(10), day(37), by=None)
    own = holds.request_face(make_advertiser(), face, day(10), day(37), by=None)
    with pytest.raises(Conflict, match="on some of those days already"):
        offers.wait_for(own.advertiser, face, day(10), day(37), by=None)

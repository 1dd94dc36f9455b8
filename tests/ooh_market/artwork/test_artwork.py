import pytest

from billboards.inventory.models import Face
from ooh_market.artwork.deadlines import lines_missing_artwork
from ooh_market.artwork.models import Artwork
from ooh_market.artwork.submissions import approve, reject, submit_artwork
from ooh_market.contracts.flights import save_with_flights
from ooh_market.contracts.models import ContractLine
from tests.billboards.delivery.helpers import client_of, picture, video
from tests.factories import day, make_advertiser, make_contract, make_face, make_screen, make_user
from tests.support import run_job
from waypost.core.models import Installation, Mail
from waypost.errors import Refusal

pytestmark = pytest.mark.django_db


@pytest.fixture
def contract():
    return make_contract(make_screen(pixel_width=160, pixel_height=90), day(1), day(9))


def playing(contract):
    return [list(line.flight.creatives.playable()) for line in contract.lines.all()]


def test_an_upload_plays_only_once_approved_and_only_where_it_fits(contract, owner_client):
    upright = make_screen(pixel_width=90, pixel_height=160)
    save_with_flights([ContractLine(contract=contract, face=upright, start=day(1), end=day(9))])
    page = client_of(contract.advertiser).post(
        f"/advertise/contracts/{contract.pk}/artwork/", {"file": picture()}, follow=True
    )
    assert f"{upright.code}: at 160 × 90 px it has the wrong shape" in page.text
    assert playing(contract) == [[], []]
    artwork, screen = Artwork.objects.awaiting_approval().get(), contract.lines.first().face
    owner_client.post(f"/admin/artwork/{artwork.pk}/review/", {"approve": ""})
    assert playing(contract) == [[artwork.creative], []]
    assert Face.objects.get(pk=screen.pk).changed_at > screen.changed_at
    assert Mail.objects.first().subject.endswith("is approved")


def test_a_file_that_fits_no_face_is_refused_in_plain_words(contract):
    sent = {"file": picture(80, 45), "name": "Kept"}
    page = client_of(contract.advertiser).post(f"/advertise/contracts/{contract.pk}/artwork/", sent)
    assert "too small; the screen is 160 px wide" in page.text
    assert 'value="Kept"' in page.text
    assert not Artwork.objects.exists()


def test_a_replacement_must_fill_the_slot_and_needs_its_own_approval(contract):
    old = submit_artwork(contract, video(10))
    approve(old)
    with pytest.raises(Refusal, match="runs 15 s, and the slot is 10 s"):
        submit_artwork(contract, video(15), replaces=old)
    new = submit_artwork(contract, video(10.04), replaces=old)
    assert playing(contract) == [[old.creative]]
    approve(new)
    assert playing(contract) == [[new.creative]]
    with pytest.raises(Refusal, match="already withdrawn"):
        approve(old)


def test_a_rejection_needs_a_comment_which_the_advertiser_gets(contract):
    make_user(contract.advertiser)
    artwork = submit_artwork(contract, picture())
    with pytest.raises(Refusal, match="Say why"):
        reject(artwork, " ")
    reject(artwork, "The price is unreadable.")
    assert "The price is unreadable." in Mail.objects.first().body
    assert list(lines_missing_artwork()) == list(contract.lines.all())


def test_a_renewal_is_offered_earlier_artwork_which_is_approved_anew(contract):
    earlier = submit_artwork(contract, video(10))
    approve(earlier)
    renewal = make_contract(make_screen(), day(10), day(19), contract.advertiser)
    own, page = client_of(contract.advertiser), f"/advertise/contracts/{renewal.pk}/artwork/"
    assert "Use it again" in own.get(page).text
    assert "Use it again" not in own.post(f"{page}{earlier.pk}/", follow=True).text
    again = renewal.artwork.get().creative
    assert (again.status, again.seconds, again.file.size) == ("pending", 10, earlier.creative.file.size)


def test_a_plan_takes_no_artwork():
    with pytest.raises(Refusal, match="held or booked"):
        submit_artwork(make_contract(make_screen(), day(1), day(9), status="draft"), picture())


def test_artwork_is_private_to_its_advertiser_and_staff(contract, client):
    artwork = submit_artwork(contract, picture())
    own, stranger, base = (
        client_of(contract.advertiser),
        client_of(make_advertiser()),
        f"/advertise/artwork/{artwork.pk}",
    )
    assert [each.head(f"{base}/file").status_code for each in (own, stranger, client)] == [200, 404, 302]
    assert own.head(f"/admin/creatives/{artwork.creative_id}/file").status_code == 302
    for address in (
        f"{base}/withdraw/",
        f"{base}/targeting/",
        f"/advertise/contracts/{contract.pk}/artwork/",
    ):
        assert stranger.post(address).status_code == 404
    assert (
        client_of(role="sales").post(f"/admin/artwork/{artwork.pk}/review/", {"approve": ""}).status_code
        == 403
    )

    own.post(f"{base}/targeting/", {"attributes": "coffee, food,", "profit": "3"})
    own.post(f"{base}/withdraw/")
    creative = Artwork.objects.get().creative
    assert (creative.attributes, creative.profit, creative.status) == (["coffee", "food"], 3, "withdrawn")


def test_both_sides_are_reminded_once_before_the_deadline():
    Installation(contact_email="office@example.com").save()
    user = make_user(make_advertiser())
    for start in (15, 19):  # due in 4 days, and in 8
        make_contract(make_face(lead_days=10), day(start), day(30), user.membership.advertiser)
    assert [run_job("remind_of_artwork").result["reminders"] for _ in range(2)] == [1, 0]
    assert sorted(Mail.objects.values_list("recipient", flat=True)) == ["office@example.com", user.email]

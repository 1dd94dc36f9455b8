import io

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image
from rest_framework.test import APIClient

from billboards.inventory.models import Face
from billboards.occupancy.models import Claim
from tests.factories import day, make_contract, make_face, make_screen, make_user
from tests.files.support import counts, exported_text, load, picture, zipped
from waypost.api.models import ApiKey
from waypost.files.report import BadRows

pytestmark = pytest.mark.django_db


def save_in_admin(client, face=None, **changes):
    address = f"/admin/billboards/face/{f'{face.pk}/change' if face else 'add'}/"
    form = client.get(address).context["adminform"].form
    shown = {
        field.name: field.value()
        for field in form
        if field.value() not in (None, "") and field.value() is not False
    }
    return client.post(address, shown | changes)


def test_defaults_follow_the_file():
    load(
        "faces", "code,Type,lat,lon,Monthly rate,venue\nA,LED,48.85,2.35,900,bus shelter\nB,Poster,,,,30102\n"
    )
    assert list(Face.objects.values_list("kind", "slots", "timezone", "rate_period", "venue_type")) == [
        ("digital", 6, "Europe/Paris", "month", 303),
        ("static", 1, "Europe/Paris", "month", 30102),
    ]
    assert counts(load("faces", exported_text("faces"))) == (0, 0, 2, 0)


def test_a_type_column_that_means_something_else_can_be_left_out():
    with pytest.raises(BadRows, match="--map kind="):
        load("faces", "code,Type\nA,Monopole\n")
    load("faces", "code,Type\nA,Monopole\n", mapping={"kind": ""})
    assert Face.objects.get().notes == {"Type": "Monopole"}


def test_a_static_face_has_one_slot():
    with pytest.raises(BadRows, match="A static face has one slot"):
        load("faces", "code,kind,slots\nA,static,4\n")


@pytest.mark.parametrize(
    "change", [{"kind": "static"}, {"slots": "2"}, {"slots": "8"}, {"timezone": "Asia/Tokyo"}]
)
def test_no_change_breaks_what_is_sold(owner_client, change):
    screen = make_screen(code="A")
    make_contract(screen, day(5), day(9), slots=3)
    with pytest.raises(BadRows):
        load("faces", "code\nA\n", values=change)
    assert save_in_admin(owner_client, screen, **change).context["errors"]
    assert Face.objects.values_list("kind", "slots", "timezone").get() == ("digital", 6, "UTC")


def test_dayparts_are_fixed_while_sold_but_unsold_slots_can_go(owner_client):
    screen = make_screen(code="A")
    make_contract(screen, day(5), None, slots=3)
    assert "cannot change while" in save_in_admin(owner_client, screen, daypart_starts="12:00").text
    assert load("faces", "code,slots\nA,3\n").changed == 1


def test_slots_sold_until_further_notice_stay_sold_past_their_last_claim():
    screen = make_screen(code="A")
    for _ in range(2):
        make_contract(screen, day(-30), None, slots=2)
    Claim.objects.all().delete()  # as it is a week after the face's last booking
    with pytest.raises(BadRows, match="more than 3"):
        load("faces", "code,slots\nA,3\n")
    assert load("faces", "code,slots\nA,4\n").changed == 1


def test_history_fixes_nothing():
    make_contract(make_face(code="A"), day(-9), day(-5))
    load("faces", "code,kind\nA,digital\n")
    assert Face.objects.get().slots == 6


def test_photos_come_from_the_archive():
    archive = zipped(
        {"faces.csv": "code,photo\nA,pics\\A.JPG\nB,b\n", "pics/a.jpg": picture(), "b.jpg": picture("red")}
    )
    load("faces", archive)
    assert [face.photo.read() for face in Face.objects.all()] == [picture(), picture("red")]
    assert counts(load("faces", archive)) == counts(load("faces", exported_text("faces"))) == (0, 0, 2, 0)


def test_a_refused_import_leaves_no_picture_and_no_address_is_fetched():
    default_storage.save("faces/.keep", SimpleUploadedFile("keep", b""))
    before = default_storage.listdir("faces")
    files = {
        "faces.csv": "code,photo\nA,a.jpg\nB,b.jpg\nC,c.jpg\n",
        "a.jpg": picture("navy"),
        "b.jpg": "<svg/>",
    }
    with pytest.raises(BadRows, match=r"(?s)Expected a JPEG.*no picture with this name"):
        load("faces", zipped(files))
    assert default_storage.listdir("faces") == before
    load("faces", "code,photo\nA,https://example.com/a.jpg\n")
    assert Face.objects.values_list("photo", "notes").get() == ("", {"photo": "https://example.com/a.jpg"})


def test_adding_a_screen_with_a_photo(owner_client, client):
    photo = SimpleUploadedFile("a.jpg", picture())
    save_in_admin(owner_client, code="A", kind="digital", latitude=48.85, longitude=2.35, new_photo=photo)
    face = Face.objects.get()
    assert (face.slots, face.timezone) == (6, "Europe/Paris")
    address = f"/admin/inventory/photos/{face.pk}/"
    assert owner_client.get(address).getvalue() == picture()
    assert client.get(address).status_code == 302
    assert "Another face has this code" in save_in_admin(owner_client, code="a").text
    client.force_login(make_user(role="read_only"))
    assert address in client.get(f"/admin/billboards/face/{face.pk}/change/").text


def test_the_map_colours_faces_and_lists_the_unmapped(owner_client):
    make_contract(make_screen(code="A", latitude=1, longitude=1), day(0), day(1), slots=2)
    make_face(code="B")
    shown = owner_client.get("/admin/inventory/map/").context
    assert [marker["text"] for marker in shown["markers"]] == ["Digital · Partly taken"]
    assert [face.code for face, _ in shown["listed"]] == ["A", "B"]
    later = owner_client.get(f"/admin/inventory/map/?day={day(2)}&kind=digital").context
    assert [standing.label for _, standing in later["listed"]] == ["Free"]


@pytest.mark.parametrize("address", ["/admin/billboards/face/", "/admin/inventory/map/"])
def test_queries_do_not_grow_with_faces(owner_client, address):
    def queries():
        make_face(rate=1), make_face(rate=2)
        with CaptureQueriesContext(connection) as captured:
            owner_client.get(address)
        return sum("core_installation" not in query["sql"] for query in captured)

    queries()
    assert queries() == queries()


def test_a_photo_that_is_cut_short_is_refused_before_a_proposal_needs_it():
    whole = io.BytesIO()
    Image.effect_noise((200, 200), 60).save(whole, "JPEG")
    with pytest.raises(BadRows, match="Expected a JPEG"):
        load("faces", zipped({"faces.csv": "code,photo\nA,a.jpg\n", "a.jpg": whole.getvalue()[:5000]}))


def test_dayparts_and_notes_are_typed_in_plain_words(owner_client):
    screen = make_screen(notes={"Landlord": "City"})
    notes = {"notes_name": ["Landlord", "Access: gate", ""], "notes": ["Rail", "Code 12\r\nRing first", ""]}
    assert save_in_admin(owner_client, screen, daypart_starts="19:00, 7", **notes).status_code == 302
    screen.refresh_from_db()
    assert screen.daypart_starts == [0, 7, 19]
    assert screen.notes == {"Landlord": "Rail", "Access: gate": "Code 12\nRing first"}
    refused = save_in_admin(owner_client, screen, daypart_starts="7:30", notes_name=[""], notes=["Rail"]).text
    assert "“7:30” is not a whole hour" in refused
    assert "Give each note a name" in refused


def test_a_reader_sees_a_face_in_words(client):
    screen = make_screen(venue_type=30102, daypart_starts=[0, 7], notes={"Landlord": "<City>"})
    client.force_login(make_user(role="read_only"))
    text = client.get(f"/admin/billboards/face/{screen.pk}/change/").text
    assert "00:00, 07:00" in text
    assert "Landlord: &lt;City&gt;" in text
    assert "30102" not in text


def test_further_photos_come_from_an_archive_once():
    face, pictures = make_face(code="A"), {"day.jpg": picture(), "night.jpg": picture("navy")}
    archive = zipped({"p.csv": "Panel,Image,Caption\na,day,By day\nA,NIGHT.jpg,\n"} | pictures)
    assert counts(load("photos", archive)) == (2, 0, 0, 0)
    assert [each.photo.read() for each in face.photos.all()] == list(pictures.values())
    assert counts(load("photos", archive)) == counts(load("photos", exported_text("photos"))) == (0, 0, 2, 0)
    rows = "face,photo,caption\nA,night.jpg,Lit\nA,night,\nA,lost.jpg,\n"
    with pytest.raises(BadRows, match=r"(?s)the same picture.*no picture with this name"):
        load("photos", zipped({"p.csv": rows} | pictures))
    assert counts(load("photos", zipped({"p.csv": rows} | pictures), skip_bad_rows=True)) == (0, 1, 0, 2)


def test_further_photos_in_the_api(owner):
    secret = ApiKey(name="Sync", scopes=["inventory:read", "inventory:write"], created_by=owner).issue()
    api, face = APIClient(headers={"Authorization": f"Bearer {secret}"}), make_face()

    def upload(content, **fields):
        sent = {"face": face.code, "file": SimpleUploadedFile("a.jpg", content)} | fields
        return api.post("/api/v1/face-photos/upload/", sent, format="multipart").status_code

    assert [upload(picture()), upload(picture(), caption="Lit"), upload(b"<svg/>")] == [201, 200, 400]
    [photo] = api.get("/api/v1/face-photos/", {"face__code__iexact": face.code}).json()["results"]
    own = f"/api/v1/face-photos/{photo['id']}/"
    assert (photo["caption"], api.get(f"{own}file/").getvalue()) == ("Lit", picture())
    assert api.delete(own).status_code == 204 and not face.photos.exists()

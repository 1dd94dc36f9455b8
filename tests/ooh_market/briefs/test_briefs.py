from decimal import Decimal
from io import BytesIO

import pytest
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image
from python_calamine import load_workbook

from billboards.inventory.models import Face
from ooh_market.briefs import answering
from ooh_market.briefs.models import AvailsLayout, Brief
from ooh_market.contracts import proposals
from ooh_market.contracts.models import Contract
from tests.billboards.delivery.helpers import picture
from tests.console.test_today import waiting
from tests.factories import day, make_advertiser, make_contract, make_face, make_screen
from tests.ooh_market.shopping import booked, plan_for, shopper
from waypost.errors import Conflict
from waypost.files.exporting import export_table

pytestmark = pytest.mark.django_db


@pytest.fixture
def brief():
    agency = make_advertiser(is_agency=True, commission_percent=15)
    for step in range(8):  # about a kilometre apart
        make_face(
            code=f"F{step}",
            rate=100 + 50 * step,
            weekly_impressions=1000 * (step + 1) ** 2,
            latitude=37.7 + step * 0.009,
            longitude=-122.4,
        )
    client = make_advertiser(agency=agency)
    return Brief.objects.create(advertiser=client, agency=agency, first=day(10), last=day(37), budget=2000)


def enter(owner_client, brief, **fields):
    typed = {"advertiser": brief.advertiser_id, "first": day(10), "last": day(37), "within_km": 1.5}
    return owner_client.post("/admin/ooh_market/brief/add/", typed | fields)


def sheet(response):
    workbook = load_workbook(BytesIO(response.getvalue()))
    return workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()


@pytest.mark.parametrize(
    "file",
    [
        "Store,Lat,Long\nNorth,37.763,-122.4\nSouth,37.7,-122.4",
        "Our shops\n\nLONGITUDE;LATITUDE;Store name\n-122,4;37,763;North\n;;\n-122,4;37,7;South",
    ],
)
def test_faces_near_the_clients_places_come_nearest_first(owner_client, brief, file):
    page = enter(owner_client, brief, places_file=SimpleUploadedFile("shops.csv", file.encode()))
    assert page.status_code == 302, page.context["errors"]
    entered = Brief.objects.first()
    found = [(each.face.code, each.place, round(each.kilometres)) for each in answering.matches(entered)]
    assert sorted(found[:2]) == [("F0", "South", 0), ("F7", "North", 0)]
    assert sorted(found[2:]) == [("F1", "South", 1), ("F6", "North", 1)]
    assert entered.agency == brief.agency


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"places": "Shop, 37.7, -122.4\n12 Main St"}, "Line 2 is not a name, latitude and longitude"),
        ({"places_file": SimpleUploadedFile("a.csv", b"Store,Address\nNorth,12 Main St")}, "latitude"),
        ({"last": day(9)}, "It must be on the first day"),
        ({"first": "9999-12-30", "last": "9999-12-31"}, "five years from now"),
    ],
)
def test_a_bad_brief_is_refused_with_its_cause(owner_client, brief, fields, cause):
    assert cause in str(enter(owner_client, brief, **fields).context["errors"])
    assert Brief.objects.count() == 1


def test_three_different_plans_fit_the_budget_and_one_is_sent_at_its_price(owner, owner_client, brief):
    booked(Face.objects.get(code="F7"), 20, 21)
    options = owner_client.get(f"/admin/briefs/{brief.pk}/").context["options"]
    assert len({frozenset(line.face.code for line in each.lines) for each in options}) == 3
    for each in options:
        assert 0 < each.totals.media <= 2000
        assert each.totals.total == each.totals.media * Decimal("0.85")
        assert "F7" not in {line.face.code for line in each.lines}
    faces, total = [line.face for line in options[0].lines], options[0].totals.total
    brief.agency.contacts.create(email="buyer@example.com")
    with pytest.raises(Conflict, match="total has changed"):
        answering.propose(brief, faces, total - 1, by=owner)
    assert (waiting(owner)["Briefs to answer"], Contract.objects.count()) == (1, 1)
    plan = answering.propose(brief, faces, total, by=owner)
    assert (plan.is_held, plan.proposal.value, plan.payer) == (True, total, brief.agency)
    assert "Briefs to answer" not in waiting(owner)


def test_avails_give_each_faces_longest_free_run_and_its_price():
    notes = {"Illuminated": "Y", "Geopath ID": "30412"}
    poster = make_face(code="A", rate=700, weekly_impressions=70_000, lead_days=4, notes=notes)
    booked(poster, 13, 23)
    booked(make_face(code="B", rate=700), 10, 37)
    make_contract(make_screen(code="C"), day(10), day(37), slots=5)
    make_face(is_for_sale=False)
    columns, rows = export_table("avails", day(10), day(37))
    a, b, c = (dict(zip(columns, row, strict=True)) for row in rows)
    wanted = {"free_days": 17, "free_from": day(24), "free_to": day(37), "periods": 0.5, "card_rate": 2800}
    wanted |= {"net_total": 1400, "impressions": 280_000, "cpm": 10, "artwork_deadline": day(19)}
    assert a.items() >= (wanted | {"lit": "Y", "audience_id": "30412", "installation": None}).items()
    assert (b["free_days"], b["free_from"]) == (0, None)
    assert (c["free_days"], c["net_rate"], c["loop_seconds"]) == (28, None, 60)


def test_an_agencys_header_row_becomes_its_layout(owner_client, brief):
    Face.objects.filter(code="F0").update(name="=1+1", notes={"Read": "Left"})
    header = "Unit #\tLocation Description\tComments\tREAD\nOur cost = net_total"
    owner_client.post("/admin/ooh_market/availslayout/add/", {"name": "Theirs", "columns": header})
    picked = {"faces": Face.objects.get(code="F0").pk, "layout": AvailsLayout.objects.get().pk}
    assert sheet(owner_client.post(f"/admin/briefs/{brief.pk}/avails/", picked)) == [
        ["Unit #", "Location Description", "Comments", "READ", "Our cost"],
        ["F0", "=1+1", "", "Left", 340],
    ]
    assert len(sheet(owner_client.get(f"/admin/briefs/{brief.pk}/avails/?least_impressions=49000"))) == 3


def test_a_proposal_has_a_map_and_a_sheet_with_photos_for_each_face(brief):
    face, other = Face.objects.all()[:2]
    photos = [face.photos.create(photo=ContentFile(picture(900 + n, 600).read(), "a.png")) for n in range(3)]
    photos[2].photo.storage.delete(photos[2].photo.name)
    plan = plan_for(face, 10, 37)
    plan.lines.create(face=other, start=day(10), end=day(37))
    printed = proposals.proposal_pdf(plan)
    assert (printed.count(b"/DCTDecode"), printed.count(b"openstreetmap.org/?")) == (2, 2)
    assert f"/advertise/photos/{photos[1].pk}" in shopper().get(f"/advertise/faces/{face.pk}/").text


def test_a_further_photo_must_be_a_picture_that_browsers_show(owner_client):
    face = make_face()
    for kind in ("tiff", "png"):
        Image.new("RGB", (30, 20)).save(saved := BytesIO(), kind)
        sent = {"face": face.pk, "order": 0, "photo": SimpleUploadedFile("view.png", saved.getvalue())}
        owner_client.post("/admin/billboards/facephoto/add/", sent)
    assert face.photos.get().photo.url in owner_client.get("/admin/billboards/facephoto/").text
    assert "Add a photo" in owner_client.get(f"/admin/billboards/face/{face.pk}/change/").text

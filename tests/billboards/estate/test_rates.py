"""Rates belong to Sales, on every path to them."""

from decimal import Decimal

import pytest
from auditlog.models import LogEntry

from billboards.inventory.models import Face, Rate
from tests.factories import make_face, make_user
from tests.files.support import asked, counts, exported_text, load
from tests.files.test_admin import submit, upload
from tests.support import run_queued_jobs

pytestmark = pytest.mark.django_db


def rates():
    return {code: tuple(rest) for code, *rest in Face.objects.values_list("code", *Rate.FIELDS)}


def import_as(client, role, kind, text):
    client.force_login(make_user(role=role))
    address = upload(client, text, kind)
    submit(client, address, **{"import": "all"})
    run_queued_jobs()
    return client.get(address).text


def test_sales_changes_a_rate_and_nothing_else_of_the_face(client):
    face, seller = make_face(code="A", rate=700), make_user(role="sales")
    client.force_login(seller)
    sent = {"rate": "900", "rate_period": "month", "production_charge": "50", "code": "B"}
    assert client.post(f"/admin/billboards/rate/{face.pk}/change/", sent).status_code == 302
    assert rates() == {"A": (900, "month", 50)}
    assert LogEntry.objects.get_for_object(face).latest("pk").actor == seller
    assert client.post(f"/admin/billboards/face/{face.pk}/change/", sent).status_code == 403
    assert client.post(f"/admin/billboards/rate/{face.pk}/delete/", {"post": "yes"}).status_code == 403
    assert "Import rates" in client.get("/admin/billboards/rate/?rate__isempty=0").text


def test_traffic_changes_a_face_but_not_its_rate(client):
    face = make_face(code="A", rate=700)
    client.force_login(make_user(role="traffic"))
    address = f"/admin/billboards/face/{face.pk}/change/"
    form = client.get(address).context["adminform"].form
    shown = {field.name: field.value() for field in form if field.value() is not None}
    assert client.post(address, shown | {"name": "Bridge", "rate": "1"}).status_code == 302
    assert (Face.objects.get().name, rates()["A"][0]) == ("Bridge", 700)
    assert client.post(f"/admin/billboards/rate/{face.pk}/change/", {"rate": "1"}).status_code == 403


def test_a_file_of_faces_from_traffic_leaves_the_rates_out(client):
    make_face(code="A", rate=700)
    page = import_as(client, "traffic", "faces", "code,Monthly rate,production\nA,1,2\nB,3,4\n")
    assert "only Sales or an owner" in page
    assert rates() == {"A": (700, "week", None), "B": (None, "week", None)}
    assert "rates" not in client.get("/admin/files/").context["upload_form"].kinds


def test_sales_imports_a_rate_card(client):
    for code in "AB":
        make_face(code=code, rate=300)
    import_as(client, "sales", "rates", "Panel;Name;Monthly rate\na;Bridge;950,50\nB;Mall;\n")
    assert rates() == {"A": (Decimal("950.50"), "month", None), "B": (300, "week", None)}
    assert counts(load("rates", exported_text("rates"))) == (0, 0, 2, 0)


def test_a_rate_card_asks_for_a_missing_period_and_adds_no_face():
    make_face(code="A")
    assert any("rate_period" in key for key in asked("rates", "face,price\nA,5\n"))
    report = load("rates", "face,weekly rate\nA,5\nZZZ,6\n", skip_bad_rows=True)
    assert (counts(report), list(rates())) == ((0, 1, 0, 1), ["A"])

import csv
import io
from datetime import timedelta

import pytest
from django.contrib import admin
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from billboards.inventory.models import Face
from tests.factories import make_face, make_user
from tests.files.support import load, picture, zipped
from tests.support import run_job, run_queued_jobs
from waypost.core.models import Mail
from waypost.files.lists import list_as_table
from waypost.files.models import Upload
from waypost.files.registry import importable
from waypost.jobs import queue
from waypost.jobs.runs import Run

FILE = "Tafel;Miete\nA;10,50\nB;viel\n"


def upload(client, text=FILE, kind="faces"):
    sent = client.post(
        "/admin/files/upload/add/", {"kind": kind, "file": SimpleUploadedFile("a.csv", text.encode())}
    )
    run_queued_jobs()
    return sent.url


def submit(client, address, **changes):
    """Post the page's form as a browser would, with some fields changed."""
    form = client.get(address).context["form"]
    shown = {field.name: field.value() for field in form if field.value()}
    return client.post(address, shown | changes)


def test_from_upload_to_import_and_the_mapping_is_remembered(owner_client):
    address = upload(owner_client)
    assert "No column was found for code" in owner_client.get(address).text

    submit(owner_client, address, column_code="Tafel", column_rate="Miete", value_rate_period="month")
    run_queued_jobs()
    assert "row 3 (“viel”)" in owner_client.get(address).text
    assert not Face.objects.exists()

    submit(owner_client, address, **{"import": "the rest"})
    run_queued_jobs()
    done = Upload.objects.get()
    assert (str(Face.objects.get().rate), done.state, bool(done.file)) == ("10.50", "Imported", False)
    assert b"B,viel" in owner_client.get(reverse("admin:bad_rows", args=[done.pk])).getvalue()

    outcome = owner_client.get(upload(owner_client, "Tafel;Miete\nA;11\nC;5\n")).context["upload"].outcome
    assert (outcome["new"], outcome["changed"]) == (1, 1)


def test_questions_are_answered_in_the_preview(owner_client):
    address = upload(owner_client, "code,kind,Price,No. of flips\nA,Totem,900,8\nB,Poster,100,1\n")
    form = owner_client.get(address).context["form"]
    answers = {"map.slots": "(none)", "value.kind:TOTEM": "digital", "set.rate_period": "year"}
    submit(owner_client, address, **{name: answers[each.key] for name, each in form.asked.items()})
    run_queued_jobs()
    assert "1,000.00" in owner_client.get(address).text
    submit(owner_client, address, **{"import": ""})
    run_queued_jobs()
    assert Face.objects.values_list("kind", "slots", "rate_period").first() == ("digital", 6, "year")
    assert load("faces", "code,kind\nC,Totem\n").new == 1


def test_a_cancelled_import_saves_nothing(owner_client, monkeypatch):
    submit(owner_client, upload(owner_client, "code\nA\n"), **{"import": ""})
    run = Run.claim(Upload.objects.get().job_id)
    queue.cancel(run.job.pk)
    monkeypatch.setattr(run, "progress", lambda *report: None)
    run.execute()
    assert not Face.objects.exists()


@pytest.mark.parametrize(("role", "allowed"), [("traffic", True), ("sales", False), ("read_only", False)])
def test_importing_needs_the_right_to_change_the_kind(client, owner_client, role, allowed):
    address = upload(owner_client)
    client.force_login(make_user(role=role))
    assert client.get("/admin/files/").status_code == 200
    assert client.get(address).status_code == (200 if allowed else 403)
    client.post(
        "/admin/files/upload/add/", {"kind": "faces", "file": SimpleUploadedFile("a.csv", b"code\nA")}
    )
    assert Upload.objects.count() == 1 + allowed


def test_sales_cannot_create_faces_through_contracts(client, db):
    client.force_login(make_user(role="sales"))
    address = upload(client, "advertiser,face,start,end\nAcme,A,2020-01-01,2020-01-02\n", "contracts")
    assert "cannot create" in submit(client, address, create_missing="on", **{"import": ""}).text


def test_old_uploads_are_deleted(owner_client):
    upload(owner_client)
    file = Upload.objects.get().file
    Upload.objects.update(created_at=timezone.now() - timedelta(days=31))
    run_job("delete_old_uploads")
    assert (Upload.objects.get().state, file.storage.exists(file.name)) == ("Lapsed", False)


def test_every_template_imports(owner_client):
    for kind in sorted(importable(), key=lambda name: name not in ("faces", "trips", "creatives")):
        template = owner_client.get(f"/admin/files/templates/{kind}.xlsx").getvalue()
        if kind == "photos":
            template = zipped({"photos.xlsx": template, "12B-night.jpg": picture()})
        report = load(kind, template, create_missing=True)
        assert (report.unchanged if kind == "rates" else report.new) == 1, kind  # the face came with its rate


def test_an_export_downloads_or_says_why_not(owner_client):
    make_face(code="A")
    assert b"\r\nA," in owner_client.get("/admin/files/?table=faces&format=csv").getvalue()
    backwards = owner_client.get("/admin/files/?table=audience&format=csv&first=2026-02-01&last=2026-01-01")
    assert "is before the first" in backwards.text


def export_list(client, address, record):
    sent = client.post(address, {"action": "export_csv", "_selected_action": [record.pk]})
    return sent.getvalue().decode("utf-8-sig")


def test_a_list_exports_its_columns_and_fields(client, db):
    client.force_login(make_user(role="read_only"))
    face, _ = make_face(name="=1+1", venue_type=303, population=9), make_face()
    (row,) = csv.DictReader(io.StringIO(export_list(client, "/admin/billboards/face/", face)))
    assert (row["Name"], row["Venue"], row["Population"]) == ("'=1+1", "Bus Shelters", "9")


def test_lists_export_no_credentials(owner_client, owner):
    users = export_list(owner_client, "/admin/accounts/user/", owner)
    assert owner.email in users and owner.password not in users
    mail = Mail.objects.create(
        recipient="a@example.com", stale_at=timezone.now(), subject="Reset", body="/reset/abc123/"
    )
    mails = export_list(owner_client, "/admin/core/mail/", mail)
    assert "Reset" in mails and "abc123" not in mails


def test_every_list_offers_the_export(rf, owner):
    request = rf.get("/")
    request.user = owner
    for model, record_admin in admin.site._registry.items():
        assert {"export_csv", "export_xlsx"} <= record_admin.get_actions(request).keys(), model
        assert list_as_table(record_admin, request, record_admin.get_queryset(request))[0], model

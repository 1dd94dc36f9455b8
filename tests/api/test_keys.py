import re

import pytest
from django.core.management import call_command
from rest_framework.test import APIClient

from tests.factories import make_trip
from waypost.api import access
from waypost.api.models import AREAS, ApiKey
from waypost.files.registry import importable

pytestmark = pytest.mark.django_db


def test_a_key_is_shown_once_stored_hashed_held_to_its_scopes_and_revocable(owner_client):
    page = owner_client.post("/admin/project/apikey/add/", {"name": "CRM", "scopes": ["inventory:read"]}).text
    secret = re.search(r"wp_[\w-]+", page)[0]
    assert secret not in str(ApiKey.objects.values())
    api = APIClient(headers={"Authorization": f"Bearer {secret}"})
    assert api.get("/api/v1/faces/").status_code == 200
    assert api.post("/api/v1/faces/", {"code": "A"}).json() == {
        "code": "permission_denied",
        "message": "This key lacks the scope inventory:write.",
    }
    owner_client.post(
        "/admin/project/apikey/",
        {"action": "revoke", "confirmed": "", "_selected_action": ApiKey.objects.get().pk},
    )
    assert api.get("/api/v1/faces/").status_code == 401


def test_strangers_see_the_catalogue_without_hidden_trips_or_notes(client, api):
    make_trip(code="SHOWN", notes={"margin": "40%"})
    hidden = make_trip(is_hidden=True)
    catalogue = client.get("/api/v1/trips/")
    assert [trip["code"] for trip in catalogue.json()["results"]] == ["SHOWN"]
    assert "40%" not in catalogue.text
    assert [each.get(f"/api/v1/trips/{hidden.pk}/").status_code for each in (client, api)] == [404, 200]


def test_too_many_requests_are_told_when_to_return(api, monkeypatch):
    monkeypatch.setattr(access, "REQUESTS_A_MINUTE", 1)
    refused = next(
        answer for answer in (api.get("/api/v1/jobs/") for _ in range(3)) if answer.status_code != 200
    )
    assert (refused.status_code, refused.json()["code"]) == (429, "throttled")
    assert int(refused["Retry-After"]) <= 60


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        ("{", 400, "parse_error"),
        ("[" * 100_000, 400, "parse_error"),
        (f'"{"x" * 3_000_000}"', 413, "too_large"),
    ],
    ids=["broken", "deep", "large"],
)
def test_a_body_that_cannot_be_read_gets_the_one_error_format(api, body, status, code):
    answer = api.post("/api/v1/faces/", body, content_type="application/json")
    assert (answer.status_code, answer.json()["code"]) == (status, code)


def test_the_schema_is_valid_and_has_no_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    assert "/api/v1/holds/{id}/accept/" in (tmp_path / "schema.yml").read_text()


def test_every_kind_of_file_has_a_scope():
    assert {kind.api_area for kind in importable().values()} <= AREAS.keys()


def test_an_unknown_address_gets_the_one_error_format_whatever_it_holds(api):
    assert api.post("/api/v1/models/a%0Ab/pin/").json()["code"] == "not_found"


def test_a_key_stops_when_its_maker_is_no_longer_an_owner(api, owner):
    assert api.get("/api/v1/faces/").status_code == 200
    owner.role = "read_only"
    owner.save()
    assert api.get("/api/v1/faces/").status_code == 401

"""A request means what its sender thinks, and cannot hold up the rest."""

import threading
from contextlib import ExitStack

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from drf_spectacular.generators import SchemaGenerator

from billboards.inventory.models import Face
from ooh_market.advertisers.models import Advertiser
from tests.support import race
from waypost.api import lane
from waypost.core.limits import within_limit
from waypost.files.models import Upload

pytestmark = pytest.mark.django_db


def operations(method):
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    return {path: each[method] for path, each in paths.items() if method in each and "/v1/" in path}


def test_every_list_refuses_a_filter_that_it_does_not_know_and_takes_those_in_its_schema(api):
    for path, operation in operations("get").items():
        if "{" in path:
            continue
        documented = {each["name"]: "" for each in operation.get("parameters", ())}
        answer = api.get(path, documented | {"colour": "red"})
        assert (answer.status_code, list(answer.json()["details"])) == (400, ["colour"]), path


@pytest.mark.parametrize("asked", ["contracts/?reference=", "faces/?code=A&code=B", "models/?is_live=maybe"])
def test_a_filter_that_would_be_skipped_is_refused(api, asked):
    answer = api.get(f"/api/v1/{asked}")
    assert answer.status_code == 400
    [name] = answer.json()["details"]
    assert f"?{name}=" in asked


def test_a_contract_is_found_by_its_reference(api):
    api.post("/api/v1/faces/", [{"code": "A", "kind": "static"}, {"code": "B", "kind": "static"}])
    term = {"advertiser": "Acme", "start": "2020-01-06", "end": "2020-01-19"}
    api.post("/api/v1/contracts/", [term | {"face": code, "reference": f"TW{code}"} for code in "AB"])
    for name in ("reference", "reference__iexact"):
        found = api.get("/api/v1/contracts/", {name: "twa"}).json()["results"]
        assert [each["reference"] for each in found] == ["TWA"]


def test_every_post_acts_once_for_a_key(api):
    key = {"Idempotency-Key": "one"}
    first, again = (api.post("/api/v1/advertisers/", {"name": "Acme"}, headers=key) for _ in range(2))
    assert (first.status_code, again.status_code, again.json()) == (201, 201, first.json())
    assert Advertiser.objects.count() == 1
    for path, operation in operations("post").items():
        assert "Idempotency-Key" in [each["name"] for each in operation["parameters"]], path
    # No handler may bypass the one place that reads the key.
    for path in operations("post"):
        answer = api.post(path.replace("{id}", "1"), headers={"Idempotency-Key": "k" * 201})
        assert "at most 200" in answer.json()["message"], path


def test_another_file_of_the_same_name_is_not_taken_for_the_first(api):
    def send(content):
        body = {"kind": "faces", "file": SimpleUploadedFile("faces.csv", content)}
        return api.post("/api/v1/imports/", body, format="multipart", headers={"Idempotency-Key": "one"})

    assert [send(each).status_code for each in (b"code\nA", b"code\nA", b"code\nB")] == [202, 202, 422]
    assert Upload.objects.get().file.read() == b"code\nA"


def test_a_plan_that_is_too_long_is_refused_before_its_lines_are_read(api):
    lines = [{"face": "A", "start": "2030-01-01", "end": None}] * 40_000
    with CaptureQueriesContext(connection) as queries:
        answer = api.post(
            "/api/v1/plans/", {"advertiser": 1, "lines": lines}, headers={"Idempotency-Key": "1"}
        )
    assert answer.json()["details"]["lines"] == ["Ensure this field has no more than 1000 elements."]
    assert not [each for each in queries if "billboards_face" in each["sql"] or "SAVEPOINT" in each["sql"]]


def test_too_many_objects_or_fields_are_refused_before_they_are_read(api):
    assert api.post("/api/v1/faces/", [{}] * 100_000).json()["code"] == "too_large"
    wide = dict.fromkeys(map(str, range(1001)), 1)
    assert api.post("/api/v1/faces/", wide).json()["message"] == "A row can have at most 1,000 fields."
    assert api.post("/api/v1/plans/", wide).json()["message"] == "A row can have at most 1,000 fields."
    quoting = {"code": "A", "kind": "static", "remarks": '":' * 1001}
    assert "fields" not in api.post("/api/v1/faces/", quoting).json().get("message", "")


@pytest.mark.parametrize("value", ["{}", '"}"', '"\\\\"', '{"a": 1}'])
@pytest.mark.parametrize("content_type", ["application/json", "application/*"])
def test_a_rows_fields_are_counted_whatever_they_hold(api, value, content_type):
    def is_refused(count):
        row = ", ".join(f'"{number}" : {value}' for number in range(count))
        answer = api.generic("POST", "/api/v1/plans/", f"[{{{row}}}]", content_type)
        return "at most 1,000 fields" in answer.json()["message"]

    assert (is_refused(1000), is_refused(1001)) == (False, True)


def test_costly_requests_past_those_that_may_wait_are_told_to_return(api, monkeypatch):
    monkeypatch.setattr(lane, "_places", threading.BoundedSemaphore(1))
    year = {"first": "2030-01-01", "last": "2030-12-31"}
    with ExitStack() as held:
        held.enter_context(lane.in_slow_lane())
        refused = api.get("/api/v1/schedules/", year)
        assert (refused.status_code, refused["Retry-After"]) == (429, "1")
        assert api.get("/api/v1/faces/").status_code == 200
    assert api.get("/api/v1/schedules/", year).json() == {"next": None, "results": []}


def test_a_table_that_is_cut_short_by_its_cost_still_gives_every_row_once(api, monkeypatch):
    from billboards.audience.api import Forecasts

    api.post("/api/v1/faces/", [{"code": code, "kind": "static"} for code in "ABC"])
    counts = [
        {"face": code, "time": f"2020-01-06 {hour}:00", "count": 5} for code in "ABC" for hour in (9, 10)
    ]
    assert api.post("/api/v1/audience-counts/", counts).json()["new"] == 6

    def follow(query):
        page = {"next": f"/api/v1/forecasts/?first=2020-01-13&last=2020-01-13&{query}"}
        while page["next"]:
            page = api.get(page["next"]).json()
            yield from page["results"]

    whole = list(follow("limit=1000"))
    assert {row["face"] for row in whole} == set("ABC")
    monkeypatch.setattr(Forecasts, "face_days_a_page", 1)
    assert list(follow("limit=7")) == whole
    assert list(follow("offset=30")) == whole[30:]


@pytest.mark.race
@pytest.mark.django_db(transaction=True)
def test_callers_who_race_get_exactly_the_limit_between_them():
    def call():
        return sum(within_limit("racing", 120, 10**9) for _ in range(30))

    assert sum(race([call] * 8)) == 120


@pytest.mark.race
@pytest.mark.django_db(transaction=True)
def test_bulk_writes_that_race_to_create_one_record_all_succeed(client_with):
    clients = [client_with("inventory:write") for _ in range(8)]
    rows = [{"code": f"F{number}", "kind": "static"} for number in range(50)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lane, "_turn", ExitStack())  # as if each had a web process of its own
        answers = race([lambda each=each: each.post("/api/v1/faces/", rows) for each in clients])
    assert sorted(each.json()["new"] for each in answers) == [0] * 7 + [50]
    assert Face.objects.count() == 50

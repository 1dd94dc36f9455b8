import pytest
from auditlog.models import LogEntry
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from rest_framework.test import APIClient

from billboards.inventory.models import Face
from ooh_market.contracts.models import Contract
from tests.billboards.delivery.helpers import at, pdf_text, picture, screen_line
from tests.factories import day, make_advertiser, make_contract, make_face, make_screen
from tests.support import race, run_queued_jobs

pytestmark = pytest.mark.django_db


def wanted(face, first=1, last=14):
    line = {"face": face.code.lower(), "start": str(day(first)), "end": str(day(last))}
    return {"advertiser": make_advertiser().pk, "lines": [line]}


def test_a_plan_becomes_a_contract_that_shuts_others_out_until_it_is_ended(api, owner):
    face = make_face(rate=700)
    plan = api.post("/api/v1/plans/", wanted(face)).json()
    assert (plan["status"], plan["lines"][0]["price"]) == ("draft", "1400.00")
    api.post(f"/api/v1/plans/{plan['id']}/hold/")
    assert api.post(f"/api/v1/holds/{plan['id']}/accept/").json()["status"] == "booked"
    assert LogEntry.objects.get_for_object(Contract.objects.get()).first().actor == owner

    clash = api.post("/api/v1/holds/", wanted(face, 10, 20))
    assert (clash.status_code, clash.json()["code"], Contract.objects.count()) == (409, "conflict", 1)

    api.post(f"/api/v1/contracts/{plan['id']}/end_early/", {"last_day": day(7)})
    [free] = api.get("/api/v1/availability/", {"first": day(6), "last": day(9)}).json()["results"]
    assert free == {"face": face.code, "slots": 1, "free_slots": [0, 0, 1, 1]}
    lists = api.get(
        "/api/v1/recommendations/", {"advertiser": plan["advertiser"], "first": day(8), "last": day(14)}
    )
    assert [each["face"] for each in lists.json()["book_again"]] == [face.code]


@pytest.mark.race
@pytest.mark.django_db(transaction=True)
def test_a_retried_request_makes_one_contract(client_with):
    body, key = wanted(make_screen()), {"Idempotency-Key": "order-1"}
    api = client_with("sales:write")
    clients = [APIClient(**api.defaults) for _ in range(4)]
    answers = race([lambda each=each: each.post("/api/v1/holds/", body, headers=key) for each in clients])
    assert {(answer.status_code, answer.json()["id"]) for answer in answers} == {
        (201, Contract.objects.get().pk)
    }
    assert (
        "different request" in api.post("/api/v1/holds/", wanted(make_face()), headers=key).json()["message"]
    )


def test_a_bulk_write_is_all_or_nothing_and_names_the_bad_row(api):
    rows = [
        {"code": "00123", "rate": 10.5, "rate_period": "week"},
        {"code": "B", "latitude": 95, "longitude": 200},
    ]
    refused = api.post("/api/v1/faces/", rows).json()
    assert (refused["code"], refused["details"]["bad"], Face.objects.count()) == ("bad_rows", 1, 0)
    assert api.post("/api/v1/faces/?skip_bad_rows=true", rows).json()["new"] == 1
    assert api.get("/api/v1/faces/?code__iexact=00123").json()["results"][0]["rate"] == "10.50"


def test_a_face_cannot_lose_slots_that_are_sold(api):
    screen = make_screen()
    make_contract(screen, day(1), day(7))
    assert api.patch(f"/api/v1/faces/{screen.pk}/", {"slots": 2}).json()["details"].keys() == {"slots"}
    assert api.patch(f"/api/v1/faces/{screen.pk}/", {"opens_at": 6}).json()["opens_at"] == 6


def test_artwork_is_scheduled_only_once_approved(api):
    screen = make_screen(opens_at=10, closes_at=11)
    contract = make_contract(screen, day(0), day(7), slots=1)
    make_contract(make_screen(), day(0), day(7))
    creative = api.post(
        "/api/v1/creatives/upload/", {"contract": contract.pk, "file": picture()}, "multipart"
    ).json()

    def scheduled():
        query = {"face": screen.code, "first": day(1), "last": day(1)}
        return [
            (row["creative"], row["plays"]) for row in api.get("/api/v1/schedules/", query).json()["results"]
        ]

    assert scheduled()[0][0].startswith("Awaiting artwork")
    api.post(f"/api/v1/creatives/{creative['id']}/approve/")
    assert scheduled() == [(creative["code"], 60)]


def test_plays_are_counted_once_delivered_and_billed_once(api):
    line, creative = screen_line(-1, -1, price=60)
    plays = [{"creative": creative.code, "start": at(-1, 10, minute), "seconds": 10} for minute in range(30)]
    log = {"face": line.face.code, "plays": [*plays, {"creative": "unknown"}]}
    assert [api.post("/api/v1/plays/", log).json()["stored"] for _ in range(2)] == [30, 0]
    [delivered] = api.get("/api/v1/delivery/", {"first": day(-2), "last": day(0)}).json()["results"]
    assert (delivered["plays"], delivered["impressions"]) == (30, None)

    order = {"contract": line.contract_id, "through": day(-1)}
    invoice = api.post("/api/v1/invoices/", order).json()
    assert invoice["total"] == "30.00"
    assert api.post("/api/v1/invoices/", order).status_code in (409, 422)
    paid = api.post(f"/api/v1/invoices/{invoice['id']}/pay/", {"amount": "30", "day": day(0)}).json()
    assert (paid["state"], paid["balance"]) == ("paid", "0.00")
    assert invoice["number"] in pdf_text(api.get(f"/api/v1/invoices/{invoice['id']}/pdf/").getvalue())


def test_counts_come_back_as_a_paged_forecast(api):
    screen = make_screen()
    counts = [
        {"face": screen.code, "time": at(-offset, hour), "count": 100}
        for offset in range(1, 8)
        for hour in range(24)
    ]
    api.post("/api/v1/audience-counts/", counts)
    first_page = api.get("/api/v1/forecasts/", {"first": day(1), "last": day(1), "limit": 20}).json()
    last_page = api.get(first_page["next"]).json()
    assert [row["audience"] for row in first_page["results"] + last_page["results"]] == [100] * 24
    assert last_page["next"] is None


def test_a_file_is_imported_as_a_job_if_the_key_may_write_its_kind(api, client_with):
    def send(client):
        file = SimpleUploadedFile("faces.csv", b"Tafel;Ort\nA;Mitte\n")
        return client.post(
            "/api/v1/imports/", {"kind": "faces", "file": file, "map.code": "Tafel"}, "multipart"
        )

    assert send(client_with("imports:write")).status_code == 403
    upload = send(api).json()
    run_queued_jobs()
    assert api.get(f"/api/v1/imports/{upload['id']}/").json()["state"] == "Imported"
    assert Face.objects.get().code == "A"


def test_a_fleet_posts_positions(client_with):

    fix = {"vehicle": "cab 7", "time": timezone.now(), "latitude": 37.78, "longitude": -122.41}
    assert client_with("positions:write").post("/api/v1/positions/", [fix]).json() == {"kept": 1}


def test_a_roadside_screen_cannot_be_given_spots_too_short_to_play(api):
    answer = api.patch(f"/api/v1/faces/{make_screen(venue_type=301).pk}/", {"spot_seconds": 5})
    assert answer.json()["details"] == {"spot_seconds": ["A roadside spot lasts at least 6 s."]}


def test_a_dry_run_is_not_the_same_request_as_the_real_one(api):
    once = {"Idempotency-Key": "faces-1"}
    assert api.post("/api/v1/faces/?dry_run=true", {"code": "A"}, headers=once).status_code == 200
    again = api.post("/api/v1/faces/", {"code": "A"}, headers=once)
    assert "different request" in again.json()["message"]


def test_a_play_window_is_in_whole_minutes(api):
    line = {"face": make_screen().code, "start": day(10), "end": day(20)}
    line["windows"] = [{"start": "10:00:10", "end": "10:00:50"}]
    refused = api.post("/api/v1/plans/", {"advertiser": make_advertiser().pk, "lines": [line]})
    assert refused.status_code == 400 and "whole minutes" in refused.text


def test_a_long_list_is_walked_by_its_next_links_while_rows_are_added(api):
    code = make_screen().code
    counts = [{"face": code, "time": f"2026-03-01 {hour}:00", "count": hour} for hour in range(8)]
    api.post("/api/v1/audience-counts/", counts[:7])
    page = api.get("/api/v1/audience-counts/?limit=2&offset=1").json()
    api.post("/api/v1/audience-counts/", counts[7:])
    seen = page["results"]
    while page["next"]:
        page = api.get(page["next"]).json()
        seen += page["results"]
    assert [row["count"] for row in seen] == [1, 2, 3, 4, 5, 6, 7]
    assert api.get("/api/v1/audience-counts/?after=soon").status_code == 400


@pytest.mark.parametrize("table", ["forecasts", "schedules"])
def test_a_tables_pages_add_up_to_the_whole_across_time_zones(api, table):
    for code, zone in (("C", "Asia/Tokyo"), ("a", "UTC"), ("B", "UTC"), ("D", "America/Lima")):
        make_contract(make_screen(code=code, timezone=zone), day(-1), day(9), slots=1)
        api.post("/api/v1/audience-counts/", {"face": code, "time": f"{day(-7)} 12:00", "count": 100})
    address = f"/api/v1/{table}/?first={day(2)}&last={day(3)}"
    whole = api.get(f"{address}&limit=10000").json()["results"]
    assert {row["face"] for row in whole} == {"a", "B", "C", "D"}
    page = api.get(f"{address}&limit=20&offset=50").json()
    seen = page["results"]
    while page["next"]:
        page = api.get(page["next"]).json()
        seen += page["results"]
    assert seen == whole[50:]


def test_open_questions_are_reported_and_can_be_answered(api):
    make_face(code="0042")
    rows = [{"code": "42", "name": "Harbour Road"}]
    stop = api.post("/api/v1/faces/", rows).json()
    assert (stop["code"], stop["details"]["questions"][0]["subject"]) == ("open_questions", "twins")
    done = api.post("/api/v1/faces/?answers=twins:same", rows).json()
    assert (done["changed"], done["totals"]) == (1, [{"name": "rows", "read": "1", "imported": "1"}])

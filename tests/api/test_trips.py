import pytest

from tests.factories import day

pytestmark = pytest.mark.django_db


def test_requests_take_seats_until_the_departure_is_full(api):
    api.post("/api/v1/trips/", {"code": "REEF", "name": "Reef dive", "price_min": 80})
    api.post("/api/v1/departures/", {"trip": "REEF", "date": day(30), "seats": 3})
    enquiry = {
        "trip": "REEF",
        "name": "A traveller",
        "email": "t@example.com",
        "party_size": 2,
        "day": day(30),
    }
    request = api.post("/api/v1/requests/", enquiry).json()
    assert "token" not in request
    assert api.post("/api/v1/requests/", enquiry).status_code == 409
    assert api.post(f"/api/v1/requests/{request['id']}/confirm/").json()["status"] == "confirmed"


def test_clicks_go_in_and_training_is_queued(api):
    api.post("/api/v1/trips/", {"code": "REEF"})
    api.post("/api/v1/clicks/", {"visitor": "v1", "trip": "REEF", "time": 1_700_000_000})
    assert [click["trip"] for click in api.get("/api/v1/clicks/").json()["results"]] == ["REEF"]
    job = api.post("/api/v1/models/train/", {"model": "trips"}).json()
    assert api.post(f"/api/v1/jobs/{job['id']}/cancel/").json()["status"] == "cancelled"


def test_a_synonym_is_added_replaced_and_removed(api):
    address = "/api/v1/synonyms/"
    assert api.post(address, {"phrase": "Himalayas", "meanings": "nepal"}, format="json").status_code == 201
    again = api.post(address, {"phrase": "himalayas ", "meanings": "everest"}, format="json")
    assert api.get(address).json()["results"] == [again.json()]
    assert again.json()["meanings"] == "everest"
    assert api.post(address, {"phrase": "a, b", "meanings": "c"}, format="json").status_code == 400
    assert api.delete(f"{address}{again.json()['id']}/").status_code == 204

import pytest

from tests.factories import day, make_advertiser, make_face

pytestmark = pytest.mark.django_db


def test_a_program_answers_a_brief_and_amends_the_contract(api):
    def post(address, body, status=200):
        answer = api.post(f"/api/v1/{address}/", body, format="json")
        assert answer.status_code == status, answer.json()
        return answer.json()

    make_face(code="A", rate=700), make_face(code="B", rate=7000)
    agency = post("advertisers", {"name": "Northside", "is_agency": True, "commission_percent": 15}, 201)
    post("contacts", {"advertiser": agency["id"], "email": "buyer@example.com"}, 201)
    client, days = make_advertiser(agency_id=agency["id"]), {"first": day(10), "last": day(37)}
    post("briefs", {"advertiser": client.pk, "first": day(10), "last": day(9)}, 400)
    brief = post("briefs", {"advertiser": client.pk, "budget": 3000} | days, 201)["id"]
    [option] = api.get(f"/api/v1/briefs/{brief}/options/").json()["options"]
    assert (option["faces"], option["total"]) == (["A"], "2380.00")
    post(f"briefs/{brief}/add_plan", {"faces": ["A"], "total": "2000", "send": True}, 409)
    [plan] = post(f"briefs/{brief}/add_plan", {"faces": ["A"], "total": "2380", "send": True})["plans"]
    waiting = {"advertiser": make_advertiser().pk, "face": "A", "start": day(10), "end": day(37)}
    post("waiting-list", waiting, 201)
    line = post(f"holds/{plan}/accept", {})["lines"][0]["id"]
    assert post(f"contracts/{plan}/swap_face", {"line": line, "face": "B"})["lines"][0]["price"] == "2800.00"
    assert api.get("/api/v1/proposals/").json()["results"][0]["outcome"] == "won"
    assert api.get("/api/v1/amendments/").json()["results"][0]["number"] == 1

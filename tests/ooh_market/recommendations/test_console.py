import pytest
from django.urls import reverse

from ooh_market.recommendations.learner import LEARNER
from ooh_market.recommendations.prospects import falling_empty, likely_buyers, unsold_openings
from tests.factories import day, make_advertiser, make_contract, make_face, make_screen, make_user
from tests.support import run_job, run_queued_jobs


def test_a_face_falls_empty_when_a_fortnight_is_unsold(db):
    ending, renewed, screen = make_face(), make_face(), make_screen()
    make_contract(ending, day(-5), day(9))
    make_contract(renewed, day(-5), day(9))
    make_contract(renewed, day(15), day(40))
    make_contract(screen, day(0), day(9), slots=1)
    make_contract(screen, day(0), day(19), slots=1)
    make_contract(make_face(), day(0), None)
    make_contract(make_face(), day(0), day(60))
    make_face()

    assert falling_empty(day(0)) == {ending: day(10), renewed: day(41), screen: day(20)}


def test_likely_buyers_are_its_regulars_and_then_their_industry(cafe):
    face, other = make_face(), make_face()
    roaster, bank = make_advertiser(industry="Coffee"), make_advertiser(industry="Finance")
    make_advertiser(industry="Coffee", status="declined")
    for start in (-60, -30):
        make_contract(face, day(start), day(start), roaster)
    make_contract(other, day(-30), day(-30), bank)

    prospects = likely_buyers([face])[face]

    assert [each.advertiser for each in prospects] == [roaster, cafe, bank]
    assert prospects[0].reason.startswith("They have booked it twice")
    assert prospects[1].reason == "Booked by others in their industry"
    assert sum(each.share for each in prospects) == pytest.approx(1)


def test_the_page_lists_an_opening_until_it_is_sold(owner_client, cafe):
    face, address = make_face(name="Harbour wall"), reverse("admin:likely_buyers")
    make_contract(face, day(0), day(9), cafe)
    owner_client.post(address)
    run_queued_jobs()

    page = owner_client.get(address).text
    assert "Harbour wall" in page and "Corner Cafe" in page
    assert "Harbour wall" not in owner_client.get(address, {"q": "airport"}).text

    make_contract(face, day(24), day(30))
    assert unsold_openings().count() == 1
    make_contract(face, day(23), day(23))
    assert "Harbour wall" not in owner_client.get(address).text


@pytest.mark.parametrize("name", ["likely_buyers", "recommendation_quality"])
def test_read_only_staff_may_look_but_start_nothing(client, db, name):
    client.force_login(make_user(role="read_only"))

    assert client.get(reverse(f"admin:{name}")).status_code == 200
    assert client.post(reverse(f"admin:{name}")).status_code == 403


def test_an_evaluation_compares_every_method_and_fills_the_papers_tables(owner_client, past_contracts, cafe):
    make_contract(make_face(), day(-9), day(-8), cafe)

    result = run_job("evaluate", model="media").result

    assert result["figures"].keys() == LEARNER.form_titles.keys() == result["details"]["cold_start"].keys()
    assert result["figures"]["default"]["hit_at_3"] > result["figures"]["popularity"]["hit_at_3"]
    for row in result["details"]["leave_last_out"].values():
        assert row["precision_at_3"] <= row["map_at_3"] + 1e-9 <= 3 * row["precision_at_3"] + 2e-9
    page = owner_client.get(reverse("admin:recommendation_quality")).text
    assert page.count("DeepFM-NS") == 3 and "Faces flagged" in page

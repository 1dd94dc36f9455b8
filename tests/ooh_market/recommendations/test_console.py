import pytest
from django.urls import reverse

from ooh_market.recommendations.learner import LEARNER
from ooh_market.recommendations.prospects import Wanted, likely_buyers
from tests.factories import day, make_advertiser, make_contract, make_face, make_user
from tests.support import run_job


def test_likely_buyers_are_its_regulars_and_then_their_industry(cafe):
    face, other = make_face(), make_face()
    roaster, bank = make_advertiser(industry="Coffee"), make_advertiser(industry="Finance")
    make_advertiser(industry="Coffee", status="declined")
    for start in (-60, -30):
        make_contract(face, day(start), day(start), roaster)
    make_contract(other, day(-30), day(-30), bank)

    (prospects,) = likely_buyers([Wanted(face, day(1), day(28))], 5)

    assert [each.advertiser for each in prospects] == [roaster, cafe, bank]
    assert prospects[0].reason.startswith("They have booked it twice")
    assert prospects[1].reason == "Booked by others in their industry"
    assert sum(each.share for each in prospects) == pytest.approx(1)


@pytest.mark.parametrize("name", ["call_list", "price_advice", "recommendation_quality"])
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

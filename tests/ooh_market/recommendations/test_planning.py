from decimal import Decimal
from itertools import combinations

import numpy as np
import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from billboards.inventory.models import Face
from ooh_market.contracts import plans
from ooh_market.recommendations.planning import Brief, adopt, suggest_plan
from ooh_market.recommendations.selection import choose
from tests.factories import day, make_contract, make_face
from waypost.core.models import Installation
from waypost.errors import Refusal

WEEK = day(20), day(26)
DATES = {"first": WEEK[0], "last": WEEK[1]}
OFFERS = st.lists(
    st.tuples(st.integers(1, 50), st.integers(0, 10**7), st.integers(0, 3)), min_size=1, max_size=7
)


def planned(advertiser, budget, **brief):
    return {pick.line.face for pick in suggest_plan(advertiser, Brief(Decimal(budget), *WEEK, **brief)).picks}


def affordable(costs, budget, most):
    sets = (list(rows) for size in range(most + 1) for rows in combinations(range(len(costs)), size))
    return [rows for rows in sets if costs[rows].sum() <= budget]


@given(OFFERS, st.integers(0, 3 * 10**7), st.integers(1, 7))
def test_no_affordable_set_is_worth_more_or_reaches_more_places(offers, budget, most):
    values, costs, places = np.array(offers).T
    sets = affordable(costs, budget, most)

    best, widest = choose(values, costs, budget, most), choose(values, costs, budget, most, places)

    assert sorted(best) in sets and sorted(widest) in sets
    assert values[best].sum() == max(values[rows].sum() for rows in sets)
    assert len(set(places[widest])) == max(len(set(places[rows])) for rows in sets)


def test_one_cent_over_a_large_budget_is_over():
    assert len(choose(np.ones(2), np.array([10**11, 10**11 + 1]), 2 * 10**11, 5)) == 1


def test_the_most_impressions_are_not_the_greedy_choice(cafe):
    make_face(rate=60, weekly_impressions=700)
    pair = {make_face(rate=50, weekly_impressions=500) for _ in range(2)}
    make_face(rate=1)

    assert planned(cafe, 101, goal="impressions") == pair


def test_fit_stays_near_the_door_and_spread_does_not(cafe):
    near = {make_face(rate=50, latitude=37.7601, longitude=-122.42) for _ in range(2)}
    far = make_face(rate=50, latitude=37.9, longitude=-122.42)

    assert planned(cafe, 100) == near
    assert far in planned(cafe, 100, goal="spread")
    assert planned(cafe, 100, goal="spread", pinned=[max(face.pk for face in near)]) - near == {far}


def test_the_budget_covers_production_and_tax_to_the_cent(cafe):
    Installation(tax_percent=Decimal("8.25")).save()
    face = make_face(rate=Decimal("99.99"), production_charge=20)

    assert planned(cafe, "129.89") == {face}
    short = suggest_plan(cafe, Brief(Decimal("129.88"), *WEEK))
    assert (short.picks, short.cheapest) == ([], Decimal("129.89"))


def test_only_free_priced_bookable_faces_of_the_area_are_picked(cafe):
    good = make_face(rate=10, area="Mission")
    make_contract(make_face(rate=10, area="Mission"), WEEK[1], None)
    for fields in ({"rate": None}, {"lead_days": 60}, {"is_for_sale": False}, {"area": "Sunset"}):
        make_face(**{"rate": 10, "area": "Mission"} | fields)

    assert planned(cafe, 1000, area="Mission") == {good}


def test_a_pin_that_cannot_be_kept_is_refused_with_its_cause(cafe):
    dear, sold = make_face(rate=500), make_face(rate=5, code="SOLD")
    make_contract(sold, *WEEK)

    with pytest.raises(Refusal, match=r"alone cost \$500"):
        planned(cafe, 100, pinned=[dear.pk])
    with pytest.raises(Refusal, match="SOLD cannot be booked"):
        planned(cafe, 100, pinned=[sold.pk])
    with pytest.raises(Refusal, match="audience of these faces is unknown"):
        planned(cafe, 1000, goal="impressions")


def test_adopting_twice_makes_one_plan_and_keeps_the_old_one(cafe):
    old = plans.add_to_current_plan(cafe, [make_face()], *WEEK)
    faces = [make_face(rate=Decimal(50))]

    plan = adopt(cafe, faces, *WEEK, Decimal(50))

    assert adopt(cafe, faces, *WEEK, Decimal(50)) == plan == plans.current_plan(cafe)
    assert set(cafe.contracts.all()) == {old, plan}


def test_a_price_rise_is_not_adopted_over_budget(cafe):
    with pytest.raises(Refusal, match="no longer fit the budget"):
        adopt(cafe, [make_face(rate=Decimal(51))], *WEEK, Decimal(50))
    assert not cafe.contracts.exists()


def test_the_page_pins_drops_and_adopts(cafe, cafe_client):
    best, second, third = (make_face(rate=50, weekly_impressions=seen) for seen in (900, 500, 100))

    def solve(**pressed):
        query = DATES | {"budget": "100", "goal": "impressions"} | pressed
        return cafe_client.get(reverse("portal:plan_for_me"), query)

    assert solve().context["face_ids"] == [best.pk, second.pk]
    assert solve(pin=third.pk).context["face_ids"] == [third.pk, best.pk]
    assert solve(pinned=third.pk, release=third.pk).context["face_ids"] == [best.pk, second.pk]
    page = solve(pinned=third.pk, drop=best.pk)
    assert f'name="dropped" value="{best.pk}"' in page.text
    assert f'name="faces" value="{third.pk},{second.pk}"' in page.text

    cafe_client.post(
        reverse("portal:adopt_plan"), DATES | {"budget": "100", "faces": f"{third.pk},{second.pk}"}
    )
    assert set(Face.objects.filter(contract_lines__contract=plans.current_plan(cafe))) == {second, third}


@pytest.mark.parametrize(
    "wrong",
    [{"budget": "-5"}, {"budget": "NaN"}, {"goal": "x"}, {"area": "x"}, {"pin": "x"}, {"pinned": "9" * 30}],
)
def test_bad_input_is_shown_as_an_error(cafe_client, wrong):
    page = cafe_client.get(reverse("portal:plan_for_me"), {"budget": "100", "goal": "fit"} | wrong)

    assert list(page.context["form"].errors) == list(wrong)
    assert "errorlist" in page.text or "notice error" in page.text


@pytest.mark.parametrize("name", ["recommended", "plan_for_me", "adopt_plan"])
def test_the_pages_are_for_advertisers_only(client, owner_client, name):
    method, address = "post" if name == "adopt_plan" else "get", reverse(f"portal:{name}")

    assert "login" in getattr(client, method)(address).url
    assert getattr(owner_client, method)(address).status_code == 403

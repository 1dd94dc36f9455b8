from datetime import timedelta
from decimal import Decimal

import numpy as np
import pytest
from django.urls import reverse

from ooh_market.advice import advising, applying
from ooh_market.advice.files import advice_rows
from ooh_market.advice.history import read_history
from ooh_market.advice.models import Advice, AdviceRun, AdvisedRate
from ooh_market.pricing.cards import rates_on
from ooh_market.pricing.dating import Setting, set_floors, set_rates
from ooh_market.pricing.models import DatedRate, Season
from tests.factories import day, make_contract, make_face, make_screen, make_user
from tests.ooh_market.advice.support import make_market
from tests.support import run_job, run_queued_jobs
from waypost.errors import Conflict, Refusal
from waypost.learning.results import no_progress

PAGE = "/admin/rates/advice/"


def advised(face):
    run_job("advise_on_prices")
    return Advice.objects.get(face=face)


def rate_on(face, when):
    return rates_on([face], when)[face.pk]


def test_sales_apply_what_they_saw_and_nothing_changes_before(client, db):
    cheap, *_, dear = make_market()
    sold = make_contract(dear, day(70), day(75), price=Decimal(700))
    client.force_login(make_user(role="sales"))
    client.post(PAGE)
    run_queued_jobs()
    advice = Advice.objects.get(face=dear)
    month = advice.months[-1]

    assert (advice.move, Advice.objects.get(face=cheap).move) == ("cut", "raise")
    assert month.lowest <= month.suggested < month.rate == 700 and not DatedRate.objects.exists()
    assert "a lower one should earn more" in client.get(PAGE, {"q": dear.code}).text
    assert "What it said" in client.get(reverse("admin:advice_backtest")).text

    client.post(PAGE, {"advice": advice.pk})

    assert rate_on(dear, day(0)) == 700 and rate_on(cheap, month.first) == 300
    assert rate_on(dear, month.first) == rate_on(dear, day(400)) == month.suggested
    assert sold.lines.get().price == 700
    with pytest.raises(Refusal, match="still to apply"):
        applying.apply([advice.pk], by=None)
    assert advised(dear).months[-1].suggested == month.suggested


def test_a_trial_ends_by_itself_and_is_not_laid_on_another(owner_client):
    make_market(is_mispriced=False)
    run_job("advise_on_prices")
    assert set(Advice.objects.values_list("move", flat=True)) == {"trial", "keep"}
    assert "does not yet show how buyers respond" in owner_client.get(PAGE).text

    owner_client.post(PAGE, {"run": AdviceRun.objects.get().pk})

    tried = list(AdvisedRate.objects.all())
    assert {each.after for each in tried} == {460, 540}
    assert {rate_on(each.face, day(220)) for each in tried[:10]} == {500}
    run_job("advise_on_prices")
    again = {(each.face_id, m.first) for each in Advice.objects.all() for m in each.months if m.is_changed}
    assert not again & {(each.face_id, each.month) for each in tried}


def test_rates_that_were_set_today_say_nothing_of_how_buyers_respond(db):
    faces = make_market(is_mispriced=False)
    set_rates([Setting(face, day(1), None, Decimal(400 + 200 * (row % 2))) for row, face in enumerate(faces)])
    run_job("advise_on_prices")
    assert not AdviceRun.objects.get().is_response_known
    assert set(Advice.objects.values_list("move", flat=True)) <= {"trial", "keep"}


def test_advice_that_is_out_of_date_is_refused_whole(owner, owner_client, api):
    cheap, *_, dear = make_market()
    old, old_run = advised(dear), AdviceRun.objects.get()
    advice = advised(dear)
    assert api.post("/api/v1/price-advice/apply/", {"ids": [old.pk]}, format="json").status_code == 409
    assert "worked out again" in owner_client.post(PAGE, {"run": old_run.pk}, follow=True).text

    set_floors([Setting(dear, day(0), None, Decimal(690))], by=owner)
    with pytest.raises(Conflict, match=dear.code):
        applying.apply([advice.pk, Advice.objects.get(face=cheap).pk], by=owner)
    assert not DatedRate.objects.exists()

    advice = advised(dear)
    assert advice.months[-1].suggested == 690
    set_rates([Setting(dear, day(0), None, Decimal(800))])
    with pytest.raises(Conflict, match="has changed"):
        applying.apply([advice.pk], by=owner)

    advising.store(*advising.work_out(day(-40)))
    with pytest.raises(Conflict, match="began"):
        applying.apply([Advice.objects.get(face=cheap).pk], by=owner)


def test_rates_set_by_staff_seasons_and_odd_faces(api):
    *_, dear = make_market()
    on_request, sold = make_face(), make_face(rate=100)
    make_contract(sold, day(-100), None)
    before = advised(dear).months
    set_rates(
        [
            Setting(dear, before[1].first + timedelta(3), before[1].first + timedelta(5), Decimal(900)),
            Setting(dear, before[5].first, before[5].first + timedelta(40), Decimal(750)),
        ]
    )
    Season.objects.create(name="Fair", first_day=before[3].first, last_day=before[4].first, percent=100)

    after = advised(dear).months

    assert not after[1].is_changed and after[5].is_changed and not after[5].runs_on
    assert after[3].lowest / before[3].lowest == pytest.approx(Decimal(2), abs=Decimal("0.05"))
    assert (
        "no rate" in Advice.objects.get(face=on_request).reason
        and Advice.objects.get(face=on_request).months[0].chance is not None
    )
    assert {month.chance for month in Advice.objects.get(face=sold).months} == {None}
    (listed,) = api.get("/api/v1/price-advice/", {"face__code": dear.code}).json()["results"]
    assert Decimal(listed["months"][5]["suggested"]) == after[5].suggested
    assert api.post("/api/v1/price-advice/apply/", {"ids": [listed["id"]]}, format="json").json() == {
        "faces": 1
    }
    assert api.get("/api/v1/price-advice/summary/").json()["is_response_known"]
    assert len(list(advice_rows(after[5].first, None))) == 42


def test_history_remembers_an_overwritten_rate_and_weighs_a_slot(db):
    screen = make_screen(rate=70)
    make_contract(screen, day(-90), day(-10), slots=2)
    read_history([screen], day(-62), no_progress)
    screen.rate = Decimal(140)
    screen.save()

    history = read_history([screen], day(0), no_progress)

    assert (history.rates[0] == 10).all() and (history.rates[-1] == 20).all()
    np.testing.assert_allclose(history.sales.share, [1 / 3])
    assert not history.sales.is_dated.any() and len(history.demand) == 2


@pytest.mark.parametrize("has_face", [False, True])
def test_a_new_installation_is_told_what_advice_needs(owner_client, has_face):
    if has_face:
        make_face(rate=100)
    run_job("advise_on_prices")

    assert "three whole months" in owner_client.get(PAGE).text

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.audience import cities
from tests.learning.audience.towns import announced, readings, records, shopping_street, town
from waypost.errors import NotEnoughData
from waypost.learning.audience import default, paper, training
from waypost.learning.audience.analysis import analyse_contexts
from waypost.learning.audience.backtest import forecast_spells, latest_spells, splits, summarise
from waypost.learning.audience.clock import unix_seconds
from waypost.learning.audience.forms import FORMS, SIMPLE_RULE
from waypost.learning.audience.history import by_hour
from waypost.learning.audience.recency import fit_weights


def on_some_days(share, seed):
    return lambda hours: (
        np.random.default_rng(seed).random(len(hours) // 24 + 1).repeat(24)[: len(hours)] < share
    )


is_wet, is_match = on_some_days(0.3, 1), on_some_days(0.1, 2)


def forecast(stored, hours, zone="UTC", **context):
    """The default's forecast for the first face, as a share of its true usual rate."""
    past, regions = stored.past()
    ahead = stored.ahead(by_hour(readings(hours, 0), zone), regions, 0)
    return default.fit(past).model.predict(ahead.assign(**context)) / shopping_street(hours)


@pytest.fixture(scope="module")
def changeable():
    """Rain halves the crowd, a match doubles it, and temperature is noise."""
    return records(
        town(
            effect=lambda hours: np.where(is_wet(hours), 0.5, 1) * np.where(is_match(hours), 2, 1),
            weather=lambda hours: np.where(is_wet(hours), "rain", "clear"),
            event=lambda hours: np.where(is_match(hours), "Match", ""),
            temperature=lambda hours: np.random.default_rng(3).normal(15, 5, len(hours)),
        )
    )


@pytest.mark.parametrize(
    ("context", "expected"),
    [
        ({"weather": "clear"}, 1),
        ({"weather": "rain"}, 0.5),
        ({"weather": "clear", "event": "match"}, 2),
        ({"weather": "clear", "event": "a concert, never held before"}, 2),
        ({}, 0.85),
    ],
)
def test_it_learns_weather_and_events_and_expects_the_usual_mix_when_not_told(changeable, context, expected):
    hours = pd.date_range("2025-03-17", periods=168, freq="h", tz="UTC")
    assert forecast(changeable, hours, **context).mean() == pytest.approx(expected, rel=0.12)


def test_a_new_creative_is_forecast_by_its_category():
    def ad(hours):
        return np.random.default_rng(4).integers(1, 9, len(hours))

    def coffee_mornings(hours):
        return np.where((ad(hours) <= 4) & (hours.hour < 12), 1.6, 1)

    categories = {number: "Coffee" if number <= 4 else "Law" for number in range(1, 9)}
    stored = records(town(effect=coffee_mornings, ad=ad), categories=categories)
    hours = pd.DatetimeIndex(["2025-03-18 10:00", "2025-03-18 16:00"], tz="UTC")
    lift = forecast(stored, hours, ad=99, category="coffee") / forecast(stored, hours, ad=99, category="law")
    assert lift == pytest.approx([1.6, 1], rel=0.12)


def test_it_follows_a_lasting_change_of_level():
    stored = records(town(30, effect=lambda hours: np.where(np.arange(len(hours)) < 168 * 20, 1, 1.6)))
    hours = pd.date_range("2025-08-04", periods=168, freq="h", tz="UTC")
    assert forecast(stored, hours).mean() == pytest.approx(1.6, rel=0.08)


def test_a_holiday_never_seen_is_taken_for_a_sunday():
    zone = "Europe/Berlin"
    easter_monday_noon = pd.DatetimeIndex(["2025-04-21 13:00"], tz=zone)
    assert forecast(records(town(zone=zone), zone), easter_monday_noon, zone) < 0.3


def test_on_new_years_eve_it_still_remembers_the_last_new_year():
    def fireworks(hours):
        return np.where((hours.day_of_year == 1) & (hours.hour == 0), 20, 1)

    zone = "Europe/Berlin"
    year = [table[: 366 * 24] for table in town(53, zone, effect=fireworks, start="2024-01-01")]
    assert forecast(records(year, zone), pd.DatetimeIndex(["2025-01-01"], tz=zone), zone) > 4


def test_part_of_a_crowd_at_one_face_returns_a_year_later():
    first, *others = town(52, faces=2)
    first.loc[24 * 12 + 19 : 24 * 12 + 22, "count"] *= 5
    evenings = pd.DatetimeIndex(["2026-01-17 20:00", "2026-01-24 20:00"], tz="UTC")
    anniversary, week_after = forecast(records([first, *others]), evenings)
    assert 1.4 < anniversary < 4
    assert week_after == pytest.approx(1, abs=0.15)


def test_a_crowd_at_one_face_returns_on_its_holiday_whenever_that_falls():
    zone = "Europe/Berlin"
    first, *others = town(52, zone, start="2024-03-04")
    parade = unix_seconds(pd.date_range("2024-04-01 19:00", periods=3, freq="h", tz=zone))  # Easter Monday
    first.loc[first["time"].isin(parade), "count"] *= 12
    evenings = pd.DatetimeIndex(["2025-03-31 20:00", "2025-04-21 20:00"], tz=zone)
    after_52_weeks, easter_monday = forecast(records([first, *others], zone), evenings, zone)
    assert easter_monday > 5
    assert after_52_weeks == pytest.approx(1, abs=0.2)


def after_a_change(days, factor):
    """The model learns from 20 steady weeks, then follows a week whose last days are changed."""
    hours = pd.date_range("2025-06-02", periods=24 * 35, freq="h", tz="UTC")
    stored = records(
        town(21, effect=lambda all: np.where(all >= hours[0] - pd.Timedelta(days=days), factor, 1))
    )
    model = default.fit(stored.past(hours[0].timestamp() - 7 * 86400)[0]).model
    past, regions = stored.past()
    ahead = stored.ahead(by_hour(readings(hours, 0), "UTC"), regions, 0)
    shares = replace(model, recent=model.follow(past)).predict(ahead) / model.predict(ahead)
    return shares.reshape(-1, 24)[:, 9:18].mean(axis=1)


def test_a_quiet_week_lowers_tomorrow_more_than_next_month_with_no_training():
    tomorrow, next_week, next_month = after_a_change(7, 0.5)[[0, 8, 30]]
    assert 0.45 < tomorrow < 0.7
    assert tomorrow < next_week < next_month < 0.95


def test_one_days_crowd_is_not_expected_again():
    assert after_a_change(1, 5).max() < 1.2


def test_one_days_dip_is_followed_less_than_a_rise_of_the_same_ratio():
    dip, ordinary, rise = (after_a_change(1, factor)[0] for factor in (1 / 5, 1, 5))
    assert 0 < ordinary - dip < 0.7 * (rise - ordinary)


def test_the_weights_are_higher_where_busy_days_come_in_runs():
    def fitted(run):
        levels = np.random.default_rng(0).lognormal(0, 0.15, (8, 400)).repeat(24 * run, axis=1)
        tables = [
            town(30, faces=1, effect=level[: 30 * 168])[0].assign(face=at) for at, level in enumerate(levels)
        ]
        past, _ = records(tables).past()
        return fit_weights(past, np.ones(len(past)))[0].sum()

    assert fitted(1) < 0.5 < fitted(9)


def test_the_same_counts_in_another_order_give_the_same_model(changeable):
    shuffled = replace(changeable, history=changeable.history.sample(frac=1, random_state=0))
    first, second = (default.fit(each.past()[0]).model.stored() for each in (changeable, shuffled))
    np.testing.assert_equal(first, second)


def test_a_backtest_is_blind_to_all_that_came_after_its_origin(changeable):
    spell = origin, _ = latest_spells(changeable.history)[-1]
    later = changeable.history["time"] >= origin
    altered = changeable.history.copy()
    altered.loc[later, "count"] *= 3
    altered.loc[later, ["weather", "event"]] = "rain", "Match"
    hindsight = announced(
        pd.to_datetime(altered["time"][later].unique(), unit="s"), origin + 1, weather="rain"
    )
    forms = {name: FORMS[name] for name in ("default", "paper", "recent_mean", SIMPLE_RULE)}
    results = [
        forecast_spells(each, forms, [spell])[list(forms)]
        for each in (changeable, replace(changeable, history=altered, announced=hindsight))
    ]
    pd.testing.assert_frame_equal(*results)

    foresight = replace(changeable, announced=hindsight.assign(known_at=origin))
    assert set(next(splits(foresight, [spell]))[2]["weather"]) == {"rain"}


def test_context_beats_plain_matrix_factorisation():
    figures = training.evaluate(records(town(8))).figures
    assert (
        max(figures["paper"]["rmse"], figures["fm_als"]["rmse"]) < figures["matrix_factorisation"]["rmse"] / 2
    )
    assert figures["default"]["total_ratio"] == pytest.approx(1, abs=0.02)


def test_the_papers_form_learns_grp_and_gives_back_people():
    past, _ = records(town(4), population=[1000, 2000, 3000]).past()
    model = paper.fit(past).model
    assert model.scales[:, 0, 0] / model.scales[0, 0, 0] == pytest.approx([1, 2, 3])
    assert model.predict(past).sum() == pytest.approx(past["count"].sum(), rel=0.05)


def test_the_analysis_names_the_contexts_that_matter(changeable):
    analysis = analyse_contexts(changeable.past()[0])
    assert {name for name, found in analysis["worth"].items() if found["helps"]} == {
        "hour",
        "weekday",
        "weather",
        "event",
    }
    assert analysis["absent"] == ["category", "holiday"]


def test_a_few_days_train_without_a_backtest_and_dead_sensors_do_not_train():
    assert training.train(records([town(1)[0][:60]]), "default").backtest.figures == {}
    with pytest.raises(NotEnoughData, match="Working sensors"):
        training.train(records(town(3, effect=0)), "default")


def test_it_beats_the_hour_of_week_mean_by_a_tenth_in_wuerzburg(real_data):
    stored, spells = cities.wuerzburg(real_data)
    forms = {name: FORMS[name] for name in ("default", SIMPLE_RULE)}
    figures = summarise(forecast_spells(stored, forms, spells), list(forms)).figures
    assert figures["default"]["rmse"] < 0.9 * figures[SIMPLE_RULE]["rmse"]

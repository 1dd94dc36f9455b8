from datetime import date

import numpy as np
import pytest
from django.urls import reverse

from billboards.audience.forecasts import forecast_audience
from billboards.audience.impressions import face_impressions
from tests.billboards.audience.counts import count, hours
from tests.factories import make_face, make_screen

pytestmark = pytest.mark.django_db


def test_the_week_repeats_on_the_local_clock_across_a_change_of_clocks():
    screen = make_screen(timezone="Europe/Berlin")
    count(screen, hours("2026-03-02", 336), lambda local: 100 * local.weekday() + local.hour)
    assert forecast_audience([screen], hours("2026-04-01 06:00", 2)).tolist() == [[208, 209]]


def test_quarter_hours_add_up_even_where_one_was_lost():
    screen = make_screen()
    count(screen, hours("2026-03-02", 96, "15min").delete(5), 10)
    assert forecast_audience([screen], hours("2026-03-09", 3)).tolist() == [[40, 40, 40]]


def test_a_face_with_no_counts_uses_its_stated_impressions_or_has_no_forecast():
    stated, unknown = make_screen(weekly_impressions=6 * 168 * 50), make_screen()
    audience = forecast_audience([stated, unknown], hours("2026-03-09", 3), [(None, "Coffee")] * 2)
    assert audience.shape == (2, 2, 3)
    assert (audience[0] == 50).all()
    assert np.isnan(audience[1]).all()


def test_impressions_follow_the_formula_the_open_hours_and_the_length_of_the_day():
    dwell = make_screen(opens_at=8, closes_at=18)
    spot = make_screen(impression_formula="spot", timezone="Europe/London")
    stated, unknown = make_face(weekly_impressions=700), make_face()
    for screen in (dwell, spot):
        count(screen, hours("2026-03-02", 168), 100)
    clocks_go_forward = date(2026, 3, 29)
    assert face_impressions(
        [dwell, spot, stated, unknown], clocks_go_forward, clocks_go_forward
    ) == pytest.approx({dwell.pk: 6000, spot.pk: 2300, stated.pk: 100, unknown.pk: None})


def test_new_counts_show_at_once():
    screen = make_screen()
    count(screen, hours("2026-03-02", 168), 100)
    assert forecast_audience([screen], hours("2026-04-01", 1)) == 100
    count(screen, hours("2026-03-09", 168), 300)
    assert forecast_audience([screen], hours("2026-04-01", 1)) == 200


def test_an_hour_of_utc_takes_half_of_two_hours_in_india():
    screen = make_screen(timezone="Asia/Kolkata")
    count(screen, hours("2026-03-01 18:30", 168), lambda local: 10 * local.hour)
    assert forecast_audience([screen], hours("2026-04-01 04:30", 1)) == 100
    assert forecast_audience([screen], hours("2026-04-01 04:00", 1)) == 95


def test_a_sensor_that_never_worked_gives_way_to_the_stated_figure():
    screen = make_screen(weekly_impressions=6 * 168 * 50)
    count(screen, hours("2026-03-02", 200), 0)
    assert forecast_audience([screen], hours("2026-04-01", 1)) == 50


def test_a_count_deleted_in_the_admin_leaves_the_forecast(owner_client):
    screen = make_screen()
    count(screen, hours("2026-03-02", 1), 900)
    count(screen, hours("2026-03-09", 1), 100)
    assert forecast_audience([screen], hours("2026-03-16", 1)) == 500
    wrong = screen.counts.get(count=900)
    owner_client.post(reverse("admin:billboards_audiencecount_delete", args=[wrong.pk]), {"post": "yes"})
    screen.refresh_from_db()
    assert forecast_audience([screen], hours("2026-03-16", 1)) == 100

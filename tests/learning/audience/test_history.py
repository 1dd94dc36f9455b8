import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.learning.audience.towns import announced, readings, records, town
from waypost.learning.audience.clock import unix_seconds
from waypost.learning.audience.history import by_hour, without_outages
from waypost.learning.audience.intervals import interval
from waypost.learning.audience.public_holidays import country_of, holiday_names, likeliest_region
from waypost.learning.audience.weather import weather_kind


def times(start, periods, freq="h", zone="UTC"):
    return pd.date_range(start, periods=periods, freq=freq, tz=zone)


@given(
    minutes=st.sampled_from([5, 10, 15, 30, 60]),
    zone=st.sampled_from(["UTC", "Asia/Kolkata", "Asia/Kathmandu", "Europe/London"]),
    lost=st.sets(st.integers(0, 47), max_size=8),
)
def test_a_steady_flow_is_the_same_an_hour_whatever_the_period_zone_and_losses(minutes, zone, lost):
    moments = times("2025-10-25", 48 * 60 // minutes, f"{minutes}min", zone).delete(list(lost))
    hourly = by_hour(readings(moments, minutes * 2), zone)
    assert set(hourly["count"]) == {120}
    assert set(pd.to_datetime(hourly["time"], unit="s", utc=True).dt.tz_convert(zone).dt.minute) == {0}


def test_irregular_readings_are_added_up():
    moments = pd.DatetimeIndex(
        ["2025-01-06 09:00:07", "2025-01-06 09:12:40", "2025-01-06 10:31:02"], tz="UTC"
    )
    assert by_hour(readings(moments, [3, 4, 5]), "UTC")["count"].tolist() == [7, 5]


def test_ads_that_share_an_hour_each_get_their_own_rate():
    hourly = by_hour(readings(times("2025-01-06", 4, "15min"), [10, 30, 10, 30], ad=[1, 2, 1, 2]), "UTC")
    assert hourly[["ad", "count"]].to_numpy().tolist() == [[1, 40], [2, 120]]


def test_days_of_zeros_are_an_outage_but_closed_weekends_are_not():
    hours = times("2025-01-06", 168 * 6)
    office = np.where(hours.day_of_week < 5, 50, 0)
    office[24 * 8 : 24 * 11] = 0
    kept = without_outages(by_hour(readings(hours, office), "UTC"))
    assert len(kept) == len(hours) - 72
    assert (kept["count"] == 0).sum() == 6 * 48


def test_the_country_follows_from_the_zone():
    zones = ("Europe/Berlin", "Asia/Kolkata", "America/Sao_Paulo", "UTC")
    assert [country_of(zone) for zone in zones] == ["DE", "IN", "BR", None]


@pytest.mark.parametrize("region", ["SN", None])
def test_the_region_is_the_one_whose_holidays_the_counts_keep(region):
    def quiet_on_holidays(hours):
        days = unix_seconds(hours.tz_localize(None)) // 86400
        return np.where(holiday_names("Europe/Berlin", region, days) != "", 0.2, 1)

    history = records(town(48, "Europe/Berlin", 1, quiet_on_holidays), "Europe/Berlin").history
    assert likeliest_region("Europe/Berlin", history) == region


def test_a_holiday_keeps_its_name_on_its_own_date_when_its_day_off_is_moved():
    def names(zone, region, *days):
        return holiday_names(zone, region, np.array(days, "datetime64[D]").astype(int)).tolist()

    assert names("Australia/Melbourne", "VIC", "2014-01-26", "2014-01-27", "2015-01-26") == [
        "Australia Day",
        "Australia Day (observed)",
        "Australia Day",
    ]
    # Moved from a Wednesday, which is then a working day like any other.
    assert names("America/Argentina/Buenos_Aires", None, "2024-11-18", "2024-11-20") == [
        "National Sovereignty Day",
        "",
    ]


def test_words_for_the_same_weather_meet():
    words = ("Light showers", "rain", "partly-cloudy-night", " Sunny", "Föhn")
    assert [weather_kind(word) for word in words] == ["rain", "rain", "partly cloudy", "clear", "föhn"]


def test_what_was_observed_beats_the_areas_forecast_which_beats_everywheres():
    hours = times("2025-01-06", 4)
    conditions = pd.concat(
        [
            announced(hours[:3], weather="fog"),
            announced(hours[:2], area="Centre", weather="rain", event="Fair"),
        ]
    )
    past, _ = records([readings(hours, 5, weather=["snow", "", "", ""])], conditions=conditions).past()
    assert past["weather"].tolist() == ["snow", "rain", "fog", ""]
    assert past["event"].tolist() == ["fair", "fair", "", ""]


def test_the_interval_holds_eight_in_ten_new_counts_quiet_or_busy_though_the_level_has_moved():
    random = np.random.default_rng(0)
    forecast = np.exp(random.uniform(2, 7, 4000))
    past, new = random.poisson(forecast * random.lognormal([[0], [0.05]], 0.1, (2, 4000)))
    low, high = interval(forecast, forecast, past)
    inside = (low <= new) & (new <= high)
    assert [inside[forecast < 50].mean(), inside[forecast > 200].mean()] == pytest.approx(
        [0.82, 0.82], abs=0.04
    )
    assert np.isnan(interval(forecast, forecast[:9], past[:9])).all()

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from django.utils import timezone
from rest_framework.test import APIClient

from billboards.audience.conditions import announce
from billboards.audience.forecasts import forecast_audience
from billboards.audience.models import Condition, FeedHour
from billboards.inventory.models import Face
from billboards.planning.plans import stale_screens
from billboards.rules.models import Trigger
from billboards.weather.feed import configure, is_due
from billboards.weather.models import WeatherArea, WeatherFeed
from tests.billboards.audience.counts import count, hours
from tests.billboards.support import at, hourly_plays, plan, sell, set_clock
from tests.billboards.weather.stand_in import HOUR, forecast
from tests.factories import make_screen, make_user
from tests.support import run_job
from waypost.api.models import ApiKey
from waypost.core.models import Installation

PAGE, TROUBLE = "/admin/settings/weather/", "Trouble with the weather feed"


def screen(area="Docks", latitude=59.912345, **more):
    return make_screen(area=area, latitude=latitude, longitude=10.754321, **more)


def turn_on(contact="ops@example.com"):
    configure(WeatherFeed(is_on=True, contact=contact))


def fetch():
    return run_job("fetch_weather").result["asked"]


def rain_at(*wet):
    return forecast(at(1), lambda hour: "lightrainshowers_day" if hour in wet else "clearsky_night")


def playing(face, flight, days_ahead=1):
    return np.flatnonzero(hourly_plays(face, flight, days_ahead)).tolist()


def test_nothing_is_asked_until_an_owner_turns_it_on_and_gives_a_contact(met, owner_client):
    screen(), screen("docks ", 59.92), screen("DOCKS", 59.93)
    Installation(public_address="https://signs.example.com/").save()
    assert (is_due(), fetch()) == (False, 0)
    assert "needs an email address" in owner_client.post(PAGE, {"is_on": "on"}).text
    owner_client.post(PAGE, {"is_on": "on", "contact": "ops@example.com"})
    assert (is_due(), fetch(), is_due()) == (True, 1, False)
    [(place, headers)] = met.requests
    assert place == {"lat": "59.9200", "lon": "10.7500"}
    assert headers["User-Agent"] == "Waypost signs.example.com ops@example.com"
    assert "gzip" in headers["Accept-Encoding"]
    for address in (PAGE, f"{PAGE}{WeatherArea.objects.get().pk}/"):
        page = owner_client.get(address).text
        assert "Cloudy" in page
        assert "CC BY 4.0" in page


def test_an_installation_with_no_address_for_it_cannot_turn_it_on(owner_client):
    assert "no outside requests" in owner_client.post(PAGE, {"is_on": "on", "contact": "a@example.com"}).text
    turn_on()
    screen()
    assert (is_due(), fetch()) == (False, 0)


def test_it_waits_for_expiry_asks_only_for_changes_and_spreads_its_requests(met, monkeypatch):
    for number in range(4):
        screen(f"Area {number}")
    met.lifetime = 2 * HOUR
    turn_on()
    assert fetch() == 4
    due = set(WeatherArea.objects.values_list("due_at", flat=True))
    assert len(due) == 4
    assert min(due) >= at(1, 2, 10)
    set_clock(monkeypatch, at(1, 2, 9))
    assert fetch() == 0
    set_clock(monkeypatch, at(1, 2, 21))
    assert run_job("fetch_weather").result == {"asked": 4, "hours_changed": 0}
    assert met.requests[-1][1]["If-Modified-Since"] == met.modified
    assert set(WeatherArea.objects.values_list("checked_at", "reaches")) == {(at(1, 2, 21), at(10))}


def test_six_hour_steps_fill_their_hours_and_symbols_become_words(met):
    symbols = {1: "lightssleetshowersandthunder_polartwilight", 2: "partlycloudy_day", 54: "heavyrain"}
    met.publish(
        forecast(
            at(1),
            lambda hour: symbols.get(hour, "fair_day"),
            lambda hour: 16 if hour == 60 else 10,
            lambda hour: 12 if hour in (1, 3) else 2,
        )
    )
    screen()
    turn_on()
    fetch()
    fed = list(FeedHour.objects.order_by("time").values_list("weather", "temperature"))
    assert len(fed) == 217
    assert [each[0] for each in fed[1:4]] == [
        "light sleet showers and thunder",
        "partly cloudy",
        "fair and windy",
    ]
    assert fed[53:61] == [("fair", 10), *(("heavy rain", 10 + n) for n in range(6)), ("fair", 16)]


def test_it_changes_what_plays_but_not_the_past_nor_screens_without_a_trigger(met, monkeypatch):
    face, untriggered = screen(), screen()
    flight = sell(face)
    sell(untriggered)
    Trigger.objects.create(campaign=flight.campaign, weather="rain")
    met.publish(rain_at(2, 9, 54))
    turn_on()
    assert playing(face, flight) == []
    fetch()
    assert (playing(face, flight), playing(face, flight, 3)) == ([2, 9], [6, 7, 8, 9, 10, 11])

    plan(face, untriggered)
    set_clock(monkeypatch, at(1, 2, 30))
    met.publish(rain_at(1, 15))
    fetch()
    assert list(stale_screens()) == [face]
    assert playing(face, flight) == [2, 15]
    configure(WeatherFeed(is_on=False))
    assert (playing(face, flight), WeatherArea.objects.count()) == ([2], 0)


def test_what_staff_entered_comes_first_field_by_field_and_is_never_written_over(met):
    face, elsewhere = screen(), make_screen(area="Hills")
    flight, other = sell(face), sell(elsewhere)
    for each in (flight, other):
        Trigger.objects.create(campaign=each.campaign, weather="rain", highest_temperature=12)
    announce(at(1, 8), at(1, 9), weather="Sunny")
    announce(at(1, 9), at(1, 10), area="docks", temperature=20)
    announce(at(1, 10), at(1, 11), event="Regatta")
    announce(at(1, 14), at(1, 15), area="Docks", weather="Drizzle")
    entered = list(Condition.objects.order_by("pk").values())
    screen("")  # the feed's hours for no area are not for everywhere
    met.publish(rain_at(8, 9, 10, 11))
    turn_on()
    fetch()
    assert (playing(face, flight), playing(elsewhere, other)) == ([10, 11, 14], [])
    assert list(Condition.objects.order_by("pk").values()) == entered
    Condition.objects.get(weather="Sunny").delete()
    assert playing(face, flight) == [8, 10, 11, 14]


def test_the_audience_forecast_follows_it(met):
    face, random = screen(), np.random.default_rng(0)
    times = hours(str(at(-28).date()), 168 * 4)
    is_wet = random.random(len(times)) < 0.3
    count(face, times[is_wet], lambda _: random.poisson(150), weather="rain")
    count(face, times[~is_wet], lambda _: random.poisson(300), weather="clear")
    run_job("train", model="audience", variant="default")
    marked = Face.objects.get().schedule_changed_at
    met.publish(rain_at(12, 13))
    turn_on()
    fetch()
    assert Face.objects.get().schedule_changed_at != marked
    announce(at(1, 13), at(1, 14), weather="Sunny")
    ahead = pd.date_range(at(1, 11), periods=3, freq="h")
    assert forecast_audience([face], ahead)[0] == pytest.approx([300, 150, 300], rel=0.2)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda met: setattr(met, "status", 502), "error 502"),
        (lambda met: met.stop(), "could not be reached"),
        (lambda met: met.publish(b"<html>"), "not a forecast"),
        (lambda met: met.publish(b'{"properties": {"meta": [], "timeseries": 1}}'), "not a forecast"),
        (lambda met: met.publish(forecast(at(1), degrees=lambda _: 285)), "not a forecast"),
        (lambda met: met.publish(b" " * 2**21), "too long"),
        (lambda met: (met.publish(rain_at(5)), met.headers.update({"Content-Length": 10**5})), "not finish"),
    ],
)
def test_when_it_fails_the_last_forecast_stands_and_today_says_so(met, client, monkeypatch, fault, cause):
    screen()
    turn_on()
    fetch()
    before = list(FeedHour.objects.values())
    fault(met)
    set_clock(monkeypatch, at(1, 2))
    assert (fetch(), fetch()) == (1, 0)
    assert list(FeedHour.objects.values()) == before
    client.force_login(make_user(role="traffic"))
    today = client.get("/admin/").text
    assert cause in today
    assert "00:10 stands" in today


def test_throttling_stops_all_areas_for_longer_each_time_and_recovery_clears_today(
    met, owner_client, monkeypatch
):
    screen(), screen("Hills")
    turn_on()
    met.status = 429
    for least in (10, 20, 40):
        assert (fetch(), fetch()) == (1, 0)
        until = WeatherFeed.current().paused_until
        assert least <= (until - timezone.now()) / timedelta(minutes=1) <= least + 10
        set_clock(monkeypatch, until)
    met.headers = {"Retry-After": "36000"}
    fetch()
    turn_on()
    assert WeatherFeed.current().paused_until >= until + 10 * HOUR
    assert TROUBLE in owner_client.get("/admin/").text
    met.status = 200
    set_clock(monkeypatch, until + 11 * HOUR)
    assert fetch() == 2
    assert TROUBLE not in owner_client.get("/admin/").text


def test_a_refusal_stops_it_for_a_day_or_until_the_contact_changes(met, monkeypatch):
    screen(), screen("Hills")
    turn_on()
    met.status = 403
    assert fetch() == 1
    set_clock(monkeypatch, at(1, 23))
    met.status = 200
    assert fetch() == 0
    turn_on("it@example.com")
    assert fetch() == 2


def test_a_version_that_is_being_withdrawn_is_used_and_warned_of(met, owner_client, monkeypatch):
    screen()
    turn_on()
    met.status = 203
    fetch()
    set_clock(monkeypatch, at(1, 2))
    fetch()
    assert FeedHour.objects.count() == 217
    assert "Upgrade Waypost" in owner_client.get("/admin/").text


def test_areas_follow_their_screens_and_one_that_has_no_single_place_says_why(met):
    screen(), screen(), make_screen(area="Hills")
    stray = screen(latitude=63.4, code="FAR")
    turn_on()
    assert (fetch(), is_due()) == (0, False)
    docks, hills = WeatherArea.objects.values_list("problem", flat=True)
    assert docks.startswith("FAR is 388 km")
    assert "coordinates" in hills
    Face.objects.filter(pk=stray.pk).update(area="North")
    assert (is_due(), fetch()) == (True, 2)
    Face.objects.filter(pk=stray.pk).update(latitude=64)
    assert fetch() == 1
    assert "If-Modified-Since" not in met.requests[-1][1]


def test_the_api_gives_the_forecast_with_its_credit(met, owner):
    screen()
    turn_on()
    fetch()
    secret = ApiKey(name="Tests", scopes=["audience:read"], created_by=owner).issue()
    api = APIClient(headers={"Authorization": f"Bearer {secret}"})
    asked = {"area__iexact": "Docks", "time__lt": at(1, 1).isoformat()}
    [hour] = api.get("/api/v1/weather/", asked).json()["results"]
    assert (hour["weather"], hour["temperature"]) == ("cloudy", 10)
    assert "MET Norway" in hour["credit"]
    [area] = api.get("/api/v1/weather-areas/").json()["results"]
    assert (area["name"], area["problem"]) == ("Docks", "")

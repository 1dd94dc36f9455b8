from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.urls import reverse

from billboards.audience.conditions import announce
from billboards.audience.models import Condition
from billboards.inventory.models import Face
from tests.factories import make_screen, make_user
from waypost.errors import Refusal

pytestmark = pytest.mark.django_db
NOON = datetime(2026, 6, 1, 12, tzinfo=UTC)


def test_a_weather_forecast_leaves_an_event_in_place():
    announce(NOON, NOON + timedelta(minutes=90), event="Fair")
    announce(NOON, NOON + timedelta(hours=3), weather="rain", temperature=0)
    assert list(Condition.objects.order_by("time").values_list("weather", "temperature", "event")) == [
        ("rain", 0, "Fair"),
        ("rain", 0, "Fair"),
        ("rain", 0, ""),
    ]


def test_the_day_that_clocks_go_back_has_25_hours():
    midnight = datetime(2026, 10, 25, tzinfo=ZoneInfo("Europe/London"))
    assert announce(midnight, midnight + timedelta(days=1), weather="fog") == 25


def test_only_the_areas_screens_are_touched():
    here, there = make_screen(area="Docks"), make_screen(area="Hills")
    announce(NOON, NOON + timedelta(hours=1), area="docks", event="Regatta")
    assert list(Face.objects.filter(changed_at__gt=there.changed_at)) == [here]


@pytest.mark.parametrize(
    ("days", "given", "cause"),
    [
        (1, {}, "Give the weather"),
        (-1, {"event": "Fair"}, "after the start"),
        (93, {"event": "Fair"}, "92 days"),
    ],
)
def test_refusals_name_their_cause(days, given, cause):
    with pytest.raises(Refusal, match=cause):
        announce(NOON, NOON + timedelta(days=days), **given)


def test_traffic_staff_type_them_in_and_a_refused_form_keeps_its_text(client):
    address, form = reverse("admin:enter_conditions"), {"start": "2026-06-01T12:00", "event": "Harbour fair"}
    client.force_login(make_user(role="read_only"))
    assert client.post(address, form | {"end": "2026-06-01T15:00"}).status_code == 403
    client.force_login(make_user(role="traffic"))
    refused = client.post(address, form | {"end": "2026-06-01T11:00"}).text
    assert "after the start" in refused
    assert "Harbour fair" in refused
    assert "Harbour fair" in client.post(address, form | {"end": "2026-06-01T15:00"}, follow=True).text
    assert Condition.objects.count() == 3

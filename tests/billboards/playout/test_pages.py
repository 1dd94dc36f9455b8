from base64 import b64encode

from django.test import Client
from django.urls import reverse

from billboards.audience.conditions import announce
from billboards.audience.models import Condition
from billboards.creatives.models import Creative
from billboards.planning.plans import schedules_with_problems
from billboards.playout.models import UrgentMessage
from billboards.playout.pictures import message_picture
from billboards.playout.urgent import start_message
from billboards.rules.models import CategoryBan, FrequencyCap, Pin, Trigger
from ooh_market.contracts.flights import update_flights
from tests.billboards.support import (
    HOUR,
    at,
    forecast_peaks,
    hourly_plays,
    make_creative,
    sell,
    set_clock,
)
from tests.factories import day, make_advertiser, make_screen, make_user


def test_the_timeline_explains_the_day_and_takes_a_pin(owner_client, monkeypatch):
    forecast_peaks(monkeypatch, {})
    face = make_screen(population=50_000, weekly_impressions=700_000)
    flight = sell(face, flexible=True, artwork=False)
    address = f"{reverse('admin:screen_schedule', args=[face.pk])}?day={day(1)}"
    page = owner_client.post(
        address, {"flight": flight.pk, "hour": int(at(1, 3).timestamp())}, follow=True
    ).text
    for words in ("Awaiting artwork", "moved to the hours that suit it", "Pinned to 03:00", "GRP of the ads"):
        assert words in page
    owner_client.post(reverse("admin:remove_pin", args=[Pin.objects.get().pk]))
    assert not Pin.objects.exists()
    assert owner_client.get(address + "x").status_code == 404


def test_an_empty_screen_has_a_timeline_and_a_row(owner_client):
    face = make_screen(venue_type=301, spot_seconds=4)
    assert "Nothing is sold" in owner_client.get(reverse("admin:screen_schedule", args=[face.pk])).text
    assert "at least 6 s" in owner_client.get(reverse("admin:schedules"), {"problems": ""}).text


def test_traffic_sends_and_ends_a_message_and_sales_cannot(db):
    docks, _ = make_screen(area="Docks"), make_screen()
    client, form = Client(), {"text": "<b>Fog</b>", "minutes": 5, "areas": ["Docks"]}
    client.force_login(make_user(role="sales"))
    assert client.post(reverse("admin:urgent_messages"), form).status_code == 403
    client.force_login(make_user(role="traffic"))
    assert "&lt;b&gt;Fog" in client.post(reverse("admin:urgent_messages"), form, follow=True).text
    message = UrgentMessage.objects.get()
    assert list(message.faces.all()) == [docks]
    client.post(reverse("admin:end_urgent_message", args=[message.pk]))
    assert not UrgentMessage.objects.get().is_showing


def test_a_cap_is_set_by_its_campaigns_name(owner_client):
    flight, address = sell(make_screen()), reverse("admin:billboards_frequencycap_add")
    offered = owner_client.get("/admin/pick/campaigns/", {"term": str(flight)}).json()["results"]
    assert offered == [{"id": flight.campaign, "text": str(flight)}]
    assert owner_client.post(address, {"campaign": "no such", "plays_an_hour": 90}).context["errors"]
    listed = owner_client.post(address, {"campaign": flight.campaign, "plays_an_hour": 90}, follow=True)
    assert FrequencyCap.objects.get().campaign == flight.campaign
    assert str(flight) in listed.text


def test_the_preview_is_the_picture_that_each_size_of_screen_gets_and_sends_nothing(owner_client):
    make_screen(pixel_width=320, pixel_height=80), make_screen(pixel_width=90, pixel_height=160)
    form = {"text": "FIRE ALARM\r\n\r\nCall 911", "everywhere": "on"}
    page = owner_client.post(reverse("admin:preview_urgent_message"), form).text
    for size in ((320, 80), (90, 160)):
        assert b64encode(message_picture("FIRE ALARM\n\nCall 911", size)).decode() in page
    assert not UrgentMessage.objects.exists()
    assert "Write the message" in owner_client.post(reverse("admin:preview_urgent_message")).text


def test_end_now_says_what_the_screens_show_next(owner_client, monkeypatch):
    slow, other = make_screen(spot_seconds=120), make_screen()
    set_clock(monkeypatch, at(1, 12))
    older = start_message("Fog", [other], HOUR)
    newer = start_message("Fire", [slow, other], HOUR)
    assert "Behind a newer message" in owner_client.get(reverse("admin:urgent_messages")).text

    def end(message, *moment):
        set_clock(monkeypatch, at(*moment))
        return owner_client.post(reverse("admin:end_urgent_message", args=[message.pk]), follow=True).text

    page = end(newer, 1, 12, 0, 10)
    for words in (
        "up to 110 s",
        "“Fog” is still on air on 1 screen.",
        "then resumes on 1 screen.",
        "On air on 1 of 2",
    ):
        assert words in page
    page = end(older, 1, 12, 2)
    assert "The schedule has resumed on 1 screen." in page
    assert "On air" not in page.partition("<h2>Messages")[2]


def test_a_ban_is_for_a_category_and_a_venue_type_that_exist(owner_client):
    make_advertiser(industry="Insurance")

    def saves(**fields):
        form = {"from_hour": 0, "until_hour": 0} | fields
        return owner_client.post(reverse("admin:billboards_categoryban_add"), form).status_code == 302

    assert not saves()
    assert not saves(category="Insurances")
    assert not saves(new_category="Insurances")
    assert not saves(category="Insurance", venue_type=99999)
    assert saves(category="Insurance", venue_type=301)
    assert saves(new_category="Political")
    assert set(CategoryBan.objects.values_list("category", "venue_type")) == {
        ("Insurance", 301),
        ("Political", None),
    }
    assert owner_client.get(reverse("admin:billboards_categoryban_changelist")).text.count("None yet") == 1
    assert owner_client.post(
        reverse("admin:billboards_separationwaiver_add"), {"category": "Insurances"}
    ).context["errors"]


def test_a_trigger_is_for_weather_and_events_that_a_forecast_can_have(owner_client):
    flight = sell(make_screen())
    Condition.objects.create(time=at(1, 9), weather="Sunny spells", event="Regatta")

    def saves(**fields):
        form = {"campaign": flight.campaign} | fields
        return owner_client.post(reverse("admin:billboards_trigger_add"), form).status_code == 302

    assert not saves(weather="sunny")
    assert not saves(event="Regata")
    assert saves(weather="clear", event="Regatta")
    assert hourly_plays(flight.reservation.face, flight).nonzero()[0].tolist() == [9]


def test_a_ban_follows_an_advertisers_new_industry(db):
    face, advertiser = make_screen(), make_advertiser(industry="Beer")
    flight = sell(face, advertiser=advertiser)
    flight.creatives.update(category="Beer")
    own = make_creative(owner=flight.owner, category="Tobacco")
    ban = CategoryBan.objects.create(category="beer")
    assert not hourly_plays(face, flight).any()
    advertiser.industry = "Soft drinks"
    advertiser.save()
    update_flights(advertiser)
    assert hourly_plays(face, flight).sum() == 1440
    ban.category = "soft  drinks"
    ban.save()
    assert not hourly_plays(face, flight).any()
    assert Creative.objects.get(pk=own.pk).category == "Tobacco"


def test_a_trigger_with_no_forecast_is_named_until_there_is_one(owner_client):
    face = make_screen()
    flight, address = sell(face), reverse("admin:screen_schedule", args=[face.pk])
    Trigger.objects.create(campaign=flight.campaign, weather="rain")
    Condition.objects.create(time=at(0, 9), temperature=12)
    assert "has no forecast to judge it by" in owner_client.get(address).text
    assert schedules_with_problems().count() == 1
    announce(at(0), at(1, 20), weather="clear")
    assert "With no forecast for 4 of the day" in owner_client.get(address, {"day": day(1)}).text
    assert not schedules_with_problems().exists()

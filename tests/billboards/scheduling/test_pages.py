from django.test import Client
from django.urls import reverse

from billboards.scheduling.models import FrequencyCap, Pin, UrgentMessage
from tests.billboards.scheduling.support import at, forecast_peaks, sell
from tests.factories import day, make_screen, make_user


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

import pytest
from django.urls import reverse

from billboards.switching.models import Network
from tests.billboards.switching.roadside import road_screens
from tests.factories import make_advertiser, make_face, make_user
from waypost.jobs.models import Job

pytestmark = pytest.mark.django_db
PAGES = ("switching_now", "switching_feed", "switching_replay", "switching_comparison", "draw_network")


def test_staff_may_look_only_traffic_may_change_and_advertisers_see_nothing(client):
    network = {"name": "Ring", "faces": [road_screens(1)[0].pk]}
    for user, look, change in (
        (make_user(make_advertiser()), 302, 302),
        (make_user(role="sales"), 200, 403),
    ):
        client.force_login(user)
        for name in PAGES:
            assert client.get(reverse(f"admin:{name}")).status_code == look
            assert client.post(reverse(f"admin:{name}"), network).status_code == change
    assert not Network.objects.exists()
    assert not Job.objects.exists()

    client.force_login(make_user(role="traffic"))
    refused = client.post(reverse("admin:draw_network"), network | {"faces": [make_face().pk]})
    assert "valid choice" in refused.text
    client.post(reverse("admin:draw_network"), network)
    assert Network.objects.get().faces.count() == 1

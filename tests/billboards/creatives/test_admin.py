from django.core.files.uploadedfile import SimpleUploadedFile

from billboards.creatives.models import Creative
from tests.billboards.delivery.helpers import make_creative, picture

LIST = "/admin/billboards/creative/"


def test_house_content_is_checked_and_plays_at_once(owner_client):
    assert (
        "not a JPEG" in owner_client.post(f"{LIST}add/", {"upload": SimpleUploadedFile("a.png", b"<p>")}).text
    )
    owner_client.post(f"{LIST}add/", {"upload": picture(), "name": "Welcome", "attributes": "travel, food"})
    creative = Creative.objects.playable().house().get()
    assert (creative.attributes, creative.width) == (["travel", "food"], 160)
    assert "travel, food" in owner_client.get(f"{LIST}{creative.pk}/change/").text


def test_no_form_or_action_approves_an_advertisers_creative(owner_client):
    creative = make_creative(status="pending")
    owner_client.post(
        f"{LIST}{creative.pk}/change/", {"profit": "4.50", "status": "approved", "is_house": "on"}
    )
    owner_client.post(LIST, {"action": "restore", "_selected_action": creative.pk})
    creative.refresh_from_db()
    assert (creative.status, creative.is_house, str(creative.profit)) == ("pending", False, "4.50")

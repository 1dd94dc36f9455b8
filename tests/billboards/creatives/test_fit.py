"""Artwork on screens that change, and house content that fits none."""

import pytest
from django.core.exceptions import ValidationError

from billboards.creatives.library import set_status
from billboards.creatives.models import HousePlacement
from billboards.delivery.plays import PlayReport, record_plays
from billboards.estate.changes import check_change
from billboards.planning.models import Schedule
from tests.billboards.delivery.helpers import picture
from tests.billboards.support import at, hourly_plays, make_creative, plan, sell
from tests.factories import make_screen

pytestmark = pytest.mark.django_db
LIST = "/admin/billboards/creative/"


@pytest.fixture
def booked_video():
    face = make_screen(spot_seconds=6)
    flight = sell(face, artwork=False)
    flight.creatives.add(video := make_creative(name="Sale", content_type="video/mp4", seconds=6.2))
    return face, flight, video


@pytest.mark.parametrize("change", [{"spot_seconds": 3}, {"allows_motion": False}, {"venue_type": 301}])
def test_a_screen_cannot_change_so_that_a_booked_video_stops(booked_video, change):
    face, _, video = booked_video
    check_change(face, {"spot_seconds": 8})
    with pytest.raises(ValidationError, match="“Sale” is booked"):
        check_change(face, change)
    set_status(video, "withdrawn")
    check_change(face, change)


def test_a_venue_type_must_exist():
    with pytest.raises(ValidationError, match="99999 is not"):
        check_change(make_screen(), {"venue_type": 99999})


def test_a_video_that_would_be_cut_neither_plays_nor_counts(booked_video):
    face, flight, video = booked_video
    assert record_plays(face, [PlayReport(video.pk, at(-1, 8), 5.6)]).stored == 1
    face.spot_seconds = 3
    face.save()
    plan(face)
    assert not hourly_plays(face, flight).any()
    assert "“Sale” is not played: it runs 6.2 s, and would be cut off" in Schedule.objects.get().problems[0]
    reports = [PlayReport(video.pk, at(-1, 9), 3), PlayReport(video.pk, at(-1, 10), 6)]
    assert list(record_plays(face, reports).set_aside) == [0]


def test_house_content_that_fits_no_screen_says_so_until_it_fits_one(owner_client):
    tall = make_screen(pixel_width=90, pixel_height=160)
    page = owner_client.post(f"{LIST}add/", {"upload": picture(), "name": "Hello"}, follow=True).text
    assert f"“Hello” fits no screen. On {tall.code}, at 160 × 90 px it has the wrong shape" in page
    assert "Fits no screen." in owner_client.get(LIST).text
    make_screen()
    assert "Fits no screen." not in owner_client.get(LIST).text

    placement = HousePlacement(creative=make_creative(is_house=True), face=tall)
    with pytest.raises(ValidationError, match="wrong shape"):
        placement.full_clean()
    placement.save()
    assert "Fits no screen." in owner_client.get(f"{LIST}{placement.creative_id}/change/").text

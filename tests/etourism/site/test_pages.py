import json
import re
from datetime import timedelta
from io import BytesIO

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from PIL import Image

from etourism.catalogue.models import Departure
from etourism.catalogue.pictures import picture_address, trip_picture
from etourism.landscapes.choosing import SCENES, draw_landscape, scene_for
from etourism.visitors.models import FailedSearch
from tests.etourism.traveller import Traveller
from tests.factories import day, make_trip
from waypost.core.models import Installation

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    "text", ["tromso", "TROMSØ", "tromsoe", "nothern lights", "north", "soup", "lights in norway"]
)
def test_search_forgives_accents_and_typos(traveller, text):
    make_trip(name="Hội An by lantern", country="Vietnam")
    wanted = make_trip(name="Northern Lights", city="Tromsø", country="Norway", description="With soup.")
    assert traveller.trips(f"/?q={text}") == [wanted]


def test_searches_that_find_nothing_are_counted_unless_a_filter_is_to_blame(traveller, trips):
    for address in ("/?q=Patagonia", "/?q=patagonia", "/?q=diving&category=Beach"):
        assert "No trip matches" in traveller.get(address).text
    assert list(FailedSearch.objects.values_list("text", "count")) == [("patagonia", 2)]


def test_filters_combine_and_each_count_allows_for_the_others(traveller, trips):
    page = traveller.get("/?category=Diving&category=Beach&destination=Peru").text
    assert "13 trips to explore" in page
    assert "Nepal <span>13</span>" in page
    assert "Food <span>7</span>" in page


def test_month_duration_and_price_filters(traveller, trips):
    Departure.objects.create(trip=trips[3], date=day(40))
    assert traveller.trips(f"/?month={day(40):%Y-%m}") == [trips[3]]
    assert set(traveller.trips("/?price=100-200&duration=2-3-days")) == {trips[1], trips[2]}


def test_prices_compare_by_the_person_and_say_what_they_are_for(traveller):
    unpriced, dear = make_trip(), make_trip(price_min=120)
    shared = make_trip(price_min=200, price_per="group", duration=timedelta(hours=9.5))
    assert traveller.trips("/?sort=price") == [shared, dear, unpriced]
    assert traveller.trips("/?sort=-price") == [dear, shared, unpriced]
    page = traveller.get("/").text
    for words in ("$200</strong> per group", "$100 each for two", "$120</strong> per person", "9.5 hours"):
        assert words in page


@pytest.mark.parametrize(
    "query",
    ["page=0", "page=999", "page=x", "sort=x", "price=9-1", "price=x", "month=0", "q=%00", "q=" + "z" * 5000],
)
def test_odd_addresses_give_a_page(traveller, query):
    make_trip()
    assert traveller.get(f"/?{query}").status_code == 200


def test_the_cached_page_carries_each_visitors_own_token(trips):
    for _ in range(2):
        traveller = Traveller()
        traveller.handler.enforce_csrf_checks = True
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)"', traveller.get("/").text)[1]
        assert traveller.post("/you/reset/").status_code == 403
        assert traveller.post("/you/reset/", {"csrfmiddlewaretoken": token}).status_code == 302
        assert "We have forgotten" in traveller.get("/").text
        assert "We have forgotten" not in traveller.get("/").text


def test_an_empty_site_says_so_and_one_that_is_off_leads_to_the_portal(traveller):
    assert "No trips to show yet" in traveller.get("/").text
    Installation(has_trips=False).save()
    assert traveller.get("/").url == "/advertise/"
    assert traveller.get("/you/").status_code == 404


def test_featured_trips_lead_and_hidden_ones_are_nowhere(traveller, owner_client, trips):
    featured, hidden = make_trip(is_featured=True), make_trip(name="Secret", is_hidden=True)
    assert traveller.trips()[0] == featured
    assert traveller.trips("/?q=secret") == []
    for address in (hidden.get_absolute_url(), picture_address(hidden, "card")):
        assert (traveller.get(address).status_code, owner_client.get(address).status_code) == (404, 200)
    sitemap = traveller.get("/sitemap.xml").text
    assert featured.get_absolute_url() in sitemap
    assert hidden.get_absolute_url() not in sitemap


def test_a_trips_page_describes_itself_and_text_stays_text(traveller, trips):
    name = "</script><b>Reef</b> <list> <reason>"
    trip = make_trip(name=name, category="Diving", price_min=50, itinerary="Day 1: Dive", is_featured=True)
    Departure.objects.create(trip=trip, date=day(9), seats=3)
    page = traveller.get(trip.get_absolute_url()).text
    described = json.loads(re.search(r'ld\+json">(.*?)</script>', page)[1])
    assert (described["name"], described["offers"][0]["price"]) == (name, "50.00")
    assert "3 seats left" in page
    assert "<b>Reef" not in page + traveller.get("/").text
    assert {each.category for each in traveller.trips(trip.get_absolute_url(), "similar")} == {"Diving"}


def test_a_photo_is_cropped_to_size_and_a_lost_one_gives_a_landscape(traveller):
    trip, content = make_trip(), BytesIO()
    Image.new("RGB", (90, 200), "red").save(content, "PNG")
    trip.photo.save("red.png", ContentFile(content.getvalue()))
    assert Image.open(BytesIO(traveller.get(picture_address(trip, "card")).content)).size == (660, 480)
    assert trip_picture(trip, (40, 30)).getcolors() == [(1200, (255, 0, 0))]
    trip.photo.storage.delete(trip.photo.name)
    assert len(trip_picture(trip, (40, 30)).getcolors(1200)) > 50


@pytest.mark.parametrize("scene", SCENES)
def test_landscapes_fit_any_shape_and_differ_by_trip(scene):
    assert draw_landscape(scene, 1, (45, 80)).size == (45, 80)
    first, again, second = (draw_landscape(scene, seed, (90, 40)).tobytes() for seed in (2, 2, 3))
    assert first == again != second


def test_the_name_chooses_the_scene_before_the_category():
    assert scene_for("Safaris", "Dubai desert safari", 1) == "desert"
    assert scene_for("Scuba Diving", "Koh Tao", 1) == "reef"
    assert scene_for("Walking Tours", "Skip-the-line: a diverse gallery", 1) == "city"


def test_nothing_keeps_the_stand_in_for_a_photo_that_could_not_be_read(traveller):
    trip = make_trip(photo="trips/late.png")
    stand_in = traveller.get(picture_address(trip, "card"))
    with default_storage.open(default_storage.save("trips/late.png", ContentFile(b"")), "wb") as file:
        Image.new("RGB", (9, 9)).save(file, "PNG")
    photo = traveller.get(picture_address(trip, "card"))
    assert (stand_in["Cache-Control"], photo["Cache-Control"]) == ("max-age=0", "max-age=31536000")
    assert stand_in.content != photo.content

"""The public files, each with its right answer."""

import json
from datetime import datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from django.db.models import Sum

from billboards.audience.models import AudienceCount
from billboards.inventory.models import Face
from billboards.inventory.venues import venue_names
from etourism.catalogue.models import Trip
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.models import Contract
from tests.files.support import counts, load, said


@pytest.fixture
def real(real_data, db):
    return lambda kind, path, **options: load(kind, (real_data / path).read_bytes(), path, **options)


def place(code):
    face = Face.objects.get(code=code)
    return round(face.latitude, 6), round(face.longitude, 6)


@pytest.mark.parametrize("suffix", ["csv", "geojson"])
def test_san_francisco(real, suffix):
    report = real("faces", f"inventory/sf_general_advertising_signs.{suffix}", mapping={"code": "record_id"})
    assert (report.new, len(set(Face.objects.values_list("latitude", "longitude")))) == (559, 437)
    assert place("2020-000659GAS") == (37.754314, -122.482169)
    face = Face.objects.get(code="2020-000659GAS")
    assert (face.name, face.timezone) == ("1700 Noriega St", "America/Los_Angeles")


def test_new_york(real):
    real(
        "faces",
        "inventory/nyc_linknyc_locations.csv",
        mapping={"code": "CB Link ID"},
        values={"kind": "digital"},
    )
    assert (Face.objects.screens().count(), Face.objects.filter(area="Manhattan").count()) == (1868, 1175)
    assert place("LINK-000498") == (40.767358, -73.982564)


@pytest.mark.parametrize("suffix", ["csv", "xls", "kml"])
def test_montpellier(real, suffix):
    report = real("faces", f"inventory/montpellier_affichage_libre.{suffix}", mapping={"code": "OBJECTID"})
    assert (report.new, place("1")) == (124, (43.606299, 3.832955))


def test_melbourne(real):
    real("faces", "audience/melbourne_sensor_locations.csv")
    report = real(
        "audience",
        "audience/melbourne_pedestrians_2012_2015.zip",
        has_header=False,
        mapping={"time": "1", "face": "4", "count": "6"},
        skip_bad_rows=True,
    )
    assert report.new + report.bad == 656_823
    assert [problem.count for problem in report.problems] == [2, 18, 14]
    assert "68 rows named a time that came twice" in said(report)
    assert AudienceCount.objects.values("face").distinct().count() == 39
    midnight = datetime(2012, 1, 1, tzinfo=ZoneInfo("Australia/Melbourne"))
    assert Face.objects.get(code="4").counts.get(time=midnight).count == 3363


def test_wuerzburg(real):
    report = real("audience", "audience/wuerzburg_passanten_2024.csv", create_missing=True)
    stored = AudienceCount.objects
    assert (report.new, stored.aggregate(total=Sum("count"))["total"]) == (26_018, 21_867_249)
    assert (stored.filter(weather="rain").count(), stored.filter(weather="").count()) == (4163, 112)
    assert [face.timezone for face in Face.objects.all()] == ["Europe/Berlin"] * 3


def test_a_highway_in_kelvin_whose_hours_repeat_for_each_weather(real):
    report = real(
        "audience", "audience/i94_traffic_2012_2018.csv", values={"face": "I94"}, create_missing=True
    )
    assert (report.new, report.totals["sum of count"].imported) == (40_575, 133_518_143)
    assert AudienceCount.objects.aggregate(total=Sum("count"))["total"] == 133_518_143
    assert AudienceCount.objects.filter(temperature=None).count() == 10
    assert AudienceCount.objects.earliest("time").temperature == 15.13


def test_television_orders(real):
    mapping = {"face": "station", "start": "flight_from", "end": "flight_to", "reference": "id"}
    real("contracts", "contracts/fcc_orders_2014.csv", mapping=mapping, create_missing=True)
    assert (Contract.objects.count(), Advertiser.objects.count(), Face.objects.count()) == (2657, 532, 61)


def test_tours(real):
    real("trips", "tourism/tours_300.csv")
    trips = list(Trip.objects.all())
    assert [len({getattr(trip, name) for trip in trips}) for name in ("code", "category", "country")] == [
        300,
        50,
        26,
    ]
    assert sum(trip.price_min for trip in trips) == Decimal("51244.17")
    assert {trip.price_per for trip in trips} == {"person", "group"}
    assert Trip.objects.get(code="140").duration == timedelta(hours=9.5)


@pytest.mark.parametrize(
    ("city", "places", "visits"), [("Melb", 88, 7246), ("Edin", 28, 7853), ("Osak", 27, 1372)]
)
def test_places_and_visits(real, city, places, visits):
    assert real("trips", f"tourism/poi-{city}.csv").new == places
    assert counts(real("clicks", f"tourism/traj-{city}.csv")) == (visits, 0, 0, 0)


def test_venues_are_those_of_the_standard(real_data):
    def walk(venues):
        for venue in venues:
            yield venue["enumeration_id"], venue["name"]
            yield from walk(venue.get("children", []))

    standard = json.loads((real_data / "standards/openooh_venue_taxonomy_1.1.json").read_bytes())
    published = dict(walk(standard["openooh_venue_taxonomy"]["specification"]["categories"]))
    assert {venue: name.split(" › ")[-1] for venue, name in venue_names().items()} == published

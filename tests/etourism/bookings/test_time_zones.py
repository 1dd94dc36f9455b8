from datetime import UTC, date, datetime, time, timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from icalendar import Calendar

from etourism.bookings import changes, documents
from etourism.bookings.models import Booking, Method
from etourism.bookings.payments import late_payers
from etourism.bookings.seats import coming_departures
from etourism.catalogue.models import Departure, Trip
from etourism.search.snapshot import current_catalogue, forget_catalogue
from tests.etourism.bookings.support import by_phone, trip_form
from tests.factories import make_trip
from tests.files.support import load
from waypost.errors import Refusal
from waypost.files.exporting import export_table

pytestmark = pytest.mark.django_db
DAY = date(2040, 3, 10)
TOKYO, LIMA = {"latitude": 35.68, "longitude": 139.69}, {"latitude": -12.05, "longitude": -77.04}


@pytest.fixture
def set_clock(monkeypatch):
    def to(day, hour):
        monkeypatch.setattr("django.utils.timezone.now", lambda: datetime(2040, 3, day, hour, tzinfo=UTC))

    return to


def departure_in(zone, hour):
    terms = {"cancellation_percent": 100, "duration": timedelta(hours=2)}
    trip = make_trip(timezone=zone, price_min=10, **terms)
    return Departure.objects.create(trip=trip, date=DAY, start_time=time(hour))


def test_a_trip_to_the_east_closes_and_stops_being_free_to_cancel_by_its_own_clock(set_clock):
    departure = departure_in("Asia/Tokyo", 7)
    booking = by_phone(departure)
    [event] = Calendar.from_ical(documents.calendar_entry(booking)).walk("vevent")
    assert event["dtstart"].dt == datetime(2040, 3, 9, 22, tzinfo=UTC)
    set_clock(9, 14)
    assert changes.can_change_date(booking)
    set_clock(9, 16)
    assert booking.fee_percent(DAY) == 100 and coming_departures(departure.trip)
    set_clock(9, 23)
    assert not coming_departures(departure.trip) and not booking.can_cancel
    with pytest.raises(Refusal, match="has passed"):
        by_phone(departure)
    changes.check_in(booking)


def test_an_evening_trip_to_the_west_is_on_sale_after_the_operators_midnight(set_clock):
    departure = departure_in("Pacific/Honolulu", 19)
    set_clock(11, 3)
    assert coming_departures(departure.trip) and by_phone(departure).can_cancel


def test_late_payers_and_the_catalogue_go_by_the_trips_day(set_clock):
    east, west = departure_in("Asia/Tokyo", 7), departure_in("Pacific/Honolulu", 19)
    Departure.objects.update(price=5)
    for each in (east, west):
        by_phone(each)
    Booking.objects.update(method=Method.ON_THE_DAY)

    for day, hour in ((10, 16), (11, 3)):  # the operator's day ends between these
        set_clock(day, hour)
        forget_catalogue()
        catalogue = current_catalogue()
        assert [booking.trip for booking in late_payers()] == [east.trip]
        assert catalogue.lowest_prices == {east.trip_id: 10, west.trip_id: 5}
        assert catalogue.places_by_month == {DAY.replace(day=1): catalogue.places([west.trip_id])}


def test_the_zone_follows_the_coordinates_unless_another_is_given(owner_client):
    def imported(row):
        load("trips", f"code,latitude,longitude,timezone\nT,{row}")
        return Trip.objects.get().timezone

    def edited(**fields):
        address = f"/admin/etourism/trip/{Trip.objects.get().pk}/change/"
        inlines = {
            f"{name}-{count}_FORMS": 0 for name in ("photos", "departures") for count in ("TOTAL", "INITIAL")
        }
        assert owner_client.post(address, trip_form(code="T", **fields) | inlines).status_code == 302
        return Trip.objects.get().timezone

    rows = "35.68,139.69,", "-12.05,-77.04,", ",,Asia/Kolkata", "-12.1,-77,", "35.68,139.69,"
    zones = ["Asia/Tokyo", "America/Lima", "Asia/Kolkata", "Asia/Kolkata", "Asia/Tokyo"]
    assert list(map(imported, rows)) == zones
    assert edited(timezone="Asia/Kolkata", **LIMA) == "Asia/Kolkata"
    assert edited(**LIMA) == "America/Lima"
    assert edited(timezone="America/Lima", **TOKYO) == "Asia/Tokyo"


def test_a_trip_that_is_moved_in_its_own_export_takes_the_new_zone():
    def exported():
        columns, [row] = export_table("trips")
        return dict(zip(columns, row, strict=True))["timezone"]

    header = "code,latitude,longitude,timezone\n"
    load("trips", f"{header}T,35.68,139.69,Asia/Tokyo")
    with pytest.raises(Refusal, match="moved to the zone America/Lima"):
        load("trips", f"{header}T,-12.05,-77.04,Asia/Tokyo")
    load("trips", f"{header}T,-12.05,-77.04,{exported()}")
    assert Trip.objects.get().timezone == "America/Lima"
    load("trips", f"{header}T,-12.05,-77.04,America/Bogota")
    assert exported() == "America/Bogota"


def test_stored_trips_get_the_zone_of_their_coordinates():
    make_trip(**TOKYO), make_trip()
    import_module("etourism.migrations.0014_fill_trips_time_zones").follow_coordinates(
        apps, connection.schema_editor()
    )
    assert list(Trip.objects.order_by("pk").values_list("timezone", flat=True)) == ["Asia/Tokyo", ""]

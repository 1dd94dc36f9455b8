import pytest

from etourism.catalogue.models import Departure, Trip
from tests.factories import make_trip
from tests.files.support import counts, exported_text, load
from waypost.files.report import BadRows

pytestmark = pytest.mark.django_db


def test_one_price_is_both_ends_of_the_range():
    load("trips", 'No,Tour,Price,Price per,Duration,Itinerary\n1,Reef,$80,per group,100 min,"Boat\nDive"\n')
    load("trips", "No,Price\n1,90\n")
    assert Trip.objects.values_list("price_min", "price_max", "price_per").get() == (90, 90, "group")
    assert counts(load("trips", exported_text("trips"))) == (0, 0, 1, 0)
    with pytest.raises(BadRows, match="above the highest"):
        load("trips", "code,price_min\n1,95\n")


def test_departures_update_by_trip_and_date():
    make_trip(code="T")
    load("departures", "trip,date,seats,price\nT,2026-07-04,12,400\n")
    assert counts(load("departures", "trip,date,seats\nt,4 July 2026,10\n")) == (0, 1, 0, 0)
    assert Departure.objects.values_list("seats", "price").get() == (10, 400)
    assert counts(load("departures", exported_text("departures"))) == (0, 0, 1, 0)

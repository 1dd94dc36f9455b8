import pytest

from etourism.catalogue.models import Departure, Trip
from etourism.enquiries.requesting import Enquiry, request_trip
from tests.factories import day, make_trip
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


@pytest.mark.parametrize("stored_seats", [[8], []], ids=["stored departure", "new departure"])
def test_seats_cannot_go_below_those_held(stored_seats):
    trip = make_trip(code="T")
    for seats in stored_seats:
        Departure.objects.create(trip=trip, date=day(30), seats=seats)
    request_trip(trip, Enquiry("A Traveller", "traveller@example.com", 5, day(30)))
    with pytest.raises(BadRows, match="5 seats are confirmed or held"):
        load("departures", f"trip,date,seats\nT,{day(30)},4\n")
    assert list(Departure.objects.values_list("seats", flat=True)) == stored_seats
    load("departures", f"trip,date,seats\nT,{day(30)},5\n")
    assert Departure.objects.get().seats == 5


def test_trips_take_their_terms_and_extras():
    header = "code,Price,Child price,Instant booking,Deposit percent,Extras\n"
    load("trips", f'{header}T,480,300,yes,25%,"Lunch: $15; Wetsuit = 8,50"\n')
    trip = Trip.objects.get()
    assert (trip.price_min, trip.child_price, trip.is_instant, trip.deposit_percent) == (480, 300, True, 25)
    assert dict(trip.extras.values_list("name", "price")) == {"Lunch": 15, "Wetsuit": 8.5}
    assert counts(load("trips", exported_text("trips"))) == (0, 0, 1, 0)
    assert counts(load("trips", "code,extras\nT,Lunch: 18\n")) == (0, 1, 0, 0)
    load("trips", "code,name\nT,Reef\n")
    assert (trip.extras.get().price, Trip.objects.get().is_instant) == (18, True)
    with pytest.raises(BadRows, match="names with prices"):
        load("trips", "code,extras\nT,Jeep: 1.299\n")


def test_departures_gain_start_times_and_a_file_without_them_still_finds_its_own():
    make_trip(code="T")
    load("departures", "trip,date,seats\nT,2090-07-04,12\nT,2090-07-05,12\n")
    timed = "trip,date,Start time\nT,2090-07-04,9:00\nT,2090-07-04,2:30 PM\nT,2090-07-05,9h30\n"
    assert counts(load("departures", timed)) == (1, 2, 0, 0)
    assert counts(load("departures", "trip,date,seats\nT,2090-07-05,6\n")) == (0, 1, 0, 0)
    with pytest.raises(BadRows, match="give the start_time"):
        load("departures", "trip,date,seats\nT,2090-07-04,6\n")
    stored = [(each.key[8:], each.seats) for each in Departure.objects.all()]
    assert stored == [("04T09:00", 12), ("04T14:30", None), ("05T09:30", 6)]
    assert counts(load("departures", exported_text("departures"))) == (0, 0, 3, 0)

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from etourism.bookings.models import Booking
from etourism.catalogue.models import Departure, SiteSettings, Trip
from etourism.enquiries.requesting import Enquiry, request_trip
from etourism.insights.heat_map import group_sizes, heat_map
from etourism.insights.reports import Funnel, funnel_by_position
from etourism.insights.trial import Trial, arm_of, measure_trial
from etourism.search.snapshot import current_catalogue
from etourism.visitors.models import Click, Visitor
from tests.etourism.bookings.support import trip_form
from tests.etourism.traveller import Traveller
from tests.factories import day
from tests.support import run_job
from waypost.learning.trips.features import FEATURES


def test_views_clicks_and_requests_are_counted_by_position(traveller, owner_client, trips):
    link = traveller.links()[1]
    traveller.get(link)
    traveller.post(link, {"name": "A", "email": "a@example.com", "party_size": 1})
    run_job("tally_trip_views")
    funnels = funnel_by_position(day(-1))
    assert (funnels["main", 1], funnels["main", 2]) == (Funnel(1, 0, 0), Funnel(1, 1, 1))
    assert "Main list 2" in owner_client.get("/admin/trips/traffic/", {"trip": link.split("/")[2]}).text


def test_traffic_is_kept_until_new_visits_are_tallied(traveller, owner_client, trips):
    def report(**query):
        return owner_client.get("/admin/trips/traffic/", query).context

    first, second = traveller.links()[:2]
    traveller.get(first)
    run_job("tally_trip_views")
    assert (report()["total"].clicks, report(days=7)["total"].clicks) == (1, 1)
    traveller.get(second)
    traveller.post(second, {"name": "A", "email": "a@example.com", "party_size": 1})
    assert report()["total"].clicks == 1
    run_job("tally_trip_views")
    assert (report()["total"].clicks, report(days=7)["total"].clicks) == (2, 2)
    trip, funnel = report(order="requests")["by_trip"][0]
    assert (second.startswith(trip.get_absolute_url()), funnel.requests) == (True, 1)


def test_exporting_requests_makes_no_query_a_row(owner_client, trips):
    def queries():
        chosen = {
            "action": "export_csv",
            "_selected_action": Booking.objects.values_list("pk", flat=True),
        }
        with CaptureQueriesContext(connection) as made:
            assert b"a@example.com" in owner_client.post("/admin/etourism/triprequest/", chosen).getvalue()
        return sum("etourism_" in query["sql"] for query in made)

    counts = []
    for trip in trips[:3]:
        departure = Departure.objects.create(trip=trip, date=day(9))
        request_trip(trip, Enquiry("A", "a@example.com", 1, departure.date))
        counts.append(queries())
    assert len(set(counts)) == 1


def test_the_control_group_sees_popularity_whatever_it_clicks(owner_client, trips):
    SiteSettings.objects.create(control_percent=50)
    personal = []
    for traveller in (Traveller(), Traveller()):
        traveller.post("/you/consent/", {"consent": "agreed"})
        traveller.look_at("Diving", 1)
        personal.append("Because you" in traveller.get("/").text)
    assert personal == [not visitor.is_control for visitor in Visitor.objects.order_by("pk")]
    trial = measure_trial()
    assert [(arm.visitors, arm.pages, arm.clicks) for arm in (trial.learned, trial.control)] == [
        (1, 2, 1)
    ] * 2
    assert "too little data yet" in owner_client.get("/admin/trips/ranking/").text


def test_the_interval_covers_the_true_lift_when_visitors_differ():
    random = np.random.default_rng(0)

    def arm(visitors, rate):
        pages = 1 + random.poisson(5, visitors)
        return arm_of(pages, random.poisson(pages * rate * random.exponential(1, visitors)))

    lifts = [Trial(arm(1000, 0.6), arm(100, 0.5)).lift for _ in range(300)]
    assert 0.9 < np.mean([low < 20 < high for _, low, high in lifts]) < 0.99


def test_the_heat_map_shows_tastes_and_hides_small_groups(owner_client, trips):
    for age, count, trip in ((20, 10, trips[0]), (40, 10, trips[1]), (70, 9, trips[2])):
        visitors = Visitor.objects.bulk_create(Visitor(key=f"{age}-{n}", age=age) for n in range(count))
        Click.objects.bulk_create(Click(visitor=visitor, trip=trip) for visitor in visitors)
    heat = heat_map(current_catalogue(), "category", group_sizes())
    favourites = {name: heat.values[cells.index(max(cells))] for name, _, cells in heat.rows}
    assert (favourites, heat.hidden_groups) == ({"Under 25": "Diving", "35 to 49": "Trekking"}, 1)
    for feature in FEATURES:
        assert "Under 25" in owner_client.get("/admin/trips/ranking/", {"feature": feature}).text


@pytest.mark.parametrize(
    "address", ["trips/traffic", "trips/ranking", "etourism/sitesettings", "etourism/trip/add"]
)
def test_pages_open_on_an_empty_site(owner_client, address):
    assert owner_client.get(f"/admin/{address}/", follow=True).status_code == 200


def test_an_operator_adds_hides_and_deletes_a_trip(traveller, owner_client):
    inlines = {
        f"{name}-{count}_FORMS": 0 for name in ("departures", "photos") for count in ("TOTAL", "INITIAL")
    }
    fields = (
        inlines
        | trip_form()
        | {
            "code": "A1",
            "name": "Alps",
            "price_min": 90,
            "duration": "3 days",
        }
    )
    for wrong, words in (
        ({"price_max": 5}, "below the lowest"),
        ({"duration": "3"}, "with its unit"),
        ({"duration": "3 min"}, "under ten minutes"),
    ):
        assert words in owner_client.post("/admin/etourism/trip/add/", fields | wrong).text
    owner_client.post("/admin/etourism/trip/add/", fields)
    traveller.get(traveller.links()[0])
    trip = Click.objects.get().trip
    owner_client.post("/admin/etourism/trip/", {"action": "hide", "_selected_action": trip.pk})
    assert traveller.trips() == []
    owner_client.post(f"/admin/etourism/trip/{trip.pk}/delete/", {"post": "yes"})
    assert not Trip.objects.exists()


def test_a_trip_with_a_request_shows_its_held_seats_and_cannot_be_deleted(owner_client, trips):
    departure = Departure.objects.create(trip=trips[0], date=day(9))
    asked = request_trip(trips[0], Enquiry("A", "a@example.com", 37, departure.date))
    address = f"/admin/etourism/trip/{trips[0].pk}"
    assert ">37: see the manifest<" in owner_client.get(f"{address}/change/").text
    assert str(asked) in owner_client.post(f"{address}/delete/", {"post": "yes"}).text
    assert Trip.objects.count() == len(trips)

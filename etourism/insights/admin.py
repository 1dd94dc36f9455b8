from dataclasses import astuple
from datetime import timedelta

from django.contrib import admin
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from etourism.catalogue.snapshot import current_catalogue
from etourism.insights import trial
from etourism.insights.heat_map import SMALLEST_GROUP, heat_map
from etourism.insights.models import FailedSearch
from etourism.insights.reports import Funnel, funnel_by_position, funnel_by_trip
from etourism.site.visits import whole_number
from etourism.visitors.models import ServedList
from waypost.core.console import Menu, ReadOnlyAdmin, Section, page, render_page
from waypost.learning.trips.features import FEATURES

PERIODS = (7, 30, 90, 365)
ORDERS = ("clicks", "views", "requests", "click_percent")


@admin.register(FailedSearch)
class FailedSearchAdmin(ReadOnlyAdmin):
    list_display = ["text", "count", "last_at"]
    search_fields = ["text"]


@page(
    "trips/traffic/", permission="etourism.view_click", menu=Menu(Section.TRIPS, "monitoring", 30, "Traffic")
)
def trip_traffic(request: HttpRequest) -> HttpResponse:
    catalogue = current_catalogue()
    days = next((each for each in PERIODS if str(each) == request.GET.get("days")), 30)
    order = next((each for each in ORDERS if each == request.GET.get("order")), ORDERS[0])
    since = catalogue.today - timedelta(days=days - 1)
    trips = {trip.pk: trip for trip in catalogue.trips}
    chosen = trips.get(whole_number(request.GET.get("trip")) or 0)
    by_trip = [
        (trips[trip_id], funnel) for trip_id, funnel in funnel_by_trip(since).items() if trip_id in trips
    ]
    by_trip.sort(key=lambda row: -(getattr(row[1], order) or 0))
    by_position = sorted(funnel_by_position(since, chosen.pk if chosen else None).items())
    return render_page(
        request,
        "etourism/console/traffic.html",
        "Trip site traffic",
        days=days,
        periods=PERIODS,
        chosen=chosen,
        total=Funnel(*map(sum, zip(*(astuple(funnel) for _, funnel in by_trip), strict=True))),
        by_trip=Paginator(by_trip, 20).get_page(request.GET.get("page")),
        by_position=[
            (ServedList.Placement(placement).label, place, funnel)
            for (placement, place), funnel in by_position
        ],
        searches=FailedSearch.objects.all()[:8],
    )


@page(
    "trips/ranking/", permission="etourism.view_click", menu=Menu(Section.TRIPS, "experiment", 40, "Ranking")
)
def trip_ranking(request: HttpRequest) -> HttpResponse:
    feature = next((each for each in FEATURES if each == request.GET.get("feature")), "category")
    measured = trial.measure_trial()
    return render_page(
        request,
        "etourism/console/ranking.html",
        "Trip ranking",
        trial=measured,
        arms={"Learned ranking": measured.learned, "Control: most popular": measured.control},
        trial_days=trial.TRIAL_DAYS,
        fewest=(trial.FEWEST_VISITORS, trial.FEWEST_CLICKS),
        feature=feature,
        features=FEATURES,
        heat_map=heat_map(current_catalogue(), feature),
        smallest_group=SMALLEST_GROUP,
    )

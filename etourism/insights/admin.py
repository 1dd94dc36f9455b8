from datetime import datetime, timedelta
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html

from etourism.catalogue.models import Trip
from etourism.insights import summaries, trial
from etourism.insights.heat_map import SMALLEST_GROUP, heat_map
from etourism.insights.reports import ORDERS, Funnel, funnel_by_list, funnel_by_position
from etourism.insights.summaries import PERIODS, USUAL_PERIOD
from etourism.insights.tallies import failed_searches
from etourism.search.admin import trips_found
from etourism.search.filters import count_found, whole_number
from etourism.search.snapshot import current_catalogue
from etourism.visitors.models import FailedSearch, ServedList
from waypost.core.console import Entry, Menu, ReadOnlyAdmin, page, render_page
from waypost.core.models import Installation
from waypost.learning.trips.features import FEATURES


@admin.register(FailedSearch)
class FailedSearchAdmin(ReadOnlyAdmin):
    menu = Menu(Entry.TRIP_REPORTS, 30)
    introduction = "What travellers searched for and did not find."
    list_display = ["text", "times", "last_searched", "finds"]
    list_display_links = None
    fields = ["text"]
    search_fields = ["text"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[FailedSearch]:
        return failed_searches()

    @admin.display(ordering="times")
    def times(self, search: Any) -> int:
        return search.times

    @admin.display(ordering="latest")
    def last_searched(self, search: Any) -> datetime:
        return search.latest

    def get_list_display(self, request: HttpRequest) -> Any:
        may_add = request.user.has_perm("etourism.add_synonym")
        return [*self.list_display, "remedy"] if may_add else self.list_display

    @admin.display(description="Finds now")
    def finds(self, search: FailedSearch) -> str:
        return trips_found(search.text)

    @admin.display(description="Synonym")
    def remedy(self, search: FailedSearch) -> str:
        if count_found(search.text):
            return ""
        address = reverse("admin:etourism_synonym_add", query={"phrase": search.text})
        return format_html('<a class="button small quiet" href="{}">Add a synonym</a>', address)


@page("trips/traffic/", permission="etourism.view_click", menu=Menu(Entry.TRIP_REPORTS, 10, "Traffic"))
def trip_traffic(request: HttpRequest) -> HttpResponse:
    days = next((each for each in PERIODS if str(each) == request.GET.get("days")), USUAL_PERIOD)
    order = next((each for each in ORDERS if each == request.GET.get("order")), ORDERS[0])
    traffic, counted_at = summaries.traffic(days)
    rows = Paginator(traffic.ranked(order), 20).get_page(request.GET.get("page"))
    figures = {int(row[0]): Funnel.of_row(row) for row in rows}
    trips = Trip.objects.only("name", "category", "code").in_bulk(figures)
    chosen = Trip.objects.filter(pk=whole_number(request.GET.get("trip")) or 0).first()
    since = Installation.current().today() - timedelta(days=days - 1)
    by_position = funnel_by_position(since, chosen.pk) if chosen else traffic.by_position
    return render_page(
        request,
        "etourism/console/traffic.html",
        "Trip site traffic",
        days=days,
        periods=PERIODS,
        counted_at=counted_at,
        chosen=chosen,
        total=traffic.total,
        rows=rows,
        by_trip=[(trips[trip_id], funnel) for trip_id, funnel in figures.items() if trip_id in trips],
        by_list=[
            (ServedList.Placement(placement).label, funnel)
            for placement, funnel in sorted(funnel_by_list(by_position).items())
        ],
        by_position=[
            (ServedList.Placement(placement).label, place, funnel)
            for (placement, place), funnel in sorted(by_position.items())
        ],
        searches=[search for search in failed_searches()[:24] if not count_found(search.text)][:8],
    )


@page("trips/ranking/", permission="etourism.view_click", menu=Menu(Entry.TRIP_REPORTS, 20, "Ranking"))
def trip_ranking(request: HttpRequest) -> HttpResponse:
    feature = next((each for each in FEATURES if each == request.GET.get("feature")), "category")
    measured, counted_at = summaries.trial()
    return render_page(
        request,
        "etourism/console/ranking.html",
        "Trip ranking",
        trial=measured,
        counted_at=counted_at,
        arms={"Learned ranking": measured.learned, "Control: most popular": measured.control},
        trial_days=trial.TRIAL_DAYS,
        fewest=(trial.FEWEST_VISITORS, trial.FEWEST_CLICKS),
        feature=feature,
        features=FEATURES,
        heat_map=heat_map(current_catalogue(), feature, summaries.groups().figures),
        smallest_group=SMALLEST_GROUP,
    )

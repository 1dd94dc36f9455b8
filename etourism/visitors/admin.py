from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from etourism.catalogue.models import Trip
from etourism.visitors.models import Click, ServedList, Visitor
from waypost.core.console import Entry, Menu, ReadOnlyAdmin


@admin.register(Visitor)
class VisitorAdmin(ReadOnlyAdmin):
    menu = Menu(Entry.TRIP_REPORTS, 40)
    introduction = "Someone who browses the trip site, and what the ranking knows of them."
    list_display = ["__str__", "age", "gender", "consent", "is_control", "source", "created_at"]
    list_filter = ["consent", "is_control"]
    exclude = ["key", "revision", "recently_seen", "dismissed"]

    @admin.display(description="Wishes")
    def wishes_in_words(self, visitor: Visitor) -> str:
        return ", ".join(map(str, Trip.objects.filter(pk__in=visitor.wishes)))


@admin.register(ServedList)
class ServedListAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "visitor", "placement", "page", "served_at"]
    list_select_related = ["visitor"]
    list_filter = ["placement"]

    @admin.display(description="Trips")
    def trip_ids_in_words(self, served: ServedList) -> str:
        trips = Trip.objects.in_bulk(served.trip_ids)
        return ", ".join(str(trips.get(pk, "a deleted trip")) for pk in served.trip_ids)


@admin.register(Click)
class ClickAdmin(ReadOnlyAdmin):
    list_display = ["time", "kind", "visitor", "trip", "served_list", "position", "is_shared"]
    list_select_related = ["visitor", "trip", "served_list"]
    list_filter = ["kind"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Click]:
        return Click.log.all()

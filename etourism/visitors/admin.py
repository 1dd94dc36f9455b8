from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from etourism.visitors.models import Click, ServedList, Visitor
from waypost.core.console import Entry, Menu, ReadOnlyAdmin


@admin.register(Visitor)
class VisitorAdmin(ReadOnlyAdmin):
    menu = Menu(Entry.TRIP_REPORTS, 40)
    introduction = "Someone who browses the trip site, and what the ranking knows of them."
    list_display = ["__str__", "age", "gender", "consent", "is_control", "source", "created_at"]
    list_filter = ["consent", "is_control"]
    exclude = ["key", "revision"]


@admin.register(ServedList)
class ServedListAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "visitor", "placement", "page", "trip_ids", "served_at"]
    list_select_related = ["visitor"]
    list_filter = ["placement"]


@admin.register(Click)
class ClickAdmin(ReadOnlyAdmin):
    list_display = ["time", "kind", "visitor", "trip", "served_list", "position", "is_shared"]
    list_select_related = ["visitor", "trip", "served_list"]
    list_filter = ["kind"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Click]:
        return Click.log.all()

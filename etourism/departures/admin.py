from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from unfold.admin import TabularInline
from unfold.forms import PaginationInlineFormSet

from etourism.bookings.seats import (
    adopt_bookings,
    check_departure_change,
    check_departure_removal,
    seats_taken_of_each,
)
from etourism.catalogue.admin import CheckedForm, TripAdmin
from etourism.catalogue.models import Departure
from etourism.departures import pages  # noqa: F401 (it registers them)
from waypost.core.console import Entry, Menu, RecordAdmin
from waypost.errors import Refusal


class DepartureForm(CheckedForm):
    def clean(self) -> dict[str, Any]:
        fields = super().clean()
        stored = self.instance if self.instance.pk else None
        trip = stored.trip if stored else fields.get("trip")
        if trip and trip.pk and not self.errors and self.has_changed():
            twins = trip.departures.filter(date=fields["date"], start_time=fields.get("start_time"))
            if twins.exclude(pk=self.instance.pk).exists():
                raise forms.ValidationError("The trip leaves then already. Give this one another start time.")
            try:
                check_departure_change(
                    stored or Departure(trip=trip, date=fields["date"]),
                    fields["date"],
                    fields.get("start_time"),
                    fields["seats"],
                )
            except Refusal as refusal:
                raise forms.ValidationError(str(refusal)) from refusal
        return fields


def _obstacles_to_removing(departures: Iterable[Departure]) -> list[str]:
    obstacles = []
    for departure in departures:
        try:
            with transaction.atomic():
                check_departure_removal(departure)
        except Refusal as refusal:
            obstacles.append(str(refusal))
    return obstacles


def _taken(departure: Any) -> str:
    words = "Cancelled" if departure.cancelled_at else f"{departure.held}: see the manifest"
    return format_html('<a href="{}">{}</a>', reverse("admin:departure_page", args=[departure.pk]), words)


class DepartureFormSet(PaginationInlineFormSet):
    def clean(self) -> None:
        super().clean()
        removed = [form.instance.pk for form in self.initial_forms if form.cleaned_data.get("DELETE")]
        if obstacles := _obstacles_to_removing(Departure.objects.filter(pk__in=removed)):
            raise forms.ValidationError(obstacles)

    def save(self, commit: bool = True) -> list[Departure]:
        saved = super().save(commit)
        adopt_bookings([self.instance.pk])
        return saved


class DepartureInline(TabularInline):
    model = Departure
    formset = DepartureFormSet
    form = DepartureForm
    fields = ["date", "start_time", "seats", "price", "child_price", "taken"]
    readonly_fields = ["taken"]
    extra = 0
    hide_title = True
    per_page = 40  # a weekly pattern makes more than one form can send

    def get_queryset(self, request: HttpRequest) -> QuerySet[Departure]:
        return super().get_queryset(request).select_related("trip").annotate(held=seats_taken_of_each())

    @admin.display(description="Confirmed or held")
    def taken(self, departure: Departure) -> str:
        return _taken(departure) if departure.pk else ""


TripAdmin.inlines = [DepartureInline, *TripAdmin.inlines]


@admin.register(Departure)
class DepartureAdmin(RecordAdmin):
    menu = Menu(Entry.DEPARTURES, 20, "List")
    introduction = (
        "A departure is a date on which a trip leaves. Add one here, or many from a weekly pattern."
    )
    form = DepartureForm
    list_display = ["date", "start_time", "trip", "seats", "taken", "price"]
    list_select_related = ["trip"]
    search_fields = ["trip__name", "trip__code"]
    autocomplete_fields = ["trip"]
    list_filter = ["date"]
    ordering = ["date", "pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Departure]:
        return super().get_queryset(request).annotate(held=seats_taken_of_each())

    @admin.display(description="Confirmed or held")
    def taken(self, departure: Departure) -> str:
        return _taken(departure)

    def get_readonly_fields(self, request: HttpRequest, obj: Departure | None = None) -> list[str]:
        return ["trip"] if obj else []

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        listed, counts, lacking, _ = super().get_deleted_objects(objs, request)
        return listed, counts, lacking, _obstacles_to_removing(objs)

    def save_model(self, request: HttpRequest, obj: Departure, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        adopt_bookings([obj.trip_id])
        obj.trip.save(update_fields=["changed_at"])  # so that the month filter is counted again

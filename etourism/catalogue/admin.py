from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin
from django.db import transaction
from django.db.models import PROTECT, QuerySet
from django.db.models.deletion import get_candidate_relations_to_delete
from django.http import HttpRequest
from django.utils.html import format_html
from unfold.admin import TabularInline
from unfold.forms import PaginationInlineFormSet

from etourism.catalogue.models import Departure, SiteSettings, Trip, TripPhoto
from etourism.catalogue.pictures import picture_address
from etourism.catalogue.wording import duration_text, price_text
from etourism.enquiries.requesting import check_departure_change, check_departure_removal, seats_taken_of_each
from waypost.core.console import Entry, Menu, RecordAdmin
from waypost.core.settings_admin import SettingsAdmin
from waypost.errors import Refusal
from waypost.files.notation.durations import read_duration, write_duration

LARGEST_PHOTO = 15 * 2**20


class CheckedForm(forms.ModelForm[Any]):
    """Shared by a trip and its parts."""

    def clean(self) -> dict[str, Any]:
        for name in self.changed_data:
            value = self.cleaned_data.get(name)
            if name.startswith("price") and name != "price_per" and value and value < 0:
                self.add_error(name, "A price cannot be negative.")
            if name in ("photo", "image") and value and value.size > LARGEST_PHOTO:
                self.add_error(name, "A photo may be 15 MB at most.")
        return self.cleaned_data


class DurationField(forms.DurationField):
    """Takes and shows a duration as an import does."""

    def prepare_value(self, value: Any) -> Any:
        return write_duration(value) if isinstance(value, timedelta) else value

    def to_python(self, value: Any) -> timedelta | None:
        if value in self.empty_values or isinstance(value, timedelta):
            return value or None
        try:
            return read_duration(value.strip())
        except ValueError:
            raise forms.ValidationError("Write it with its unit, like “3 days” or “6 hours”.") from None


class TripForm(CheckedForm):
    class Meta:
        field_classes = {"duration": DurationField}

    def clean(self) -> dict[str, Any]:
        fields = super().clean()
        lowest, highest = fields.get("price_min"), fields.get("price_max")
        if lowest is not None and highest is not None and highest < lowest:
            self.add_error("price_max", "This is below the lowest price.")
        for name, limit in (("latitude", 90), ("longitude", 180)):
            if abs(fields.get(name) or 0) > limit:
                self.add_error(name, f"A {name} is between -{limit} and {limit}.")
        if (duration := fields.get("duration")) and duration.total_seconds() < 600:
            self.add_error("duration", "That is under ten minutes. Write “3 days”, or “6 hours”.")
        return fields


class DepartureForm(CheckedForm):
    def clean(self) -> dict[str, Any]:
        fields = super().clean()
        if self.instance.pk and not self.errors and self.has_changed():
            try:
                check_departure_change(self.instance, fields["date"], fields["seats"])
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


class DepartureFormSet(PaginationInlineFormSet):
    def clean(self) -> None:
        super().clean()
        removed = [form.instance.pk for form in self.initial_forms if form.cleaned_data.get("DELETE")]
        if obstacles := _obstacles_to_removing(Departure.objects.filter(pk__in=removed)):
            raise forms.ValidationError(obstacles)


class DepartureInline(TabularInline):
    model = Departure
    formset = DepartureFormSet
    form = DepartureForm
    fields = ["date", "seats", "price", "taken"]
    readonly_fields = ["taken"]
    extra = 0
    hide_title = True

    def get_queryset(self, request: HttpRequest) -> QuerySet[Departure]:
        return super().get_queryset(request).select_related("trip").annotate(held=seats_taken_of_each())

    @admin.display(description="Confirmed or held")
    def taken(self, departure: Departure) -> int:
        return getattr(departure, "held", None) or 0


class PhotoInline(TabularInline):
    model = TripPhoto
    form = CheckedForm
    verbose_name_plural = "More photos"
    extra = 0
    hide_title = True


@admin.register(Trip)
class TripAdmin(RecordAdmin):
    menu = Menu(Entry.TRIPS, 10)
    introduction = "Trips are what travellers find, save and ask for on your trip site."
    form = TripForm
    inlines = [DepartureInline, PhotoInline]
    list_display = ["title", "code", "category", "place", "length", "from_price", "standing"]
    list_filter = ["is_featured", "is_hidden", "category", "country"]
    search_fields = ["code", "name", "city", "country", "category"]
    ordering = ["name", "pk"]
    actions = ["feature", "stop_featuring", "hide", "show"]
    readonly_fields = ["picture"]
    fieldsets = [
        (None, {"fields": [("name", "code"), ("category", "duration"), ("is_featured", "is_hidden")]}),
        ("Price", {"fields": [("price_min", "price_max"), ("price_per", "group_size")]}),
        ("Place", {"fields": [("city", "country"), ("latitude", "longitude")]}),
        ("Page", {"fields": ["description", "itinerary", ("photo", "picture")]}),
    ]

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        help_texts = {
            "duration": "Like “3 days”, or “6 hours”.",
            "is_featured": "Goes first in the main list, and says so.",
            "photo": "Without one, a landscape is drawn from the name and category.",
        }
        return super().get_form(request, *args, help_texts=help_texts, **kwargs)

    @admin.display(description="Trip", ordering="name")
    def title(self, trip: Trip) -> str:
        thumbnail = (
            '<img src="{}" alt="" loading="lazy" style="width: 55px; height: 40px; border-radius: 6px">'
        )
        row = f'<span style="display: flex; align-items: center; gap: 0.75rem">{thumbnail}{{}}</span>'
        return format_html(row, picture_address(trip, "card"), trip)

    @admin.display(description="Shown now")
    def picture(self, trip: Trip) -> str:
        return (
            format_html('<img src="{}" alt="" width="220">', picture_address(trip, "card")) if trip.pk else ""
        )

    @admin.display(description="On the site")
    def standing(self, trip: Trip) -> str:
        return "Hidden" if trip.is_hidden else "Featured" if trip.is_featured else "Shown"

    @admin.display(ordering="duration")
    def length(self, trip: Trip) -> str:
        return duration_text(trip.duration)

    @admin.display(description="From", ordering="price_min")
    def from_price(self, trip: Trip) -> str:
        return (
            "On request" if trip.from_price is None else f"{price_text(trip.from_price)} a {trip.price_per}"
        )

    @admin.action(description="Feature", permissions=["change"])
    def feature(self, request: HttpRequest, trips: QuerySet[Trip]) -> None:
        self._set(request, trips, "is_featured", True)

    @admin.action(description="Stop featuring", permissions=["change"])
    def stop_featuring(self, request: HttpRequest, trips: QuerySet[Trip]) -> None:
        self._set(request, trips, "is_featured", False)

    @admin.action(description="Hide from the site", permissions=["change"])
    def hide(self, request: HttpRequest, trips: QuerySet[Trip]) -> None:
        self._set(request, trips, "is_hidden", True)

    @admin.action(description="Show on the site", permissions=["change"])
    def show(self, request: HttpRequest, trips: QuerySet[Trip]) -> None:
        self._set(request, trips, "is_hidden", False)

    def _set(self, request: HttpRequest, trips: QuerySet[Trip], field: str, value: bool) -> None:
        """One at a time, so that each change is in the trip's history."""
        changing = list(trips.exclude(**{field: value}))
        for trip in changing:
            setattr(trip, field, value)
            trip.save(update_fields=[field, "changed_at"])
        self.message_user(request, f"Trips changed: {len(changing)}.")

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """A trip takes its clicks and views with it. Those are counted, being too many to list."""
        counts, protected = {"trips": len(objs)}, list[str]()
        links: Iterable[Any] = get_candidate_relations_to_delete(self.opts)
        for link in links:
            records = link.related_model._base_manager.filter(**{f"{link.field.name}__in": objs})
            if link.on_delete is PROTECT:
                protected += map(str, records[:20])
            elif count := records.count():
                counts[str(records.model._meta.verbose_name_plural)] = count
        return [str(trip) for trip in objs], counts, set(), protected


@admin.register(Departure)
class DepartureAdmin(RecordAdmin):
    menu = Menu(Entry.TRIPS, 20)
    introduction = "A departure is a date on which a trip leaves. Add it on the page of its trip."
    form = DepartureForm
    list_display = ["date", "trip", "seats", "price"]
    list_select_related = ["trip"]
    search_fields = ["trip__name", "trip__code"]
    autocomplete_fields = ["trip"]
    list_filter = ["date"]
    ordering = ["date", "pk"]

    def get_readonly_fields(self, request: HttpRequest, obj: Departure | None = None) -> list[str]:
        return ["trip"] if obj else []

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        listed, counts, lacking, _ = super().get_deleted_objects(objs, request)
        return listed, counts, lacking, _obstacles_to_removing(objs)

    def save_model(self, request: HttpRequest, obj: Departure, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        obj.trip.save(update_fields=["changed_at"])  # so that the month filter is counted again


@admin.register(SiteSettings)
class SiteSettingsAdmin(SettingsAdmin):
    menu = Menu(Entry.TRIPS, 90, "Site settings")

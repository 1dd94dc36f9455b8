from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from unfold.admin import TabularInline
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from etourism.catalogue.languages import language_choices, possible_languages
from etourism.catalogue.models import Extra, SiteSettings, Trip, TripPhoto
from etourism.catalogue.pictures import picture_address
from etourism.catalogue.wording import duration_text, price_text
from waypost.core.console import Entry, Menu, RecordAdmin
from waypost.core.settings_admin import SettingsAdmin
from waypost.files.notation.durations import read_duration, write_duration

LARGEST_PHOTO = 15 * 2**20


class CheckedForm(forms.ModelForm[Any]):
    """Shared by a trip and its parts."""

    def clean(self) -> dict[str, Any]:
        for name in self.changed_data:
            value = self.cleaned_data.get(name)
            if "price" in name and name != "price_per" and value and value < 0:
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
        if not self.errors and not (fields.get("timezone") and "timezone" in self.changed_data):
            place = fields.get("latitude"), fields.get("longitude")
            fields["timezone"] = (self.instance if fields.get("timezone") else Trip()).zone_if_moved(*place)
        return fields


class PhotoInline(TabularInline):
    model = TripPhoto
    form = CheckedForm
    verbose_name_plural = "More photos"
    extra = 0
    hide_title = True


class ExtraForm(CheckedForm):
    def clean_name(self) -> str:
        if {";", "|"} & set(name := self.cleaned_data["name"]):
            raise forms.ValidationError("Leave out “;” and “|”, which separate extras in a file.")
        return name


class ExtraInline(TabularInline):
    model = Extra
    form = ExtraForm
    extra = 0
    hide_title = True


@admin.register(Trip)
class TripAdmin(RecordAdmin):
    menu = Menu(Entry.TRIPS, 10)
    introduction = "Trips are what travellers find, save and book on your trip site."
    form = TripForm
    inlines: Any = [ExtraInline, PhotoInline]  # departures adds its own
    list_display = ["title", "code", "category", "place", "length", "from_price", "standing"]
    list_filter = ["is_instant", "is_featured", "is_hidden", "category", "country"]
    search_fields = ["code", "name", "city", "country", "category"]
    ordering = ["name", "pk"]
    actions = ["book_at_once", "book_on_request", "feature", "stop_featuring", "hide", "show"]
    readonly_fields = ["picture"]
    fieldsets = [
        (None, {"fields": [("name", "code"), ("category", "duration"), ("is_featured", "is_hidden")]}),
        (
            "Price",
            {
                "fields": [
                    ("price_min", "price_max"),
                    ("price_per", "group_size"),
                    ("child_price", "child_age"),
                ]
            },
        ),
        (
            "Booking and terms",
            {
                "fields": [
                    ("is_instant", "has_pickup"),
                    "meeting_point",
                    ("deposit_percent", "balance_days"),
                    ("free_cancellation_days", "cancellation_percent", "no_refund_days"),
                ],
                "description": "A booking keeps the terms that stood when it was made.",
            },
        ),
        ("Place", {"fields": [("city", "country"), ("latitude", "longitude"), "timezone"]}),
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

    @admin.action(description="Let travellers book at once", permissions=["change"])
    def book_at_once(self, request: HttpRequest, trips: QuerySet[Trip]) -> None:
        self._set(request, trips, "is_instant", True)

    @admin.action(description="Take requests only", permissions=["change"])
    def book_on_request(self, request: HttpRequest, trips: QuerySet[Trip]) -> None:
        self._set(request, trips, "is_instant", False)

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
        """Whoever may delete a trip may delete its clicks, views and empty departures with it."""
        return super().get_deleted_objects(objs, request)._replace(forbidden=set())


class SiteSettingsForm(forms.ModelForm[SiteSettings]):
    languages = forms.MultipleChoiceField(
        label="Other languages",
        required=False,
        choices=lambda: language_choices(possible_languages()),
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        help_text="Each has its own addresses, such as /de/. Waypost's own Spanish, French and German are "
        "model-translated. Your trips' text is under Translations.",
    )


@admin.register(SiteSettings)
class SiteSettingsAdmin(SettingsAdmin):
    form = SiteSettingsForm
    menu = Menu(Entry.TRIPS, 90, "Site settings")

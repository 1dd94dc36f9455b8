from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone

from billboards.audience.conditions import announce
from billboards.audience.findings import latest_findings
from billboards.audience.models import AudienceCount, Condition, has_counts
from billboards.inventory.models import Change, Face
from waypost.core.console import Entry, Menu, RecordAdmin, page, render_page
from waypost.core.forms import DayField
from waypost.core.models import Installation
from waypost.errors import Refusal
from waypost.learning.audience.weather import WEATHER_WORDS


def _moment(label: str) -> forms.DateTimeField:
    return forms.DateTimeField(
        label=label, widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    )


class ConditionsForm(forms.Form):
    start = _moment("From")
    end = _moment("Until")
    area = forms.ChoiceField(required=False)
    weather = forms.ChoiceField(
        choices=[("", "No change"), *((kind, kind.capitalize()) for kind in sorted(WEATHER_WORDS))],
        required=False,
    )
    temperature = forms.FloatField(
        required=False, min_value=-100, max_value=150, help_text="In degrees Celsius."
    )
    event = forms.CharField(
        required=False,
        max_length=100,
        help_text="Use the same name each time, so that its effect is learned.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        areas = Face.objects.area_choices()
        self.fields["area"] = forms.ChoiceField(choices=[("", "Everywhere"), *areas], required=False)


class WeekForm(forms.Form):
    day = DayField(label="Week from")


class SearchForm(forms.Form):
    q = forms.CharField(label="Code, name or area", required=False, max_length=200)


@admin.register(AudienceCount)
class AudienceCountAdmin(RecordAdmin):
    menu = Menu(Entry.AUDIENCE, 30, "Counts")
    introduction = "People counted at a face, hour by hour. Forecasts are learned from them."
    list_display = ["time", "face", "count", "creative", "weather", "temperature", "event"]
    list_select_related = ["face", "creative"]
    search_fields = ["face__code", "face__name"]
    raw_id_fields = ["face", "creative"]
    ordering = ["-pk"]

    def save_model(self, request: HttpRequest, obj: AudienceCount, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        Face.objects.filter(pk__in=[obj.face_id, form.initial.get("face")]).touch(Change.COUNTS)

    def delete_model(self, request: HttpRequest, obj: AudienceCount) -> None:
        self.delete_queryset(request, AudienceCount.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[AudienceCount]) -> None:
        Face.objects.filter(pk__in=queryset.values("face")).touch(Change.COUNTS)
        super().delete_queryset(request, queryset)


@admin.register(Condition)
class ConditionAdmin(RecordAdmin):
    menu = Menu(Entry.AUDIENCE, 40, "Weather and events")
    introduction = "Coming weather and events, which audience forecasts and triggers go by."
    list_display = ["time", "where", "weather", "temperature", "event", "known_at"]
    list_filter = ["area", "weather"]
    search_fields = ["event", "area"]
    date_hierarchy = "time"
    ordering = ["-time"]

    @admin.display(description="area", ordering="area")
    def where(self, condition: Condition) -> str:
        return condition.area or "Everywhere"

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("admin:enter_conditions")


@page("audience/conditions/", permission="billboards.change_condition")
def enter_conditions(request: HttpRequest) -> HttpResponse:
    tomorrow = timezone.localtime().replace(hour=0, minute=0) + timedelta(days=1)
    initial = {"start": tomorrow, "end": tomorrow + timedelta(days=1)}
    form = ConditionsForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        try:
            hours = announce(**form.cleaned_data)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(
                request, f"Saved {hours} hour{'s' * (hours > 1)}. Forecasts and schedules follow."
            )
            return redirect("admin:billboards_condition_changelist")
    return render_page(request, "billboards/audience/conditions.html", "Enter weather or an event", form=form)


# The forecast's pages load pandas on first use, so that the server starts without it.
PERMISSION = "billboards.view_audiencecount"


@page("audience/forecasts/", permission=PERMISSION, menu=Menu(Entry.AUDIENCE, 10, "Forecasts"))
def forecasts(request: HttpRequest) -> HttpResponse:
    from billboards.audience.impressions import grp_of_slot
    from billboards.audience.outlook import sources, weeks_ahead

    found = Face.objects.filter(Q(kind=Face.Kind.DIGITAL) | has_counts())
    form = SearchForm(request.GET)
    if form.is_valid() and (words := form.cleaned_data["q"]):
        found = found.matching(words)
    shown = Paginator(found, 50).get_page(request.GET.get("page"))
    faces = list(shown)
    weeks, source = weeks_ahead(faces, Installation.current().today()), sources(faces)
    rows = [
        {"face": face, "source": source[face.pk]}
        | ({**week, "grp": grp_of_slot(face, week["people"])} if (week := weeks.get(face.pk)) else {})
        for face in faces
    ]
    return render_page(
        request, "billboards/audience/faces.html", "Forecasts", rows=rows, page=shown, form=form
    )


@page("audience/forecasts/<int:face_id>/", permission=PERMISSION)
def screen_forecast(request: HttpRequest, face_id: int) -> HttpResponse:
    from billboards.audience.face_page import face_context

    face = get_object_or_404(Face, pk=face_id)
    form = WeekForm(request.GET if "day" in request.GET else {"day": face.today()})
    first = form.cleaned_data["day"] if form.is_valid() else face.today()
    context = {"face": face, "form": form, "first": first} | face_context(face, first)
    return render_page(request, "billboards/audience/face.html", f"Audience of {face}", **context)


@page("audience/contexts/", permission=PERMISSION, menu=Menu(Entry.AUDIENCE, 20, "What matters"))
def context_analysis(request: HttpRequest) -> HttpResponse:
    return render_page(
        request, "billboards/audience/contexts.html", "What moves your audience", **latest_findings()
    )

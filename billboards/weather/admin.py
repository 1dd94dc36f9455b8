from datetime import date, datetime, timedelta
from itertools import groupby
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone

from billboards.audience.conditions import conditions_in_force
from billboards.audience.models import FeedHour
from billboards.weather.feed import configure
from billboards.weather.models import WeatherArea, WeatherFeed
from billboards.weather.places import forecast_faces, wanted_areas
from waypost.core.console import Entry, Menu, page, render_page
from waypost.core.models import Installation

PERMISSION, AREAS_A_PAGE, PART_HOURS = "billboards.view_weatherfeed", 50, 6


class FeedForm(forms.ModelForm[WeatherFeed]):
    class Meta:
        model = WeatherFeed
        fields = ["is_on", "contact"]


@page("settings/weather/", permission=PERMISSION, menu=Menu(Entry.SETTINGS, 27, "Weather feed"))
def weather_feed(request: HttpRequest) -> HttpResponse:
    feed, now = WeatherFeed.current(), timezone.now()
    initial = {"contact": feed.contact or Installation.current().contact_email}
    data = request.POST if request.method == "POST" else None
    form = FeedForm(data, instance=WeatherFeed.current(), initial=initial)
    if form.is_valid():
        configure(form.instance)
        is_on = form.instance.is_on
        messages.success(
            request, "Saved. Forecasts follow in a few minutes." if is_on else "The feed is off."
        )
        return redirect("admin:weather_feed")
    areas = Paginator(wanted_areas(), AREAS_A_PAGE).get_page(request.GET.get("page"))
    keys = [area.key for area in areas]
    stored = WeatherArea.objects.in_bulk(keys, field_name="key")
    this_hour = FeedHour.objects.filter(area__in=list(stored), time__range=(now - timedelta(hours=1), now))
    present = {hour.area: hour for hour in this_hour}
    return render_page(
        request,
        "billboards/weather/feed.html",
        "Weather feed",
        feed=feed,
        form=form,
        can_run=bool(settings.WEATHER_ADDRESS),
        is_paused=bool(feed.paused_until and feed.paused_until > now),
        page=areas,
        rows=[(stored.get(area.key, area), present.get(area.key)) for area in areas],
    )


@page("settings/weather/<int:pk>/", permission=PERMISSION)
def area_weather(request: HttpRequest, pk: int) -> HttpResponse:
    area, now = get_object_or_404(WeatherArea, pk=pk), timezone.now()
    face = forecast_faces().filter(area=area.name).first()
    zone = face.zone if face else Installation.current().zone
    context = {"area": area, "zone": zone, "days": _days(area, now, zone)}
    return render_page(request, "billboards/weather/area.html", f"Weather: {area}", **context)


def _days(area: WeatherArea, now: datetime, zone: ZoneInfo) -> list[tuple[date, list[dict[str, Any] | None]]]:
    """What triggers and the audience forecast go by, in quarters of each local day."""
    span = now - timedelta(hours=1), area.reaches or now
    hours = sorted(conditions_in_force({area.key}, span)[area.key].values(), key=lambda each: each.time)
    days: dict[date, list[dict[str, Any] | None]] = {}
    for (day, part), group in groupby(
        hours, lambda each: ((local := each.time.astimezone(zone)).date(), local.hour // PART_HOURS)
    ):
        own = list(group)
        degrees = [round(each.temperature) for each in own if each.temperature is not None]
        days.setdefault(day, [None] * (24 // PART_HOURS))[part] = {
            "weather": ", then ".join(name for name, _ in groupby(each.weather for each in own) if name),
            "degrees": sorted({min(degrees), max(degrees)}) if degrees else [],
            "is_entered": any(each.pk for each in own),
        }
    return list(days.items())

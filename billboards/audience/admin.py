from datetime import timedelta
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from billboards.audience.conditions import announce
from billboards.audience.forms import ConditionsForm
from billboards.audience.models import AudienceCount, Condition
from billboards.inventory.models import Face
from waypost.core.console import Menu, RecordAdmin, Section, page, render_page
from waypost.errors import Refusal


@admin.register(AudienceCount)
class AudienceCountAdmin(RecordAdmin):
    menu = Menu(Section.AUDIENCE, "groups", 30, "Counts")
    list_display = ["time", "face", "count", "creative", "weather", "temperature", "event"]
    list_select_related = ["face", "creative"]
    search_fields = ["face__code", "face__name"]
    raw_id_fields = ["face", "creative"]
    ordering = ["-pk"]

    def save_model(self, request: HttpRequest, obj: AudienceCount, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        Face.objects.filter(pk__in=[obj.face_id, form.initial.get("face")]).touch()

    def delete_model(self, request: HttpRequest, obj: AudienceCount) -> None:
        self.delete_queryset(request, AudienceCount.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[AudienceCount]) -> None:
        Face.objects.filter(pk__in=queryset.values("face")).touch()
        super().delete_queryset(request, queryset)


@admin.register(Condition)
class ConditionAdmin(RecordAdmin):
    menu = Menu(Section.AUDIENCE, "partly_cloudy_day", 40, "Weather and events")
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

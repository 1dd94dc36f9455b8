from functools import partial
from typing import Any

from django.contrib import admin
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Count, QuerySet
from django.http import HttpRequest

from billboards.traces.models import Fleet, Place, Preference, TraceFile, exported_name
from waypost.core.console import Entry, Menu, RecordAdmin
from waypost.jobs.queue import enqueue


class ImportedAdmin(RecordAdmin):
    """For records that come from imports: they can be deleted, but not typed in."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(TraceFile)
class TraceFileAdmin(ImportedAdmin):
    menu = Menu(Entry.ROADSIDE, 50, "Traces")
    introduction = "Past journeys of tracked vehicles, from which roadside switching learns."
    list_display = fields = ("name", "first_time", "last_time", "vehicles", "fixes", "created_at")

    def delete_model(self, request: HttpRequest, obj: TraceFile) -> None:
        self.delete_queryset(request, TraceFile.objects.filter(pk=obj.pk))

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[TraceFile]) -> None:
        for name in queryset.values_list("file", flat=True):
            transaction.on_commit(partial(default_storage.delete, name))
        queryset.delete()
        enqueue("summarise_traces")


@admin.register(Place)
class PlaceAdmin(RecordAdmin):
    menu = Menu(Entry.ROADSIDE, 60)
    introduction = "Shops, gyms and other places to stop. Stopping there shows a vehicle's interests."
    list_display = ("category", "latitude", "longitude")
    search_fields = ("category",)


@admin.register(Preference)
class PreferenceAdmin(ImportedAdmin):
    list_display = fields = ("vehicle_hash", "attribute", "is_inferred")
    list_filter = ("is_inferred",)
    search_fields = ("attribute",)

    @admin.display(description="vehicle", ordering="vehicle")
    def vehicle_hash(self, preference: Preference) -> str:
        return exported_name(preference.vehicle)


@admin.register(Fleet)
class FleetAdmin(RecordAdmin):
    menu = Menu(Entry.ROADSIDE, 70)
    introduction = "A fleet appears here when it first posts live positions to the API."
    list_display = ("name", "posted_at", "live_vehicles", "keep_minutes")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Fleet]:
        return super().get_queryset(request).annotate(trail_count=Count("trails"))

    @admin.display(description="vehicles with positions")
    def live_vehicles(self, fleet: Any) -> int:
        return fleet.trail_count

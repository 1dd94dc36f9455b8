from collections.abc import Iterable, Sequence
from typing import Any

from rest_framework import serializers

from billboards.inventory.models import Face, FaceQuerySet
from billboards.inventory.tables import ComputedTable
from billboards.occupancy.models import Flight
from billboards.occupancy.windows import DAY
from billboards.planning.export import schedule_rows
from waypost.api.base import Input, served_at


class ScheduledSerializer(Input):
    face = serializers.CharField()
    time = serializers.DateTimeField()
    creative = serializers.CharField()
    plays = serializers.IntegerField()
    grp = serializers.FloatField(allow_null=True)


@served_at("schedules")
class Schedules(ComputedTable):
    """Planned plays, by screen, hour and creative."""

    area = "playout"
    serializer_class = ScheduledSerializer
    face_days_a_page = 1000

    def faces(self, first: Any, last: Any) -> FaceQuerySet:
        # A window that opened the evening before may still be open.
        sold = Flight.objects.on_air(first - DAY, last).values("reservation__face")
        return Face.objects.screens().filter(pk__in=sold)

    def rows(self, first: Any, last: Any, faces: Any) -> Iterable[Sequence[Any]]:
        return schedule_rows(first, last, faces)

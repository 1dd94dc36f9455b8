from collections.abc import Iterable, Sequence
from typing import Any

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from billboards.delivery.exporting import delivery_rows
from billboards.delivery.models import Play
from billboards.delivery.plays import record_plays
from billboards.delivery.reports import PlayReport, UnreadableReport
from billboards.inventory.models import Face
from billboards.scheduling.export import schedule_rows
from waypost.project.api.base import CodeField, Input, Log
from waypost.project.api.rows import MOST_ROWS, ComputedTable


class ScheduledSerializer(Input):
    face = serializers.CharField()
    time = serializers.DateTimeField()
    creative = serializers.CharField()
    plays = serializers.IntegerField()
    grp = serializers.FloatField(allow_null=True)


class Schedules(ComputedTable):
    """Planned plays, by screen, hour and creative."""

    area = "playout"
    serializer_class = ScheduledSerializer

    def rows(self, first: Any, last: Any, faces: Any) -> Iterable[Sequence[Any]]:
        return schedule_rows(first, last, faces)


class DeliveredSerializer(Input):
    face = serializers.CharField()
    date = serializers.DateField()
    creative = serializers.CharField()
    plays = serializers.IntegerField()
    seconds = serializers.FloatField()
    impressions = serializers.FloatField(allow_null=True)


class Delivery(ComputedTable):
    """Reported plays, by face, local day and creative."""

    area = "playout"
    serializer_class = DeliveredSerializer

    def rows(self, first: Any, last: Any, faces: Any) -> Iterable[Sequence[Any]]:
        return delivery_rows(first, last, faces)


class PlaySerializer(serializers.ModelSerializer[Play]):
    face = CodeField()
    creative = CodeField()

    class Meta:
        model = Play
        fields = ["face", "creative", "start", "seconds", "flight", "source"]


class ReportedPlaySerializer(Input):
    creative = serializers.CharField(max_length=100)
    start = serializers.DateTimeField()
    seconds = serializers.FloatField()


class PlayLogSerializer(Input):
    face = CodeField(Face.objects.all())
    plays = serializers.ListField(
        child=serializers.DictField(),
        max_length=MOST_ROWS,
        help_text="Each has `creative` (a code), `start` (the face's time, without an offset) and `seconds`.",
    )


class ReceiptSerializer(Input):
    stored = serializers.IntegerField()
    repeated = serializers.IntegerField()
    set_aside = serializers.DictField(child=serializers.CharField(), help_text="Reasons, by place from 0.")


class Plays(Log):
    area = "playout"
    queryset = Play.objects.select_related("face", "creative")
    serializer_class = PlaySerializer
    filterset_fields = {"face__code": ["iexact"], "start": ["gte", "lt"]}

    @extend_schema(request=PlayLogSerializer, responses={200: ReceiptSerializer})
    def create(self, request: Request) -> Response:
        """A play counts once, however often it is sent. Bad ones are set aside and block nothing."""
        log = self.body(PlayLogSerializer)
        with timezone.override(log["face"].zone):
            reports = [_report(play) for play in log["plays"]]
        return Response(ReceiptSerializer(record_plays(log["face"], reports, "api")).data)


def _report(play: dict[str, Any]) -> PlayReport | UnreadableReport:
    read = ReportedPlaySerializer(data=play)
    if read.is_valid():
        return PlayReport(**read.validated_data)
    return UnreadableReport(
        ascii(play), " ".join(f"{name}: {errors[0]}" for name, errors in read.errors.items())
    )

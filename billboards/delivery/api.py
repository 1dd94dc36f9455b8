from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Exists, OuterRef
from django.utils import timezone
from rest_framework import serializers
from rest_framework.response import Response

from billboards.delivery.exporting import delivery_rows
from billboards.delivery.models import DailyDelivery, Play
from billboards.delivery.plays import record_plays
from billboards.delivery.reports import PlayReport, UnreadableReport
from billboards.inventory.models import Face, FaceQuerySet
from billboards.inventory.tables import ComputedTable
from waypost.api.base import CodeField, Input, ListField, Log, served_at, takes
from waypost.files.bulk_writes import MOST_ROWS


class DeliveredSerializer(Input):
    face = serializers.CharField()
    date = serializers.DateField()
    creative = serializers.CharField()
    plays = serializers.IntegerField()
    seconds = serializers.FloatField()
    impressions = serializers.FloatField(allow_null=True)


@served_at("delivery")
class Delivery(ComputedTable):
    """Reported plays, by face, local day and creative."""

    area = "playout"
    serializer_class = DeliveredSerializer
    face_days_a_page = 50_000

    def faces(self, first: Any, last: Any) -> FaceQuerySet:
        played = DailyDelivery.objects.filter(face=OuterRef("pk"), day__range=(first, last))
        return Face.objects.filter(Exists(played))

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
    plays = ListField(
        child=serializers.DictField(),
        max_length=MOST_ROWS,
        help_text="Each has `creative` (a code), `start` (the face's time, without an offset) and `seconds`.",
    )


class ReceiptSerializer(Input):
    stored = serializers.IntegerField()
    repeated = serializers.IntegerField()
    set_aside = serializers.DictField(child=serializers.CharField(), help_text="Reasons, by place from 0.")


@served_at("plays")
class Plays(Log):
    area = "playout"
    queryset = Play.objects.select_related("face", "creative")
    serializer_class = PlaySerializer
    filterset_fields = {"face__code": ["iexact"], "start": ["gte", "lt"]}

    @takes(PlayLogSerializer, is_costly=True, responses={200: ReceiptSerializer})
    def create(self, face: Face, plays: Sequence[dict[str, Any]]) -> Response:
        """A play counts once, however often it is sent. Bad ones are set aside and block nothing."""
        with timezone.override(face.zone):
            reports = [_report(play) for play in plays]
        return Response(ReceiptSerializer(record_plays(face, reports, "api")).data)


def _report(play: dict[str, Any]) -> PlayReport | UnreadableReport:
    read = ReportedPlaySerializer(data=play)
    if read.is_valid():
        return PlayReport(**read.validated_data)
    return UnreadableReport(
        ascii(play), " ".join(f"{name}: {errors[0]}" for name, errors in read.errors.items())
    )

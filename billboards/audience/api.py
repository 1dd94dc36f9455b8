from collections.abc import Iterable, Sequence
from typing import Any

from rest_framework import serializers

from billboards.audience.export import forecast_rows
from billboards.audience.models import AudienceCount, has_counts
from billboards.inventory.models import Face, FaceQuerySet
from billboards.inventory.tables import ComputedTable
from waypost.api.base import CodeField, Input, Log, Resource, served_at
from waypost.files.bulk_writes import bulk_write


class CountSerializer(serializers.ModelSerializer[AudienceCount]):
    face = CodeField()
    creative = CodeField(allow_null=True)

    class Meta:
        model = AudienceCount
        exclude = ["id"]


@served_at("audience-counts")
class AudienceCounts(Log):
    area = "audience"
    queryset = AudienceCount.objects.select_related("face", "creative")
    serializer_class = CountSerializer
    filterset_fields = {"face__code": ["iexact"], "time": ["gte", "lt"]}
    create = bulk_write("audience")


@served_at("conditions")
class Conditions(Resource):
    area = "audience"
    create = bulk_write("conditions")


class ForecastSerializer(Input):
    face = serializers.CharField()
    time = serializers.DateTimeField()
    audience = serializers.FloatField()
    grp = serializers.FloatField(allow_null=True)


@served_at("forecasts")
class Forecasts(ComputedTable):
    """People and GRP, for each open hour of each face with counts."""

    area = "audience"
    serializer_class = ForecastSerializer
    face_days_a_page = 5000

    def faces(self, first: Any, last: Any) -> FaceQuerySet:
        return Face.objects.filter(has_counts())

    def rows(self, first: Any, last: Any, faces: Any) -> Iterable[Sequence[Any]]:
        return forecast_rows(first, last, faces)

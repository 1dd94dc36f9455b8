from collections.abc import Iterable, Sequence
from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from billboards.audience.models import AudienceCount, has_counts
from billboards.forecasts.export import forecast_rows
from billboards.inventory.models import Face, FaceQuerySet
from billboards.traces.positions import record_positions
from waypost.project.api.base import CodeField, Input, Log, Resource, takes
from waypost.project.api.rows import bulk_write, rows_of, rows_schema
from waypost.project.api.tables import ComputedTable

POSITION = {
    "type": "object",
    "properties": {
        "vehicle": {"type": "string", "description": "Stored only as a keyed hash."},
        "time": {"description": "ISO 8601 with an offset, or Unix seconds."},
        "latitude": {"type": "number"},
        "longitude": {"type": "number"},
    },
    "required": ["vehicle", "time", "latitude", "longitude"],
}


class CountSerializer(serializers.ModelSerializer[AudienceCount]):
    face = CodeField()
    creative = CodeField(allow_null=True)

    class Meta:
        model = AudienceCount
        exclude = ["id"]


class AudienceCounts(Log):
    area = "audience"
    queryset = AudienceCount.objects.select_related("face", "creative")
    serializer_class = CountSerializer
    filterset_fields = {"face__code": ["iexact"], "time": ["gte", "lt"]}
    create = bulk_write("audience")


class Conditions(Resource):
    area = "audience"
    create = bulk_write("conditions")


class ForecastSerializer(Input):
    face = serializers.CharField()
    time = serializers.DateTimeField()
    audience = serializers.FloatField()
    grp = serializers.FloatField(allow_null=True)


class Forecasts(ComputedTable):
    """People and GRP, for each open hour of each face with counts."""

    area = "audience"
    serializer_class = ForecastSerializer
    face_days_a_page = 5000

    def faces(self, first: Any, last: Any) -> FaceQuerySet:
        return Face.objects.filter(has_counts())

    def rows(self, first: Any, last: Any, faces: Any) -> Iterable[Sequence[Any]]:
        return forecast_rows(first, last, faces)


class KeptSerializer(Input):
    kept = serializers.IntegerField(help_text="How many were recent enough to use.")


class Positions(Resource):
    area = "positions"

    @takes(request=rows_schema(POSITION), responses={200: KeptSerializer})
    def create(self) -> Response:
        """A batch of fixes from the fleet that the key is named for. Posting it again changes nothing."""
        key: Any = self.request.auth
        return Response({"kept": record_positions(key.name, rows_of(self.request))})

from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from billboards.traces.positions import record_positions
from waypost.api.base import Input, Resource, served_at, takes
from waypost.files.bulk_writes import rows_of, rows_schema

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


class KeptSerializer(Input):
    kept = serializers.IntegerField(help_text="How many were recent enough to use.")


@served_at("positions")
class Positions(Resource):
    area = "positions"

    @takes(request=rows_schema(POSITION), responses={200: KeptSerializer})
    def create(self) -> Response:
        """A batch of fixes from the fleet that the key is named for. Posting it again changes nothing."""
        key: Any = self.request.auth
        return Response({"kept": record_positions(key.name, rows_of(self.request))})

from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from billboards.inventory.models import Face
from billboards.inventory.tables import FILTERS
from billboards.occupancy.availability import free_slots
from waypost.api.base import DaysSerializer, Input, Resource, served_at, takes


class AvailabilitySerializer(Input):
    face = serializers.CharField()
    slots = serializers.IntegerField()
    free_slots = serializers.ListField(child=serializers.IntegerField(), help_text="For each day in turn.")


@served_at("availability")
class Availability(Resource):
    area = "inventory"
    queryset = Face.objects.all()
    serializer_class = AvailabilitySerializer
    filterset_fields = FILTERS

    @takes(query=DaysSerializer, is_costly=True)
    def list(self, **days: Any) -> Response:
        faces: Any = self.paginate_queryset(self.filter_queryset(self.get_queryset()))
        free = free_slots(faces, **days).clip(min=0).tolist()
        return self.get_paginated_response(
            [
                {"face": face.code, "slots": face.slots, "free_slots": row}
                for face, row in zip(faces, free, strict=True)
            ]
        )

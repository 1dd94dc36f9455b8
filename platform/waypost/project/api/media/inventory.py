from typing import Any

from django.db import transaction
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from billboards.inventory.changes import check_change
from billboards.inventory.models import Face
from billboards.occupancy.availability import free_slots
from waypost.project.api.base import DaysSerializer, Input, Records, Resource, takes
from waypost.project.api.rows import bulk_write

FILTERS = {"code": ["iexact"], "kind": ["exact"], "area": ["iexact"], "is_for_sale": ["exact"]}


class FaceSerializer(serializers.ModelSerializer[Face]):
    class Meta:
        model = Face
        exclude = ["photo"]
        read_only_fields = ["code", "notes"]


class Faces(Records):
    area = "inventory"
    queryset = Face.objects.all()
    serializer_class = FaceSerializer
    filterset_fields = FILTERS | {"changed_at": ["gte"]}
    create = bulk_write("faces")

    @transaction.atomic
    def partial_update(self, request: Request, pk: str) -> Response:
        """A change that would break what is sold on the face is refused."""
        face = self.get_object()
        change = FaceSerializer(face, request.data, partial=True)
        change.is_valid(raise_exception=True)
        check_change(face, change.validated_data)
        return self.answer(change.save())


class AvailabilitySerializer(Input):
    face = serializers.CharField()
    slots = serializers.IntegerField()
    free_slots = serializers.ListField(child=serializers.IntegerField(), help_text="For each day in turn.")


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

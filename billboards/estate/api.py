from django.db import transaction
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from billboards.estate.changes import check_change
from billboards.estate.sites import group_into_sites
from billboards.inventory.models import MARKS, Face
from billboards.inventory.tables import FILTERS
from waypost.api.base import Records, served_at
from waypost.files.bulk_writes import bulk_write


class FaceSerializer(serializers.ModelSerializer[Face]):
    class Meta:
        model = Face
        exclude = ["photo", *MARKS]
        read_only_fields = ["code", "notes"]


@served_at("faces")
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
        point = face.latitude, face.longitude
        change.save()
        if (face.latitude, face.longitude) != point and "site" not in change.validated_data:
            group_into_sites([face.pk])
        return self.answer(face)

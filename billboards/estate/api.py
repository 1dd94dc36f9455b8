from typing import Any

from django.db import transaction
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from billboards.estate.changes import check_change
from billboards.estate.sites import group_into_sites
from billboards.inventory.models import MARKS, Face, FacePhoto
from billboards.inventory.tables import FILTERS
from waypost.api.base import CodeField, Input, Records, post_action, served_at, takes
from waypost.core.serving import media_response
from waypost.files import limits
from waypost.files.bulk_writes import bulk_write
from waypost.files.photos import store_photo, suffix_of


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


class FacePhotoSerializer(serializers.ModelSerializer[FacePhoto]):
    face = CodeField()

    class Meta:
        model = FacePhoto
        fields = ["id", "face", "caption", "order"]


class FacePhotoUploadSerializer(Input):
    face = CodeField(Face.objects.all())
    file = serializers.FileField()
    caption = serializers.CharField(max_length=200, required=False)
    order = serializers.IntegerField(min_value=0, max_value=1000, required=False)

    def validate_file(self, file: Any) -> bytes:
        suffix_of(content := file.read(limits.PICTURE_BYTES + 1))
        return content


@served_at("face-photos")
class FacePhotos(mixins.DestroyModelMixin, Records):
    """Faces' further photos."""

    area = "inventory"
    queryset = FacePhoto.objects.select_related("face").order_by("pk")
    serializer_class = FacePhotoSerializer
    filterset_fields = {"face__code": ["iexact"]}

    @post_action(parser_classes=[MultiPartParser])
    @takes(FacePhotoUploadSerializer, responses={200: FacePhotoSerializer, 201: FacePhotoSerializer})
    def upload(self, face: Face, file: bytes, **fields: Any) -> Response:
        """The same picture again changes only its caption and order."""
        name = store_photo(FacePhoto(), file)
        photo, is_new = face.photos.update_or_create(photo=name, defaults=fields)
        return self.answer(photo, 201 if is_new else 200)

    @extend_schema(responses={(200, "image/*"): OpenApiTypes.BINARY})
    @action(["get"], detail=True)
    def file(self, request: Request, pk: str) -> Any:
        return media_response(request, self.get_object().photo)

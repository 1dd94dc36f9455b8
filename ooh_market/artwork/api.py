from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from billboards.creatives import library
from billboards.creatives.models import Creative
from ooh_market.artwork import submissions
from ooh_market.artwork.models import PrintFile
from ooh_market.artwork.print_files import send_print_file
from ooh_market.contracts.models import Contract
from waypost.api.base import Input, Records, post_action, served_at, step, takes
from waypost.core.papers import download
from waypost.core.serving import media_response
from waypost.errors import Refusal
from waypost.files.bulk_writes import bulk_write


class CreativeSerializer(serializers.ModelSerializer[Creative]):
    class Meta:
        model = Creative
        exclude = ["file"]


class ArtworkUploadSerializer(Input):
    contract = serializers.PrimaryKeyRelatedField(
        queryset=Contract.objects.all(), pk_field=serializers.IntegerField()
    )
    file = serializers.FileField()
    name = serializers.CharField(max_length=200, default="")


class CommentSerializer(Input):
    comment = serializers.CharField(max_length=1000, default="")


@served_at("creatives")
class Creatives(Records):
    area = "artwork"
    queryset = Creative.objects.order_by("pk")
    serializer_class = CreativeSerializer
    filterset_fields = {"code": ["iexact"], "status": ["exact"], "owner": ["exact"], "is_house": ["exact"]}
    create = bulk_write("creatives")

    @post_action(parser_classes=[MultiPartParser])
    @takes(ArtworkUploadSerializer, responses={201: CreativeSerializer})
    def upload(self, **upload: Any) -> Response:
        """Check a still or video against a contract's faces, and store it to await approval."""
        return self.answer(submissions.submit_artwork(**upload).creative, 201)

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    @action(["get"], detail=True)
    def file(self, request: Request, pk: str) -> Any:
        return media_response(request, self.get_object().file)

    @step(CommentSerializer)
    def approve(self, creative: Creative, comment: str) -> None:
        submissions.approve(_artwork(creative), comment)

    @step(CommentSerializer)
    def reject(self, creative: Creative, comment: str) -> None:
        submissions.reject(_artwork(creative), comment)

    @step()
    def withdraw(self, creative: Creative) -> None:
        """It stops playing. What it has played stays in reports and invoices."""
        library.set_status(creative, Creative.Status.WITHDRAWN)


class PrintFileSerializer(serializers.ModelSerializer[PrintFile]):
    class Meta:
        model = PrintFile
        exclude = ["file"]


class PrintUploadSerializer(Input):
    contract = serializers.PrimaryKeyRelatedField(
        queryset=Contract.objects.all(), pk_field=serializers.IntegerField()
    )
    file = serializers.FileField(help_text="A PDF.")
    note = serializers.CharField(max_length=300, default="")


@served_at("print-files")
class PrintFiles(Records):
    area = "artwork"
    queryset = PrintFile.objects.order_by("pk")
    serializer_class = PrintFileSerializer
    filterset_fields = {"contract": ["exact"]}

    @post_action(parser_classes=[MultiPartParser])
    @takes(PrintUploadSerializer, responses={201: PrintFileSerializer})
    def upload(self, **upload: Any) -> Response:
        """Send the PDF that a contract's posters are printed from."""
        return self.answer(send_print_file(**upload, by=self.user), 201)

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    @action(["get"], detail=True)
    def file(self, request: Request, pk: str) -> Any:
        sent = self.get_object()
        return download(request, sent.file, sent.name)


def _artwork(creative: Any) -> Any:
    if not hasattr(creative, "artwork"):
        raise Refusal(f"{creative} was not uploaded for a contract, so there is nothing to review.")
    return creative.artwork

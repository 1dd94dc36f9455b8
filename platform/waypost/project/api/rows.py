"""Bulk writes and computed tables, which are the importers and exports that files use."""

from collections.abc import Iterable, Sequence
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from billboards.inventory.models import Face
from waypost.files.importing import import_rows
from waypost.files.kinds import get_kind
from waypost.files.options import Options
from waypost.project.api.base import CodeField, DaysSerializer, Input, Resource
from waypost.project.api.idempotency import idempotent
from waypost.project.api.paging import Paging

MOST_ROWS = 10_000


class WriteOptionsSerializer(Input):
    skip_bad_rows = serializers.BooleanField(default=False, help_text="Store the rest, instead of nothing.")
    dry_run = serializers.BooleanField(default=False)


class WriteReportSerializer(Input):
    new = serializers.IntegerField()
    changed = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    bad = serializers.IntegerField()
    saved = serializers.BooleanField()
    notes = serializers.ListField(child=serializers.CharField())
    problems = serializers.ListField(child=serializers.DictField())


def rows_of(request: Request) -> list[dict[str, Any]]:
    """A body of one object, or a list of them."""
    rows = [request.data] if isinstance(request.data, dict) else request.data
    return serializers.ListField(child=serializers.DictField(), max_length=MOST_ROWS).run_validation(rows)


def rows_schema(row: dict[str, Any]) -> dict[str, Any]:
    return {"application/json": {"oneOf": [row, {"type": "array", "items": row, "maxItems": MOST_ROWS}]}}


def bulk_write(kind: str) -> Any:
    """A `create` that adds or updates rows exactly as importing a file of that kind does."""
    fields = get_kind(kind).fields
    row = {
        "type": "object",
        "properties": {
            field.name: {"description": f"Like {field.example}" if field.example else ""} for field in fields
        },
        "required": [field.name for field in fields if field.required],
    }

    @extend_schema(
        description=f"Add or update up to {MOST_ROWS:,} rows, all or nothing, as a `{kind}` file would.",
        request=rows_schema(row),
        parameters=[WriteOptionsSerializer],
        responses={200: WriteReportSerializer},
    )
    @idempotent
    def create(self: Resource, request: Request) -> Response:
        options = Options(**self.query(WriteOptionsSerializer))
        return Response(import_rows(kind, rows_of(request), options).to_json())

    return create


class TableQuerySerializer(DaysSerializer):
    face = CodeField(Face.objects.all(), required=False)
    limit = serializers.IntegerField(min_value=1, max_value=MOST_ROWS, default=Paging.default_limit)
    offset = serializers.IntegerField(min_value=0, max_value=10**9, default=0)
    from_face = serializers.CharField(max_length=100, default="", help_text="Set by `next`.")


class ComputedTable(Resource):
    """Rows for some faces and days, worked out when asked for. A subclass's serializer describes a row."""

    pagination_class = None
    filter_backends: Any = []

    def rows(self, first: Any, last: Any, faces: Any) -> Iterable[Sequence[Any]]:
        """Each starts with its face's code, and they come in that order."""
        raise NotImplementedError

    def __init_subclass__(cls) -> None:
        row: Any = cls.serializer_class
        page = {"next": serializers.URLField(allow_null=True), "results": row(many=True)}
        answer = extend_schema_serializer(many=False)(type(f"{cls.__name__}Page", (Input,), page))
        extend_schema(parameters=[TableQuerySerializer], responses=answer)(cls)

    def list(self, request: Request) -> Response:
        query = self.query(TableQuerySerializer)
        faces = Face.objects.filter(pk=query["face"].pk) if "face" in query else Face.objects.all()
        rows = self.rows(query["first"], query["last"], faces.filter(code__gte=query["from_face"]))
        numbered = (each for _, its in groupby(rows, itemgetter(0)) for each in enumerate(its))
        page = list(islice(numbered, query["offset"], query["offset"] + query["limit"] + 1))
        following = None
        if len(page) > query["limit"]:
            # From that row's face on, so that no earlier face is worked out again.
            place, (code, *_) = page.pop()
            address = replace_query_param(request.build_absolute_uri(), "from_face", code)
            following = replace_query_param(address, "offset", place)
        columns = list(self.get_serializer().fields)  # type: ignore[attr-defined]
        return Response(
            {"next": following, "results": [dict(zip(columns, row, strict=True)) for _, row in page]}
        )

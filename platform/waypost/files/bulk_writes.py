"""Bulk writes, which are the importers that files use."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from waypost.api.base import Input, ListField, Resource, described, valid
from waypost.api.idempotency import Act, once
from waypost.files.importing import Import
from waypost.files.options import Options
from waypost.files.registry import get_kind

MOST_ROWS = 10_000


class WriteOptionsSerializer(Input):
    skip_bad_rows = serializers.BooleanField(default=False, help_text="Store the rest, instead of nothing.")
    dry_run = serializers.BooleanField(default=False)
    zone = serializers.CharField(max_length=64, default="", help_text="Of times that have no offset.")
    overwrite = serializers.BooleanField(default=False)
    answers = serializers.RegexField(
        r"^\w+:\w+(,\w+:\w+)*$", default="", help_text="To open questions, as NAME:CHOICE,NAME:CHOICE."
    )

    def validate_answers(self, text: str) -> dict[str, str]:
        return dict(pair.split(":") for pair in text.split(",") if pair)


class WriteReportSerializer(Input):
    new = serializers.IntegerField()
    changed = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    bad = serializers.IntegerField()
    saved = serializers.BooleanField()
    notes = serializers.ListField(child=serializers.CharField())
    problems = serializers.ListField(child=serializers.DictField())
    questions = serializers.ListField(child=serializers.DictField())
    totals = serializers.ListField(child=serializers.DictField())


def rows_of(request: Request) -> list[dict[str, Any]]:
    """A body of one object, or a list of them."""
    rows = [request.data] if isinstance(request.data, dict) else request.data
    return ListField(child=serializers.DictField(), max_length=MOST_ROWS).run_validation(rows)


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

    @described(
        is_costly=True,
        description=f"Add or update up to {MOST_ROWS:,} rows, all or nothing, as a `{kind}` file would.",
        request=rows_schema(row),
        query=WriteOptionsSerializer,
        responses={200: WriteReportSerializer},
    )
    def create(self: Resource, request: Request) -> Response:
        options = Options(**valid(WriteOptionsSerializer(data=request.query_params.dict())))
        with Import(kind, options, self.user) as run:

            def prepare() -> Act:
                run.read_rows(rows_of(request))
                return lambda: Response(run.store().to_json())

            return once(request, prepare)

    return create

from typing import Any

from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

from waypost.api.access import require_scope
from waypost.api.base import Input, Records, served_at, takes
from waypost.files import uploads
from waypost.files.models import Upload
from waypost.files.options import Options
from waypost.files.registry import importable


class ImportSerializer(serializers.ModelSerializer[Upload]):
    class Meta:
        model = Upload
        fields = ["id", "kind", "name", "state", "job", "outcome", "created_at", "imported_at"]


class NewImportSerializer(Input):
    kind = serializers.ChoiceField(sorted(importable()))
    file = serializers.FileField()
    map = serializers.DictField(
        child=serializers.CharField(allow_blank=True), default=dict, help_text="Send as map.FIELD=COLUMN."
    )
    set = serializers.DictField(
        child=serializers.CharField(), default=dict, help_text="Send as set.FIELD=VALUE."
    )
    value = serializers.DictField(
        child=serializers.CharField(allow_blank=True),
        source="meanings",
        default=dict,
        help_text="Send as value.FIELD:WORD=VALUE.",
    )
    answer = serializers.DictField(
        child=serializers.CharField(), source="answers", default=dict, help_text="Send as answer.NAME=CHOICE."
    )
    zone = serializers.CharField(max_length=64, default="", help_text="Of times that have no offset.")
    overwrite = serializers.BooleanField(default=False)
    no_header = serializers.BooleanField(default=False)
    sheet = serializers.CharField(max_length=200, default="")
    create_missing = serializers.BooleanField(default=False)
    skip_bad_rows = serializers.BooleanField(default=False)
    dry_run = serializers.BooleanField(default=False)


@served_at("imports")
class Imports(Records):
    """A key sees and sends only the kinds that its other scopes may write."""

    area = "imports"
    queryset = Upload.objects.select_related("job")
    serializer_class = ImportSerializer
    parser_classes = [MultiPartParser]
    filterset_fields = ["kind"]

    def get_queryset(self) -> Any:
        scopes = getattr(self.request.auth, "scopes", ())
        kinds = [name for name, kind in importable().items() if f"{kind.api_area}:write" in scopes]
        return super().get_queryset().filter(kind__in=kinds)

    @takes(NewImportSerializer, responses={202: ImportSerializer})
    def create(self, **given: Any) -> Response:
        """Import a file as a job. Ask for it again until its `state` is no longer Working."""
        kind, file = importable()[given.pop("kind")], given.pop("file")
        for touched in [kind, *(kind.creatable() if given["create_missing"] else [])]:
            require_scope(self.request.auth, f"{touched.api_area}:write")
        options = Options(given.pop("map"), given.pop("set"), has_header=not given.pop("no_header"), **given)
        return self.answer(uploads.receive(kind.name, file, by=self.user, options=options), 202)

"""Tables that are worked out when asked for, by the code that exports them."""

import builtins
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from billboards.inventory.models import Face, FaceQuerySet
from waypost.api.base import CodeField, DaysSerializer, Input, Resource, takes
from waypost.api.paging import Paging
from waypost.files.bulk_writes import MOST_ROWS

FILTERS = {"code": ["iexact"], "kind": ["exact"], "area": ["iexact"], "is_for_sale": ["exact"]}


class TableQuerySerializer(DaysSerializer):
    face = CodeField(Face.objects.all(), required=False)
    limit = serializers.IntegerField(min_value=1, max_value=MOST_ROWS, default=Paging.default_limit)
    offset = serializers.IntegerField(min_value=0, max_value=10**9, default=0)
    from_face = serializers.CharField(max_length=100, default="", help_text="Set by `next`.")


class ComputedTable(Resource):
    """Rows for some faces and days. A subclass's serializer describes a row."""

    pagination_class = None
    filter_backends: Any = []
    face_days_a_page: int
    """The most work that one request may cause. Past it the page ends short, and `next` goes on."""

    def faces(self, first: date, last: date) -> FaceQuerySet:
        """Those that may have rows."""
        raise NotImplementedError

    def rows(self, first: date, last: date, faces: FaceQuerySet) -> Iterable[Sequence[Any]]:
        """Each starts with its face's code, and they come in that order."""
        raise NotImplementedError

    def __init_subclass__(cls) -> None:
        row: Any = cls.serializer_class
        page = {"next": serializers.URLField(allow_null=True), "results": row(many=True)}
        answer = extend_schema_serializer(many=False)(type(f"{cls.__name__}Page", (Input,), page))
        extend_schema(responses=answer)(cls)

    @takes(query=TableQuerySerializer, is_costly=True)
    def list(
        self, first: date, last: date, limit: int, offset: int, from_face: str, face: Face | None = None
    ) -> Response:
        faces = self.faces(first, last).filter(code__gte=from_face).order_by("code")
        faces = faces.filter(pk=face.pk) if face else faces
        most = max(self.face_days_a_page // ((last - first).days + 1), 1)
        beyond = faces.values_list("code", flat=True)[most : most + 1].first()
        columns = [*self.get_serializer().fields]  # type: ignore[attr-defined]
        results: builtins.list[dict[str, Any]] = []
        rows = self.rows(first, last, faces.filter(code__lt=beyond) if beyond else faces)
        for code, its_rows in groupby(rows, itemgetter(0)):
            for place, row in enumerate(its_rows):
                if len(results) == limit:
                    return self._page(results, code, place)
                if offset:
                    offset -= 1
                else:
                    results.append(dict(zip(columns, row, strict=True)))
        return self._page(results, beyond, offset)

    def _page(self, results: Sequence[Any], next_face: str | None, offset: int) -> Response:
        """`next` names a face, so that no earlier one is worked out again."""
        address = replace_query_param(self.request.build_absolute_uri(), "from_face", next_face or "")
        following = next_face and replace_query_param(address, "offset", offset)
        return Response({"next": following, "results": results})

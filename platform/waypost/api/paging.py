from typing import Any

from rest_framework import serializers
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.response import Response
from rest_framework.utils.urls import remove_query_param, replace_query_param


class Paging(LimitOffsetPagination):
    default_limit = 100
    max_limit = 1000


class PlaceSerializer(serializers.Serializer[Any]):
    after = serializers.IntegerField(min_value=0, max_value=2**62, default=0)
    offset = serializers.IntegerField(min_value=0, max_value=10**9, default=0)


class LogPaging(Paging):
    """Counts nothing, and `next` goes on after the last row's id, so no page is slower than the first."""

    def paginate_queryset(self, queryset: Any, request: Any, view: Any = None) -> list[Any]:
        place, limit = PlaceSerializer(data=request.query_params.dict()), self.get_limit(request) or 1
        place.is_valid(raise_exception=True)
        later = queryset.filter(pk__gt=place.validated_data["after"]).order_by("pk")
        rows = list(later[place.validated_data["offset"] :][: limit + 1])
        address = remove_query_param(request.build_absolute_uri(), "offset")
        self._next = replace_query_param(address, "after", rows[limit - 1].pk) if rows[limit:] else None
        return rows[:limit]

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"next": self._next, "results": data})

    def get_paginated_response_schema(self, schema: Any) -> dict[str, Any]:
        following = {"type": "string", "format": "uri", "nullable": True}
        return {
            "type": "object",
            "required": ["next", "results"],
            "properties": {"next": following, "results": schema},
        }

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        after = {
            "name": "after",
            "in": "query",
            "description": "Set by `next`.",
            "schema": {"type": "integer"},
        }
        return [*super().get_schema_operation_parameters(view), after]

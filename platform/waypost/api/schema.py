from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiResponse
from rest_framework.serializers import TimeField

from waypost.api.errors import ErrorSerializer
from waypost.api.idempotency import PARAMETER

LOCAL_TIME = r"^([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\.[0-9]{1,6})?)?$"


class Schema(AutoSchema):
    """Adds the one error format and the scope to every operation, and the idempotency key to every POST."""

    def get_override_parameters(self) -> list[Any]:
        return [PARAMETER] if self.method == "POST" else []

    def _map_serializer_field(self, field: Any, *args: Any, **kwargs: Any) -> Any:
        schema = super()._map_serializer_field(field, *args, **kwargs)
        if isinstance(
            field, TimeField
        ):  # the format "time" needs an offset, and these are on the local clock
            schema.pop("format", None)
            schema["pattern"] = LOCAL_TIME
        return schema

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation: Any = super().get_operation(*args, **kwargs)
        if operation is None:  # left out of the schema
            return None
        error = OpenApiResponse(
            ErrorSerializer, "400 invalid, 401, 403, 404, 409 conflict, 422 refused, 429 too many"
        )
        operation["responses"]["4XX"] = self._get_response_for_code(error, "4XX", ["application/json"])
        view: Any = self.view
        if self.method == "GET" and view.is_public:
            operation["security"] = [{"key": []}, {}]
        else:
            scope = f"Needs the scope `{view.area}:{'read' if self.method == 'GET' else 'write'}`."
            operation["description"] = f"{operation.get('description', '')}\n\n{scope}".strip()
        return operation

from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiResponse

from waypost.api.errors import ErrorSerializer
from waypost.api.idempotency import PARAMETER


class Schema(AutoSchema):
    """Adds the one error format and the scope to every operation, and the idempotency key to every POST."""

    def get_override_parameters(self) -> list[Any]:
        return [PARAMETER] if self.method == "POST" else []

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

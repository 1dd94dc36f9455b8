"""The one error format: {"code": ..., "message": ..., "details": ...}."""

from typing import Any

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.core.exceptions import ValidationError as ModelValidationError
from django.db import IntegrityError
from django.db.models import ProtectedError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.views import exception_handler

from waypost.errors import Conflict, Refusal


class ErrorSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()
    details = serializers.JSONField(help_text="What is wrong, by field or by row.", required=False)


def handle_exception(cause: Exception, context: dict[str, Any]) -> Response | None:
    error = _as_api_exception(cause)
    response = exception_handler(error, context)
    if response is None:
        return None
    if isinstance(cause, Refusal) and cause.details:
        response.data = {"code": cause.code, "message": str(cause), "details": cause.details}
    elif isinstance(error, exceptions.ValidationError):
        response.data = {"code": "invalid", "message": "The request is not valid.", "details": response.data}
    else:
        detail = response.data["detail"]
        response.data = {"code": detail.code, "message": str(detail)}
    return response


def _as_api_exception(error: Exception) -> Exception:
    if isinstance(error, ModelValidationError):
        return exceptions.ValidationError(serializers.as_serializer_error(error))
    if isinstance(error, Conflict):
        return _with_status(409, error.code, str(error))
    if isinstance(error, Refusal):
        return _with_status(422, error.code, str(error))
    if isinstance(error, ProtectedError):
        return _with_status(409, "conflict", "Other records depend on this one.")
    if isinstance(error, IntegrityError):
        return _with_status(
            409, "conflict", "Another request stored the same record meanwhile. Send it again."
        )
    if isinstance(error, RequestDataTooBig | TooManyFieldsSent | TooManyFilesSent):
        return _with_status(413, "too_large", "The request is too large. Send it in parts, or as an import.")
    if isinstance(error, RecursionError):
        return exceptions.ParseError("The JSON is nested too deeply.")
    return error


def _with_status(status: int, code: str, message: str) -> exceptions.APIException:
    error = exceptions.APIException(message, code)
    error.status_code = status
    return error


@csrf_exempt
def not_found(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"code": "not_found", "message": "See /api/docs/ for the addresses."}, status=404)

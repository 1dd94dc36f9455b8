"""A request that books or bills can be sent again safely, if it carries an Idempotency-Key."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.db import transaction
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.response import Response

from waypost.core.tokens import hash_of
from waypost.errors import Refusal
from waypost.project.api.models import RememberedAnswer

HEADER = "Idempotency-Key"
LONGEST_KEY = 200
PARAMETER = OpenApiParameter(
    HEADER,
    {"type": "string", "maxLength": LONGEST_KEY},
    OpenApiParameter.HEADER,
    description="For 30 days, the same request with the same key gets its first answer and does nothing.",
)


def idempotent(handler: Callable[..., Response]) -> Any:
    @extend_schema(parameters=[PARAMETER])
    @wraps(handler)
    @transaction.atomic
    def once(view: Any, request: Any, *args: Any, **kwargs: Any) -> Response:
        key = request.headers.get(HEADER)
        if not key:
            return handler(view, request, *args, **kwargs)
        if len(key) > LONGEST_KEY:
            raise Refusal(f"An {HEADER} can be at most {LONGEST_KEY} characters.")
        digest = hash_of(json.dumps([request.get_full_path(), request.data], sort_keys=True, default=str))
        # A racing twin waits on this row's unique key until the first has committed or failed.
        answer, is_new = RememberedAnswer.objects.get_or_create(
            api_key=request.auth, idempotency_key=key, defaults={"request_digest": digest}
        )
        if answer.request_digest != digest:
            raise Refusal(f"This {HEADER} was already used for a different request.")
        if is_new:
            response = handler(view, request, *args, **kwargs)
            answer.status, answer.body = response.status_code, response.data
            answer.save()
        return Response(answer.body, answer.status)

    return once

"""Any POST can be sent again safely, if it carries an Idempotency-Key."""

import json
from collections.abc import Callable
from hashlib import sha256
from typing import Any

from django.core.files import File
from django.db import transaction
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.response import Response

from waypost.api.models import RememberedAnswer
from waypost.core.tokens import hash_of
from waypost.errors import Refusal

HEADER = "Idempotency-Key"
LONGEST_KEY = 200
PARAMETER = OpenApiParameter(
    HEADER,
    {"type": "string", "maxLength": LONGEST_KEY},
    OpenApiParameter.HEADER,
    description="For 30 days, the same request with the same key gets its first answer and does nothing.",
)

Act = Callable[[], Response]


def once(request: Request, prepare: Callable[[], Act]) -> Response:
    """`prepare` reads and checks the request, with no lock held, and gives the step that acts on it."""
    key = request.headers.get(HEADER)
    if not key:
        return prepare()()
    if len(key) > LONGEST_KEY:
        raise Refusal(f"An {HEADER} can be at most {LONGEST_KEY} characters.")
    asked = [request.get_full_path(), request.data]
    digest = hash_of(json.dumps(asked, sort_keys=True, default=_as_text))
    named: dict[str, Any] = {"api_key": request.auth, "idempotency_key": key}
    # Looked up first: what the first request stored could make the second fail its checks.
    answer = RememberedAnswer.objects.filter(**named).first()
    if answer is None:
        act = prepare()
        with transaction.atomic():
            # A racing twin waits on this row's unique key until the first has committed or failed.
            answer, is_new = RememberedAnswer.objects.get_or_create({"request_digest": digest}, **named)
            if is_new:
                response = act()
                answer.status, answer.body = response.status_code, response.data
                answer.save()
    if answer.request_digest != digest:
        raise Refusal(f"This {HEADER} was already used for a different request.")
    return Response(answer.body, answer.status)


def _as_text(value: Any) -> str:
    if not isinstance(value, File):
        return str(value)
    digest = sha256()
    for chunk in value.chunks():
        digest.update(chunk)
    value.seek(0)
    return f"{value.name}:{digest.hexdigest()}"

"""Adding creatives, and changing whether they may play."""

from decimal import Decimal
from typing import Any
from uuid import uuid4

from django.core.files import File
from django.db import transaction

from billboards.creatives.media import Media, inspect
from billboards.creatives.models import Creative
from waypost.errors import Conflict


def create_creative(file: File, **fields: Any) -> Creative:
    """Check a file and store it, with any of `Creative`'s fields. By default it awaits approval."""
    return store_creative(Creative(**fields), file, inspect(file))


@transaction.atomic
def store_creative(creative: Creative, file: File, media: Media) -> Creative:
    """Give a new creative its inspected file, and save it."""
    key = uuid4().hex
    creative.code = creative.code or f"C-{key[:10].upper()}"
    if Creative.objects.filter(code__iexact=creative.code).exclude(pk=creative.pk).exists():
        raise Conflict(f"Another creative has the code {creative.code}.")
    creative.content_type, creative.seconds = media.content_type, media.seconds
    creative.width, creative.height = media.width, media.height
    creative.file.save(f"{key}.{media.extension}", file)
    return creative


@transaction.atomic
def set_status(creative: Creative, status: str, comment: str = "") -> None:
    creative.status, creative.review_comment = status, comment
    creative.save(update_fields=["status", "review_comment"])


@transaction.atomic
def set_targeting(creative: Creative, attributes: list[str], profit: Decimal | None) -> None:
    """Neither changes what is shown, so the approval stands."""
    creative.attributes, creative.profit = attributes, profit
    creative.save(update_fields=["attributes", "profit"])

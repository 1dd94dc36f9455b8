"""Codes that a spreadsheet or a typist has respelled: `42` for `0042`, or `LED 1` for `LED-01`."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from django.db import models

from waypost.errors import Refusal
from waypost.files.cells import fold

if TYPE_CHECKING:
    from waypost.files.batches import Batch

PAIRS_SHOWN = 5


def stored_twins(
    batch: "Batch", model: type[models.Model], unknown: Collection[str], named: Collection[str]
) -> dict[str, str]:
    """For unknown codes, the stored ones that the user says they mean. Until the user says, this asks.

    A stored code that the file has `named` too is nobody's twin: the file itself tells the two apart.
    """
    if not unknown or batch.importing.options.answers.get("twins") == "different":
        return {}
    by_outline, in_file = {_outline(code): code for code in unknown}, set(map(fold, named))
    pairs = [
        (by_outline[outline], stored)
        for stored in model._default_manager.values_list("code", flat=True)
        if (outline := _outline(stored)) in by_outline and fold(stored) not in in_file
    ]
    if not pairs:
        return {}
    shown = ", ".join(f"“{code}” and “{stored}”" for code, stored in pairs[:PAIRS_SHOWN])
    more = f", and {len(pairs) - PAIRS_SHOWN:,} more" * (len(pairs) > PAIRS_SHOWN)
    cause = f"Codes in the file look like those of stored {model._meta.verbose_name_plural}: {shown}{more}."
    answer = batch.answer("twins", cause, {"same": "use the stored ones", "different": "they are others"})
    if answer == "same" and len(dict(pairs)) < len(pairs):
        raise Refusal(f"{cause} Some look like more than one, so write them as they are stored.")
    return {} if answer == "different" else dict(pairs)


def _outline(code: str) -> tuple[str, ...]:
    parts = re.findall(r"\d+|[^\d\s_./-]+", re.sub(r"^(\d+)\.0$", r"\1", fold(code)))
    return tuple(part.lstrip("0") for part in parts)

"""What the switching screens are showing, for the console."""

from typing import Any

import numpy as np
from django.utils import timezone

from billboards.creatives.models import Creative
from billboards.switching.display import REASONS, dots
from billboards.switching.live_model import served_model
from billboards.switching.models import Slice
from billboards.switching.offers import SLICE
from billboards.switching.screens import switching_screens
from billboards.traces.positions import live_traffic


def on_air() -> dict[str, Any]:
    now, model = timezone.now(), served_model()
    current = Slice.objects.filter(start__lte=now, start__gt=now - SLICE).defer("memory").first()
    choices = current.choices if current else {"faces": [], "creatives": [], "reasons": [], "expected": []}
    creatives = Creative.objects.in_bulk(set(choices["creatives"]))
    columns = (choices[name] for name in ("faces", "creatives", "reasons", "expected"))
    decided = {
        face: {
            "product": creative or None,
            "ad": str(creatives.get(creative, "Ordinary schedule")),
            "why": REASONS[reason],
            "expected": expected,
        }
        for face, creative, reason, expected in zip(*columns, strict=True)
    }
    ordinary = {"product": None, "ad": "Ordinary schedule", "why": "", "expected": None}
    moment = np.array([int(now.timestamp())])
    return {
        "status": _status(current, has_model=model is not None),
        "next_in": SLICE.seconds - int(now.timestamp()) % SLICE.seconds,
        "vehicles": dots(model.grid, live_traffic(model.grid, now).traffic.sightings(moment).point)
        if model
        else [],
        "screens": {pk: decided.get(pk, ordinary) for pk in switching_screens().values_list("pk", flat=True)},
    }


def _status(current: Slice | None, *, has_model: bool) -> str:
    if current:
        source = (
            "live positions" if current.has_feed else "usual traffic at this hour, as no fleet is posting"
        )
        return f"The slice from {timezone.localtime(current.start):%H:%M} was decided from {source}."
    cause = "Nothing was decided before this slice began" if has_model else "No switching model is live yet"
    return f"{cause}, so the ordinary schedule plays."

"""What the switching screens are showing, for the console."""

from datetime import datetime
from typing import Any

import numpy as np
from django.utils import timezone

from billboards.playout.decisions import INSTANT, Spot, spots_on_air
from billboards.playout.models import Switch
from billboards.switching.display import REASONS, dots
from billboards.switching.live_model import served_model
from billboards.switching.models import Slice
from billboards.switching.offers import SLICE
from billboards.switching.screens import switching_screens
from billboards.traces.positions import live_traffic


def on_air() -> dict[str, Any]:
    now, model, faces = timezone.now(), served_model(), list(switching_screens().only("pk"))
    current = Slice.objects.filter(start__lte=now, start__gt=now - SLICE).defer("memory").first()
    choices = current.choices if current else {"faces": [], "reasons": [], "expected": []}
    reasons, expected = (
        dict(zip(choices["faces"], choices[name], strict=True)) for name in ("reasons", "expected")
    )
    chosen = dict(
        Switch.objects.filter(face__in=faces, start__lte=now, end__gt=now).values_list("face", "flight")
    )
    start = current.start if current else now
    screens = {
        pk: _shown(spots, now, chosen.get(pk), REASONS[reasons[pk]] if pk in reasons else "")
        | {"expected": expected.get(pk)}
        for pk, spots in spots_on_air(faces, start, start + SLICE if current else now + INSTANT).items()
    }
    moment = np.array([int(now.timestamp())])
    return {
        "status": _status(current, has_model=model is not None),
        "next_in": SLICE.seconds - int(now.timestamp()) % SLICE.seconds,
        "vehicles": dots(model.grid, live_traffic(model.grid, now).traffic.sightings(moment).point)
        if model
        else [],
        "screens": screens,
    }


def _shown(spots: list[Spot], now: datetime, flight_id: int | None, why: str) -> dict[str, Any]:
    """From a screen's spots in this slice, as its players get them, and what switching chose for it."""
    present = next((spot for spot in spots if spot.start <= now < spot.end), None)
    if present is None:
        return {"product": None, "ad": "Closed", "why": ""}
    if present.message:
        return {"product": None, "ad": f"Urgent message: {present.message.text}", "why": ""}
    if flight_id is None:
        return {"product": None, "ad": "Ordinary schedule", "why": why}
    if not (playing := {spot.creative for spot in spots if spot.flight_id == flight_id and spot.creative}):
        return {
            "product": None,
            "ad": "Ordinary schedule",
            "why": "The ad that was chosen may no longer play",
        }
    in_order = sorted(playing, key=lambda each: each.id)
    return {"product": in_order[0].id, "ad": ", ".join(each.name for each in in_order), "why": why}


def _status(current: Slice | None, *, has_model: bool) -> str:
    if current:
        source = (
            "live positions" if current.has_feed else "usual traffic at this hour, as no fleet is posting"
        )
        return f"The slice from {timezone.localtime(current.start):%H:%M} was decided from {source}."
    cause = (
        "Nothing was decided before this slice began" if has_model else "No switching model has been trained"
    )
    return f"{cause}, so the ordinary schedule plays."

"""How players name and fetch what they show."""

import re
from typing import NamedTuple

from billboards.playout.decisions import Showing
from waypost.core.serving import EXTENSIONS

BLANK = "blank"
_KEY = re.compile(
    r"creative-(\d{1,18})(?:-flight-(\d{1,18})|-won-(\d{1,18}))?|message-(\d{1,18})|blank", re.ASCII
)


class Content(NamedTuple):
    """What a key names. With none of them, it is a blank screen."""

    creative_id: int | None
    flight_id: int | None
    won_id: int | None
    message_id: int | None


def key_of(showing: Showing) -> str:
    if showing.message:
        return f"message-{showing.message.id}"
    if showing.creative is None:
        return BLANK
    if showing.won:
        return f"creative-{showing.creative.id}-won-{showing.won.id}"
    return f"creative-{showing.creative.id}" + (f"-flight-{showing.flight_id}" if showing.flight_id else "")


def read_key(key: str) -> Content | None:
    found = _KEY.fullmatch(key)
    return Content(*(int(part) if part else None for part in found.groups())) if found else None


def path_of(showing: Showing) -> str:
    """Its file's address, under the player's own."""
    if showing.creative:
        return f"media/{showing.creative.id}.{EXTENSIONS[showing.creative.content_type]}"
    return f"messages/{showing.message.id}.png" if showing.message else "blank.png"

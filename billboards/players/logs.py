"""Reads players' play logs. A log that cannot be read is refused; a bad record in it is set aside."""

import json
from datetime import UTC, datetime
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from billboards.creatives.fit import LENGTH_TOLERANCE_SECONDS
from billboards.delivery.plays import PlayReport, UnreadableReport
from billboards.players.content import read_key
from waypost.errors import Refusal

MAX_BROWSER_PLAYS = 5000

Report = PlayReport | UnreadableReport


def read_browser_log(body: bytes) -> list[Report]:
    """`{"plays": [{"creative": id, "flight": id or null, "start": Unix seconds, "seconds": length}]}`."""
    try:
        plays = json.loads(body)["plays"]
    except (ValueError, KeyError, TypeError, RecursionError):
        plays = None
    if not isinstance(plays, list):
        raise Refusal('Send JSON like {"plays": [...]}.')
    if len(plays) > MAX_BROWSER_PLAYS:
        raise Refusal(f"Send at most {MAX_BROWSER_PLAYS} plays at a time.")
    return [_browser_play(play) for play in plays]


def read_smil_log(body: bytes, spot_seconds: int) -> tuple[list[Report], str]:
    """The plays, which messages and blanks are not, and the last record's key. Any namespace will do."""
    try:
        report = ElementTree.fromstring(body, forbid_dtd=True)
    except (ParseError, ValueError, LookupError) as error:
        raise Refusal(f"The log is not plain XML: {error}") from None
    records = report.findall(".//{*}contentPlayed")
    last_key = records[-1].findtext("{*}contentId", "").strip() if records else ""
    return [play for record in records if (play := _smil_play(record, spot_seconds))], last_key


def _browser_play(play: Any) -> Report:
    match play:
        case {
            "creative": int(creative),
            "flight": int() | None as flight,
            "start": int() | float() as start,
            "seconds": int() | float() as seconds,
        } if 0 <= start < 1e11 and abs(seconds) < 1e11:
            return PlayReport(creative, datetime.fromtimestamp(start, UTC), seconds, flight)
    return UnreadableReport(json.dumps(play), "It needs a creative, a flight or null, a start and seconds.")


def _smil_play(element: Element, spot_seconds: int) -> Report | None:
    key, start, end = (
        element.findtext(f"{{*}}{name}", "").strip() for name in ("contentId", "startTime", "endTime")
    )
    content = read_key(key)
    if content and content.creative_id is None:
        return None
    try:
        began = datetime.fromisoformat(start)
        seconds = (datetime.fromisoformat(end) - began).total_seconds()
    except (ValueError, TypeError):
        return UnreadableReport(f"{key} {start} {end}", "Its start and end are not both ISO times.")
    # Times in whole seconds make a play that ran a few milliseconds short look a whole second short.
    if not began.microsecond and 0 < seconds == spot_seconds - 1:
        seconds = spot_seconds - LENGTH_TOLERANCE_SECONDS
    if content and content.creative_id:
        return PlayReport(content.creative_id, began, seconds, content.flight_id)
    return PlayReport(key, began, seconds)

"""The coming days as one document, for players that keep it and play on their own."""

import gzip
import json
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cached_property
from hashlib import blake2s
from typing import Any

from django.core.cache import caches
from django.utils import timezone

from billboards.delivery.models import day_start
from billboards.players.callers import Caller
from billboards.players.content import key_of, path_of
from billboards.playout.decisions import Run, Showing, decide_runs, read_switches
from billboards.playout.rundowns import KEEP_SECONDS
from billboards.playout.switches import SwitchSpan

FORMAT = 1
BROWSER_DAYS = 4


class Playlist:
    """Today and the days after it. Its `etag` costs no query, and changes whenever they do."""

    def __init__(self, caller: Caller, days: int, *, with_past: bool = False) -> None:
        """Without `with_past`, switches that are over are left out. So the tag is a weak one."""
        self.caller, self._days, self._with_past = caller, days, with_past
        self._today = caller.revision.local_day(timezone.now())
        state = repr((FORMAT, caller.revision, self._today, caller.last_switch))
        self.etag = f'W/"{blake2s(state.encode(), digest_size=12).hexdigest()}"'

    @cached_property
    def span(self) -> tuple[datetime, datetime]:
        zone = self.caller.revision.zone
        return day_start(self._today, zone), day_start(self._today + timedelta(days=self._days), zone)

    @cached_property
    def switches(self) -> list[SwitchSpan]:
        if self.caller.last_switch is None:
            return []
        since = self.span[0] if self._with_past else timezone.now()
        return read_switches(self.caller.revision.face_id, since, self.span[1])

    def runs(self) -> list[Run]:
        return decide_runs(self.caller.revision, self.switches, *self.span)

    def gzipped(self, name: str, write: Callable[["Playlist"], bytes]) -> bytes:
        """What `write` makes of it, kept under that name until it changes."""
        key = f"playlist:{self.caller.player_id}:{name}"
        etag, body = caches["local"].get(key, (None, b""))
        if etag != self.etag:
            body = gzip.compress(write(self), 6, mtime=0)
            caches["local"].set(key, (self.etag, body), KEEP_SECONDS)
        return body


def write_json(playlist: Playlist) -> bytes:
    runs = playlist.runs()
    document = {
        "format": FORMAT,
        "days": [
            {
                "start": run.rundown.grid.start,
                "end": run.rundown.grid.end,
                "spot_seconds": run.rundown.grid.spot_seconds,
                "items": [_item(run, showing or Showing()) for showing in run.showings],
                "order": run.order,
            }
            for run in runs
        ],
        "filler": [_item(runs[0], Showing(media)) for media in runs[0].rundown.filler],
    }
    return json.dumps(document, separators=(",", ":")).encode()


def _item(run: Run, showing: Showing) -> dict[str, Any]:
    item: dict[str, Any] = {"key": key_of(showing)}
    if showing.message:
        item["text"] = showing.message.text
    if showing.creative:
        item |= {
            "creative": showing.creative.id,
            "code": showing.creative.code,
            "flight": showing.flight_id,
            "rivals": (
                run.rundown.flights_against([showing.won])
                if showing.won
                else run.rundown.rivals_of(showing.flight_id)
            ),
            "path": path_of(showing),
            "is_video": showing.creative.is_video,
        }
    return item

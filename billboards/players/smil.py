"""A playlist as SMIL, for signage players: dated windows over a filler."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from hashlib import blake2s
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement, tostring

from django.core.cache import caches
from django.utils import timezone

from billboards.players.callers import Caller
from billboards.players.content import key_of, path_of
from billboards.players.models import Player
from billboards.players.playlists import Playlist
from billboards.players.writing import try_writing
from billboards.playout.decisions import Run, Showing
from billboards.playout.rundowns import KEEP_SECONDS

SMIL_DAYS = 3
REFRESH_SECONDS = "60"  # the least that garlic accepts
SERVER_NAMESPACE = "http://schemas.adfotain.org/adapi-1.0"


def write_smil(playlist: Playlist, address: str) -> bytes:
    """`address` is the player's own, in full."""
    caller, runs = playlist.caller, playlist.runs()

    def add_loop(parent: Element, showings: Sequence[Showing], **timing: str) -> None:
        loop = SubElement(parent, "seq", timing, repeatCount="indefinite")
        for showing in showings:
            tag = "video" if showing.creative and showing.creative.is_video else "img"
            source = address + path_of(showing)
            item = SubElement(loop, tag, src=source, dur=f"{caller.spot_seconds}s", region="screen")
            SubElement(item, "param", name="logContentId", value=key_of(showing))

    smil = Element("smil")
    smil.append(_head(caller.size, address))
    ranked = SubElement(SubElement(smil, "body"), "excl")
    windows = SubElement(ranked, "priorityClass", peers="stop", lower="defer")
    for run in runs:
        for first, stop in pairwise(_boundaries(run, playlist)):
            begin, end = (
                datetime.fromtimestamp(run.rundown.grid.time_of(spot), caller.revision.zone).strftime(
                    "wallclock(%Y-%m-%dT%H:%M:%S)"
                )
                for spot in (first, stop)
            )
            if begin < end:  # the wall clock cannot name both of the hours that it repeats
                showings = [
                    run.showings[place] or Showing() for place in _shortest_loop(run.order[first:stop])
                ]
                add_loop(windows, showings, begin=begin, end=end)
    filler = [*map(Showing, runs[0].rundown.filler)] or [Showing()]
    add_loop(SubElement(ranked, "priorityClass", higher="pause"), filler, begin="0")
    return tostring(smil, "utf-8", xml_declaration=True)


def last_change(caller: Caller, document: bytes) -> tuple[str, datetime]:
    """The document's digest, and when this player was first offered it.

    A player starts its loop again whenever this moves, so planning that changes nothing must not move it.
    """
    digest, player = blake2s(document, digest_size=12).hexdigest(), Player.objects.filter(pk=caller.player_id)
    stored_digest, stored_time = player.values_list("playlist_digest", "playlist_changed_at").get()
    if stored_time and digest == stored_digest:
        return digest, stored_time
    now = timezone.now().replace(microsecond=0)
    if stored_time:  # dates in headers are whole seconds
        now = max(now, stored_time + timedelta(seconds=1))
    # The time is kept here too, in case the database cannot take it yet.
    kept_as = f"smil-change:{caller.player_id}"
    kept_for, changed_at = caches["local"].get(kept_as, (None, now))
    if kept_for != (stored_time, digest):
        changed_at = now
        caches["local"].set(kept_as, ((stored_time, digest), now), KEEP_SECONDS)
    try_writing(lambda: player.update(playlist_digest=digest, playlist_changed_at=changed_at))
    return digest, changed_at


def _head(size: tuple[int, int], address: str) -> Element:
    head, (width, height) = Element("head"), map(str, size)
    SubElement(head, "meta", {"http-equiv": "Refresh", "content": REFRESH_SECONDS})
    server = SubElement(SubElement(head, "metadata"), "x-server", xmlns=SERVER_NAMESPACE)
    subscription = SubElement(SubElement(server, "subscriptionList"), "subscription")
    for name, text in (
        ("type", "PlaylogCollection"),
        ("action", f"{address}logs"),
        ("method", "put"),
        ("refreshInterval", "300"),
        ("retryInterval", "60"),
    ):
        SubElement(subscription, name).text = text
    layout = SubElement(head, "layout")
    SubElement(layout, "root-layout", width=width, height=height, backgroundColor="#000000")
    SubElement(layout, "region", regionName="screen", top="0", left="0", width=width, height=height)
    return head


def _boundaries(run: Run, playlist: Playlist) -> list[int]:
    """The spots at which the rules change. A player may join a loop at any point, so none may span one."""
    grid = run.rundown.grid

    def spans() -> Iterator[range]:
        yield run.spots
        yield from (grid.starting(start, grid.end) for start in grid.hour_starts)
        yield from (range(loop * grid.slots, grid.spots) for loop in run.rundown.first_loop)
        yield from (grid.touching(each.start, each.end) for each in run.rundown.messages)
        yield from (grid.starting(each.start, each.end) for each in playlist.switches)
        yield from (range(spot, spot + 1) for spot in run.rundown.won)  # so that each plays once, on time

    return sorted({edge for span in spans() if span for edge in (span.start, span.stop)})


def _shortest_loop(order: list[int]) -> list[int]:
    return next(order[:length] for length in range(1, len(order) + 1) if order[length:] == order[:-length])

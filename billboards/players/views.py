"""What devices call. The token in the address is the only credential, so no CSRF check applies."""

import gzip
import logging
import threading
import time
from collections.abc import Callable
from datetime import datetime
from functools import wraps
from hashlib import blake2s
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.db.models import Exists, Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.utils.cache import get_conditional_response
from django.utils.http import http_date
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from billboards.creatives.models import Creative
from billboards.delivery.plays import record_plays
from billboards.inventory.models import Face
from billboards.occupancy.models import Flight
from billboards.players import beacons, leases
from billboards.players.callers import Caller, identify, roll
from billboards.players.contact import note_contact, note_playing
from billboards.players.logs import Report, read_browser_log, read_smil_log
from billboards.players.playlists import BROWSER_DAYS, Playlist, write_json
from billboards.players.smil import SMIL_DAYS, last_change, write_smil
from billboards.players.tokens import CODE_LIFE, begin_pairing, may_report, unless_revoked
from billboards.players.vast import VERSIONS, write_vast
from billboards.players.writing import DATABASE_AWAY
from billboards.playout.models import UrgentMessage, WonSpot
from billboards.playout.pictures import message_picture
from waypost.core.limits import client_address, within_limit
from waypost.core.prepared import prepared
from waypost.core.serving import media_response
from waypost.errors import Refusal

View = Callable[..., HttpResponseBase]
CODES_AN_HOUR = 300  # from one address, behind which a whole site's screens may stand

logger = logging.getLogger(__name__)
# A log waits for the database, so it may not take every thread that a poll could need.
_uploads = threading.Semaphore(settings.WEB_THREADS // 4)


def for_player(
    *methods: str,
    even_revoked: bool = False,
    find: Callable[[HttpRequest, str], Caller | None] = lambda _, token: identify(token),
) -> Callable[[View], View]:
    """Hands the view its `Caller` in place of the token."""

    def decorate(view: View) -> View:
        @csrf_exempt
        @require_http_methods(list(methods))
        @wraps(view)
        def checked(request: HttpRequest, token: str, **arguments: Any) -> HttpResponseBase:
            caller = find(request, token)
            if caller is None:
                return _text("No screen has this address.", 404)
            if caller.revoked_at and not (even_revoked and may_report(caller)):
                return _text("This player has been revoked. Open /player/ to pair it again.", 410)
            try:
                response = view(request, caller, **arguments)
            except Refusal as refusal:
                return _text(str(refusal), 400)
            except DATABASE_AWAY:
                logger.exception("The database could not answer a player.")
                return _busy()
            response.headers.setdefault("Cache-Control", "private, no-cache")
            return response

        return checked

    return decorate


@require_safe
def pairing_page(request: HttpRequest) -> HttpResponse:
    return render(request, "billboards/players/pairing.html")


@csrf_exempt
@require_POST
def pairing_code(request: HttpRequest) -> HttpResponse:
    if not within_limit(f"pairing:{client_address(request)}", CODES_AN_HOUR, 3600):
        return _text("Too many codes were asked for. Try again in an hour.", 429)
    code, token = begin_pairing()
    return JsonResponse({"code": code, "address": f"/player/{token}/", "seconds": CODE_LIFE.total_seconds()})


@require_safe
def service_worker(request: HttpRequest) -> HttpResponseBase:
    """Served from here because a worker may control only the addresses under its own."""
    script = Path(str(finders.find("players/worker.js"))).read_bytes()
    return HttpResponse(script, "text/javascript", headers={"Cache-Control": "no-cache"})


@for_player("GET", "HEAD", even_revoked=True)
def player_page(request: HttpRequest, caller: Caller) -> HttpResponse:
    """A revoked browser still needs the page, which sends its last plays and then asks for a new code."""
    context = {"screen": str(caller.revision.face_id)}
    return render(
        request, "billboards/players/player.html", context, status=410 if caller.revoked_at else 200
    )


def _identify_poller(request: HttpRequest, token: str) -> Caller | None:
    """The roll is good enough to say that nothing has changed. Whatever is sent is decided afresh."""
    caller = roll.find(token)
    is_unchanged = caller and Playlist(caller, BROWSER_DAYS).etag == request.META.get("HTTP_IF_NONE_MATCH")
    return caller if is_unchanged else identify(token)


@for_player("GET", "HEAD", find=_identify_poller)
def poll(request: HttpRequest, caller: Caller) -> HttpResponse:
    note_contact(caller, request.META.get("HTTP_WAYPOST_PLAYING", ""))
    response = _json_playlist(request, Playlist(caller, BROWSER_DAYS))
    response["Waypost-Time"] = f"{time.time():.3f}"
    return response


@for_player("GET", "HEAD")
def smil(request: HttpRequest, caller: Caller) -> HttpResponse:
    note_contact(caller)
    playlist, address = Playlist(caller, SMIL_DAYS, with_past=True), _address(request, caller)
    name = f"smil:{request.scheme}:{request.get_host()}"
    document = gzip.decompress(playlist.gzipped(name, lambda _: write_smil(playlist, address)))
    return _file(request, document, "application/smil+xml", *last_change(caller, document))


@for_player("GET")
def vast(request: HttpRequest, caller: Caller) -> HttpResponse:
    version = VERSIONS.get(request.GET.get("version", ""), "3.0")
    document = write_vast(caller, leases.lease_next(caller), _address(request, caller), version)
    headers = {"Cache-Control": "no-store", "Access-Control-Allow-Origin": "*"}
    return HttpResponse(document, "application/xml", headers=headers)


@for_player("GET", "POST", even_revoked=True)
def impression(request: HttpRequest, caller: Caller, lease: str) -> HttpResponse:
    beacons.confirm(caller, lease)
    return _text("Counted.", 200)


@for_player("GET", "POST", even_revoked=True)
def error(request: HttpRequest, caller: Caller, lease: str) -> HttpResponse:
    beacons.release(caller, lease)
    return _text("Released.", 200)


@for_player("POST", even_revoked=True)
def browser_log(request: HttpRequest, caller: Caller) -> HttpResponse:
    note_contact(caller)
    return _record(caller, read_browser_log(request.body), "browser")


@for_player("PUT", even_revoked=True)
def smil_log(request: HttpRequest, caller: Caller, name: str) -> HttpResponse:
    reports, last_key = read_smil_log(request.body, caller.spot_seconds)
    note_playing(caller, last_key)
    return _record(caller, reports, "smil")


@for_player("GET", "HEAD")
def media(request: HttpRequest, caller: Caller, creative_id: int, extension: str) -> HttpResponseBase:
    ours = Flight.objects.filter(reservation__face=caller.revision.face_id, reservation__state="active")
    won = WonSpot.objects.filter(face=caller.revision.face_id, creative=creative_id)
    shown_here = (
        Creative.objects.playable().filter(Q(is_house=True) | Q(flights__in=ours) | Exists(won)).distinct()
    )
    return media_response(request, get_object_or_404(shown_here, pk=creative_id).file)


@for_player("GET", "HEAD")
def picture(request: HttpRequest, caller: Caller, message_id: int | None = None) -> HttpResponse:
    messages = UrgentMessage.objects.filter(faces=caller.revision.face_id)
    message = None if message_id is None else get_object_or_404(messages, pk=message_id)
    body = message_picture(message.text if message else "", caller.size)
    changed_at = max(caller.revision.changed_at, message.start) if message else caller.revision.changed_at
    return _file(request, body, "image/png", blake2s(body, digest_size=12).hexdigest(), changed_at)


def _file(
    request: HttpRequest, body: bytes, content_type: str, digest: str, changed_at: datetime
) -> HttpResponse:
    """SMIL players compare its date and length with their stored copy's, so nothing may compress it."""
    etag, modified = f'"{digest}"', int(changed_at.timestamp())
    response = get_conditional_response(request, etag, modified) or HttpResponse(body, content_type)
    response["ETag"], response["Last-Modified"] = etag, http_date(modified)
    response["Cache-Control"] = "private, no-cache, no-transform"
    return response


def _json_playlist(request: HttpRequest, playlist: Playlist) -> HttpResponse:
    if (response := get_conditional_response(request, etag=playlist.etag)) is None:
        body = playlist.gzipped("json", write_json)
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            response = HttpResponse(body, "application/json", headers={"Content-Encoding": "gzip"})
        else:
            response = HttpResponse(gzip.decompress(body), "application/json")
    response["ETag"], response["Vary"] = playlist.etag, "Accept-Encoding"
    return response


def _record(caller: Caller, reports: list[Report], source: str) -> HttpResponse:
    if not _uploads.acquire(timeout=0.1):
        return _busy()
    try:
        [face] = _face(caller.revision.face_id)
        receipt = record_plays(face, unless_revoked(caller, reports), source)
    finally:
        _uploads.release()
    return JsonResponse(
        {"stored": receipt.stored, "repeated": receipt.repeated, "set_aside": receipt.set_aside}
    )


@prepared
def _face(pk: int) -> QuerySet[Face]:
    return Face.objects.filter(pk=pk).order_by()


def _address(request: HttpRequest, caller: Caller) -> str:
    return f"{request.scheme}://{request.get_host()}/player/{caller.token}/"


def _busy() -> HttpResponse:
    response = _text("The server cannot store this now. Send it again in a minute.", 503)
    response["Retry-After"] = "60"
    return response


def _text(words: str, status: int) -> HttpResponse:
    return HttpResponse(words, "text/plain; charset=utf-8", status, headers={"Cache-Control": "no-store"})

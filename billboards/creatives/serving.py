"""Sending stored pictures and videos. Callers check who may have them."""

import re
from hashlib import sha256

from django.db.models.fields.files import FieldFile
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.cache import get_conditional_response

from billboards.creatives.media import EXTENSIONS
from billboards.creatives.models import Creative

CONTENT_TYPES = {extension: content_type for content_type, extension in EXTENSIONS.items()}
MAX_RANGE_BYTES = 8_000_000
_RANGE = re.compile(r"bytes=(\d{1,15})-(\d{0,15})")


def creative_response(request: HttpRequest, creative: Creative) -> HttpResponseBase:
    return media_response(request, creative.file)


def media_response(request: HttpRequest, file: FieldFile) -> HttpResponseBase:
    """Answers GET, HEAD, If-None-Match and Range. A browser never runs what it gets from here."""
    name = file.name or ""
    if not (name and file.storage.exists(name)):
        raise Http404("There is no such file.")
    # A stored file never changes, so its name identifies its content.
    etag = f'"{sha256(name.encode()).hexdigest()[:32]}"'
    response = get_conditional_response(request, etag=etag) or _content(request, file, name)
    response["ETag"] = etag
    response["Accept-Ranges"] = "bytes"
    response["Cache-Control"] = "private, no-cache"
    response["X-Content-Type-Options"] = "nosniff"
    response["Content-Security-Policy"] = "default-src 'none'; sandbox"
    return response


def _content(request: HttpRequest, file: FieldFile, name: str) -> HttpResponseBase:
    content_type = CONTENT_TYPES.get(name.rpartition(".")[2], "application/octet-stream")
    size = file.storage.size(name)
    if request.method == "HEAD":
        return HttpResponse(content_type=content_type, headers={"Content-Length": size})
    wanted = _RANGE.fullmatch(request.headers.get("Range", ""))
    if not wanted:
        return FileResponse(file.storage.open(name), content_type=content_type)
    first = int(wanted[1])
    last = min(int(wanted[2] or size), size - 1, first + MAX_RANGE_BYTES - 1)
    if first > last:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    with file.storage.open(name) as stored:
        stored.seek(first)
        part = stored.read(last - first + 1)
    headers = {"Content-Range": f"bytes {first}-{last}/{size}", "Content-Length": len(part)}
    return HttpResponse(part, status=206, content_type=content_type, headers=headers)

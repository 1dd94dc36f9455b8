"""Sending stored pictures and videos. Callers check who may have them."""

import re
from collections.abc import Iterator
from contextlib import closing
from hashlib import sha256
from typing import Any

from django.db.models.fields.files import FieldFile
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.cache import get_conditional_response
from django.utils.http import http_date

EXTENSIONS = {
    "image/jpeg": "jpg",
    "image/png": "png",
    "image/webp": "webp",
    "video/mp4": "mp4",
    "video/webm": "webm",
}
CONTENT_TYPES = {extension: content_type for content_type, extension in EXTENSIONS.items()}
BLOCK_BYTES = 1 << 18
_RANGE = re.compile(r"bytes=(?:(\d{1,19})-(\d{0,19})|-(\d{1,19}))", re.ASCII | re.IGNORECASE)


def media_response(request: HttpRequest, file: FieldFile) -> HttpResponseBase:
    """Answers GET and HEAD, with conditions and a range. A browser never runs what it gets from here."""
    name = file.name or ""
    if not (name and file.storage.exists(name)):
        raise Http404("There is no such file.")
    # A stored file never changes, so its name identifies its content.
    etag = f'"{sha256(name.encode()).hexdigest()[:32]}"'
    modified = int(file.storage.get_modified_time(name).timestamp())
    is_same_file = request.headers.get("If-Range", etag) in (etag, http_date(modified))
    wanted = request.headers.get("Range", "") if is_same_file else ""
    response = get_conditional_response(request, etag, modified) or _content(request, file, name, wanted)
    response["ETag"], response["Last-Modified"] = etag, http_date(modified)
    response["Accept-Ranges"] = "bytes"
    response["Cache-Control"] = "private, no-cache"
    response["X-Content-Type-Options"] = "nosniff"
    response["Content-Security-Policy"] = "default-src 'none'; sandbox"
    return response


def _content(request: HttpRequest, file: FieldFile, name: str, wanted: str) -> HttpResponseBase:
    content_type = CONTENT_TYPES.get(name.rpartition(".")[2], "application/octet-stream")
    size = file.storage.size(name)
    if request.method == "HEAD":
        return HttpResponse(content_type=content_type, headers={"Content-Length": size})
    part = _read_range(wanted, size)
    if part is None:
        part, status, headers = range(size), 200, {}
    elif part:
        status, headers = 206, {"Content-Range": f"bytes {part[0]}-{part[-1]}/{size}"}
    else:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    headers["Content-Length"] = str(len(part))
    return StreamingHttpResponse(_blocks(file, name, part), content_type, status, headers=headers)


def _read_range(header: str, size: int) -> range | None:
    """The bytes asked for that exist. None for any other kind of range, which gets the whole file."""
    if not (found := _RANGE.fullmatch(header)):
        return None
    first, last, from_end = found.groups()
    if from_end:
        return range(max(size - int(from_end), 0), size)
    return range(int(first), min(int(last or size) + 1, size))


def _blocks(file: FieldFile, name: str, part: range) -> Iterator[bytes]:
    left = len(part)
    with file.storage.open(name) as stored, closing(_from_start_of(part, stored)) as source:
        while left and (block := source.read(min(left, BLOCK_BYTES))):
            left -= len(block)
            yield block


def _from_start_of(part: range, stored: Any) -> Any:
    # django-storages downloads a whole S3 object at the first seek or read, so ask the bucket itself.
    if part and hasattr(stored, "obj"):
        return stored.obj.get(Range=f"bytes={part[0]}-{part[-1]}")["Body"]
    stored.seek(part.start)
    return stored

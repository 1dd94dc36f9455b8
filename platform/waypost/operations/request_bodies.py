"""Request bodies that Django would misread: those without a length as empty, those cut off as whole."""

import json
from collections.abc import Iterable
from tempfile import SpooledTemporaryFile
from typing import IO
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.utils.http import parse_header_parameters

MAX_UPLOAD_BYTES = 500_000_000
BLOCK_BYTES = 1 << 16
UPLOAD = "multipart/form-data"


def measuring_bodies(application: WSGIApplication) -> WSGIApplication:
    """Reads a body to its end first, so that nothing acts on a part of one or waits for it inside a lock."""

    def measured(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        is_upload = environ.get("CONTENT_TYPE", "").lower().startswith(UPLOAD)
        limit = MAX_UPLOAD_BYTES if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        announced = int(environ.get("CONTENT_LENGTH") or 0)
        if not (0 < announced <= limit or _has_unmeasured_body(environ)):
            return application(environ, start_response)
        with SpooledTemporaryFile(settings.FILE_UPLOAD_MAX_MEMORY_SIZE) as body:
            while block := environ["wsgi.input"].read(BLOCK_BYTES):
                body.write(block)
                if body.tell() > limit:
                    message = f"The request is too large: a body of this type may have {limit:,} bytes."
                    return _refuse(start_response, "413 Content Too Large", "too_large", message)
            length = body.tell()
            if length < announced or (not announced and _ends_early(environ, body)):
                message = "The request's body is missing or was cut off. Send it again."
                return _refuse(start_response, "400 Bad Request", "parse_error", message)
            environ |= {"CONTENT_LENGTH": str(length), "wsgi.input": body}
            environ.pop("HTTP_TRANSFER_ENCODING", None)
            body.seek(0)
            return application(environ, start_response)

    return measured


def _has_unmeasured_body(environ: WSGIEnvironment) -> bool:
    if "chunked" in environ.get("HTTP_TRANSFER_ENCODING", "").lower():
        return True
    # HTTP/2 frames every body itself, and need not announce one.
    return environ["SERVER_PROTOCOL"].startswith("HTTP/2") and not environ.get("CONTENT_LENGTH")


def _ends_early(environ: WSGIEnvironment, body: IO[bytes]) -> bool:
    """granian ends a broken stream as it does a whole one, so only the content can tell them apart."""
    content_type, parameters = parse_header_parameters(environ.get("CONTENT_TYPE", ""))
    if content_type == UPLOAD:
        body.seek(max(body.tell() - BLOCK_BYTES, 0))
        return f"--{parameters.get('boundary')}--".encode() not in body.read()
    # Any other part of a JSON document fails to parse.
    is_chunked = "HTTP_TRANSFER_ENCODING" in environ and environ["REQUEST_METHOD"] in ("POST", "PUT", "PATCH")
    return is_chunked and content_type == "application/json" and not body.tell()


def _refuse(start_response: StartResponse, status: str, code: str, message: str) -> list[bytes]:
    start_response(status, [("Content-Type", "application/json")])
    return [json.dumps({"code": code, "message": message}).encode()]

"""Request bodies that come without a length, which Django would read as empty."""

import json
from collections.abc import Iterable
from tempfile import SpooledTemporaryFile
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings

MAX_UPLOAD_BYTES = 500_000_000
BLOCK_BYTES = 1 << 16


def measuring_bodies(application: WSGIApplication) -> WSGIApplication:
    """Reads a chunked body to its end first, so that it then meets the same checks as any other."""

    def measured(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not _has_unmeasured_body(environ):
            return application(environ, start_response)
        is_upload = environ.get("CONTENT_TYPE", "").lower().startswith("multipart/form-data")
        limit = MAX_UPLOAD_BYTES if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        with SpooledTemporaryFile(settings.FILE_UPLOAD_MAX_MEMORY_SIZE) as body:
            while block := environ["wsgi.input"].read(BLOCK_BYTES):
                body.write(block)
                if body.tell() > limit:
                    return _too_large(start_response, limit)
            environ |= {"CONTENT_LENGTH": str(body.tell()), "wsgi.input": body}
            environ.pop("HTTP_TRANSFER_ENCODING", None)
            body.seek(0)
            return application(environ, start_response)

    return measured


def _has_unmeasured_body(environ: WSGIEnvironment) -> bool:
    if "chunked" in environ.get("HTTP_TRANSFER_ENCODING", "").lower():
        return True
    # HTTP/2 frames every body itself, and need not announce one.
    return environ["SERVER_PROTOCOL"].startswith("HTTP/2") and not environ.get("CONTENT_LENGTH")


def _too_large(start_response: StartResponse, limit: int) -> list[bytes]:
    message = f"The request is too large: a chunked body of this type may have {limit:,} bytes."
    start_response("413 Content Too Large", [("Content-Type", "application/json")])
    return [json.dumps({"code": "too_large", "message": message}).encode()]

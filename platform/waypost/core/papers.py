"""Papers that people send in: PDFs, or photos of pages. They are only ever sent back as downloads."""

from pathlib import PurePath
from uuid import uuid4

from django.core.files import File
from django.db.models.fields.files import FieldFile
from django.http import HttpRequest, HttpResponseBase
from django.utils.http import content_disposition_header

from waypost.core.pictures import inspect_picture
from waypost.core.serving import EXTENSIONS, media_response
from waypost.errors import Refusal

MAX_MEGABYTES = 400
EDGE_BYTES = 1024  # readers look this far for a PDF's first and last marks


def name_to_store(file: File, *, or_picture: bool = False) -> str:
    """A name that nobody can guess, with the ending that its bytes call for."""
    if file.size > MAX_MEGABYTES * 1_000_000:
        raise Refusal(f"The file has {file.size / 1e6:,.0f} MB; the most is {MAX_MEGABYTES} MB.")
    try:
        if _is_pdf(file):
            return f"{uuid4().hex}.pdf"
        file.seek(0)
        if or_picture and (picture := inspect_picture(file)):
            return f"{uuid4().hex}.{EXTENSIONS[f'image/{picture.format}']}"
    finally:
        file.seek(0)
    raise Refusal(
        f"“{file.name}” is not a PDF" + (", or a JPEG, PNG or WebP picture." if or_picture else ".")
    )


def _is_pdf(file: File) -> bool:
    file.seek(0)
    if b"%PDF-" not in file.read(EDGE_BYTES):
        return False
    file.seek(max(file.size - EDGE_BYTES, 0))
    if b"%%EOF" not in file.read():
        raise Refusal(f"“{file.name}” is cut short. Export it again.")
    return True


def download(request: HttpRequest, file: FieldFile, name: str) -> HttpResponseBase:
    response = media_response(request, file)
    called = PurePath(name).stem + PurePath(file.name or "").suffix
    response["Content-Disposition"] = str(content_disposition_header(True, called))
    return response

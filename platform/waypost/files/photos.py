"""A `photo` names a picture that came with the table. No address is ever fetched."""

import hashlib
import io
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from PIL import Image

from waypost.files import limits
from waypost.files.cells import Text
from waypost.files.kinds import Field

if TYPE_CHECKING:
    from waypost.files.batches import Batch

SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".gif")
FORMATS = ("JPEG", "PNG", "WEBP", "GIF")
PHOTO = Field("photo", Text(2000), synonyms="picture, image, photo file, image file, foto, bild")


def attach_photo(batch: "Batch", record: Any, values: dict[str, Any]) -> None:
    """Put the stored picture's name in `values`, in place of the name that the row gave."""
    named, importing = values.pop("photo", None), batch.importing
    if named is None or named == record.photo.name:
        return
    if not importing.pictures or "://" in named:
        batch.note("Kept photo as a note. To import pictures, put them in one zip with the table.")
        values["notes"] = values.get("notes", {}) | {"photo": named}
        return
    content = _find(importing.pictures, named)
    # Named by content, so that the same picture twice changes nothing.
    name = f"{record.photo.field.upload_to}{hashlib.sha256(content).hexdigest()[:32]}.{_format(content)}"
    storage = record.photo.storage
    if not importing.options.dry_run and not storage.exists(name):
        name = storage.save(name, ContentFile(content))
        importing.unless_saved(lambda: storage.delete(name))
    values["photo"] = name


def _find(pictures: dict[str, bytes], named: str) -> bytes:
    wanted = "/" + named.replace("\\", "/").removeprefix("./").lower()
    for ending in (wanted, "/" + PurePosixPath(wanted).name):
        endings = (ending, *(ending + suffix for suffix in SUFFIXES))
        found = {content for path, content in pictures.items() if f"/{path.lower()}".endswith(endings)}
        if len(found) == 1:
            return found.pop()
        if found:
            raise ValidationError({"photo": "several pictures have this name; give its folder too"})
    raise ValidationError({"photo": "no picture with this name came with the table"})


def _format(content: bytes) -> str:
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as image:
            if image.width * image.height > limits.PICTURE_PIXELS:
                raise ValueError
            image.verify()
            return {"MPO": "jpeg"}.get(str(image.format), str(image.format).lower())
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        expected = f"expected a JPEG, PNG, WebP or GIF of at most {limits.PICTURE_PIXELS // 10**6} megapixels"
        raise ValidationError({"photo": expected}) from None

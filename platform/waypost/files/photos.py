"""A `photo` names a picture that came with the table. No address is ever fetched."""

import hashlib
import io
from contextlib import suppress
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile

from waypost.core.pictures import MAX_MEGAPIXELS, inspect_picture
from waypost.errors import Refusal
from waypost.files import limits
from waypost.files.cells import Text
from waypost.files.registry import Field

if TYPE_CHECKING:
    from waypost.files.batches import Batch

SUFFIXES = (".jpg", ".jpeg", ".png", ".webp")
PHOTO = Field("photo", Text(2000), synonyms="picture, image, photo file, image file, foto, bild")


Pictures = dict[str, dict[str, bytes]]


def keep(pictures: Pictures, path: str, content: bytes) -> None:
    pictures.setdefault(_stem(path.lower()), {})[f"/{path.lower()}"] = content


def attach_photo(batch: "Batch", record: Any, values: dict[str, Any]) -> None:
    """Put the stored picture's name in `values`, in place of the name that the row gave."""
    named, importing = values.pop("photo", None), batch.importing
    if named is None or named == record.photo.name:
        return
    if not importing.pictures or "://" in named:
        batch.note("Kept photo as a note. To import pictures, put them in one zip with the table.")
        values["notes"] = values.get("notes", {}) | {"photo": named}
        return
    try:
        values["photo"] = picture_named(batch, record, named)
    except ValidationError as error:
        raise ValidationError({"photo": error}) from None


def picture_named(batch: "Batch", record: Any, named: str) -> str:
    """Keep that picture of the archive for the record's `photo` field, and give its stored name."""
    importing = batch.importing
    content = _find(importing.pictures, named)
    name = _name_for(record, content)
    if not (importing.options.dry_run or record.photo.storage.exists(name)):
        record.photo.storage.save(name, ContentFile(content))
        importing.unless_saved(lambda: record.photo.storage.delete(name))
    return name


def store_photo(record: Any, content: bytes) -> str:
    """Keep a picture for the record's `photo` field, and give its name."""
    name, storage = _name_for(record, content), record.photo.storage
    return name if storage.exists(name) else storage.save(name, ContentFile(content))


def suffix_of(content: bytes) -> str:
    """Refuses what is not a picture within the limits."""
    with suppress(Refusal):
        if len(content) <= limits.PICTURE_BYTES and (picture := inspect_picture(io.BytesIO(content))):
            return ".jpg" if picture.format == "jpeg" else f".{picture.format}"
    megabytes = limits.PICTURE_BYTES // limits.MEGABYTE
    raise ValidationError(
        f"Expected a JPEG, PNG or WebP picture of at most {megabytes} MB and {MAX_MEGAPIXELS} megapixels."
    )


def _name_for(record: Any, content: bytes) -> str:
    """By content, so that the same picture twice changes nothing."""
    return f"{record.photo.field.upload_to}{hashlib.sha256(content).hexdigest()[:32]}{suffix_of(content)}"


def _stem(path: str) -> str:
    name = PurePosixPath(path)
    return name.stem if name.suffix in SUFFIXES else name.name


def _find(pictures: Pictures, named: str) -> bytes:
    wanted = "/" + named.replace("\\", "/").removeprefix("./").lower()
    same_name = pictures.get(_stem(wanted), {})
    for ending in (wanted, "/" + PurePosixPath(wanted).name):
        endings = (ending, *(ending + suffix for suffix in SUFFIXES))
        found = {content for path, content in same_name.items() if path.endswith(endings)}
        if len(found) == 1:
            return found.pop()
        if found:
            raise ValidationError("several pictures have this name; give its folder too")
    raise ValidationError("no picture with this name came with the table")

"""Faces' photos at the size that a document needs. A phone's would add megabytes and seconds each."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from hashlib import sha256
from io import BytesIO

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from PIL import Image, ImageOps

THREADS = 4


def print_copies(names: Iterable[str], pixels: int) -> dict[str, bytes]:
    """JPEGs that many pixels long, by the photo's name. One that is missing or damaged is left out."""
    names = list(dict.fromkeys(names))
    with ThreadPoolExecutor(THREADS) as pool:
        copies = pool.map(partial(_print_copy, pixels=pixels), names)
        return {name: copy for name, copy in zip(names, copies, strict=True) if copy}


def _print_copy(name: str, pixels: int) -> bytes | None:
    """It is kept for good, since a stored photo never changes."""
    kept = f"faces/print/{sha256(name.encode()).hexdigest()[:32]}-{pixels}.jpg"
    try:
        if default_storage.exists(kept):
            with default_storage.open(kept) as file:
                if (copy := file.read()).endswith(b"\xff\xd9"):  # or another process is still writing it
                    return copy
        with default_storage.open(name) as file:
            copy = _scaled(Image.open(file), pixels)
    except OSError:
        return None
    if not default_storage.exists(kept):
        default_storage.save(kept, ContentFile(copy))
    return copy


def _scaled(photo: Image.Image, pixels: int) -> bytes:
    photo.thumbnail((pixels, pixels), reducing_gap=1)  # a JPEG is then decoded at a fraction of its size
    upright, small = ImageOps.exif_transpose(photo), BytesIO()
    if upright.has_transparency_data:
        upright = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright.convert("RGBA"))
    upright.convert("RGB").save(small, "jpeg", quality=78, icc_profile=None)
    return small.getvalue()

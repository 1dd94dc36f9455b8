"""A trip's picture at any size: its photo, or else a landscape drawn for it."""

import logging
from contextlib import suppress
from functools import lru_cache
from io import BytesIO

from django.core.files.storage import default_storage
from django.urls import reverse
from PIL import Image, ImageOps

from etourism.catalogue.models import Trip, TripPhoto
from etourism.landscapes.choosing import draw_landscape, scene_for
from waypost.core.tokens import digest

logger = logging.getLogger(__name__)

Size = tuple[int, int]
SIZES: dict[str, Size] = {"card": (660, 480), "wide": (1280, 520), "large": (1500, 840)}


class UnreadablePhoto(Exception):
    """It may be the storage's passing fault, so no cache keeps what is shown in its place."""


def trip_picture(trip: Trip, size: Size) -> Image.Image:
    """An RGB image of exactly that width and height."""
    if trip.photo:
        with suppress(UnreadablePhoto):
            return _photo(trip.photo.name or "", size)
    return draw_landscape(_scene(trip), trip.pk, size)


def picture_jpeg(trip: Trip, size: Size, photo: TripPhoto | None = None) -> bytes:
    file = photo.image if photo else trip.photo
    return _photo_jpeg(file.name, size) if file else landscape_jpeg(trip, size)


def landscape_jpeg(trip: Trip, size: Size) -> bytes:
    return _landscape_jpeg(_scene(trip), trip.pk, size)


def banner_jpeg() -> bytes:
    return _landscape_jpeg("banner", 4, (2200, 640))


def picture_address(trip: Trip, size: str, photo: TripPhoto | None = None) -> str:
    """It changes with the picture, so browsers may keep it for good."""
    version = digest(photo.image.name if photo else trip.photo.name or (trip.category, str(trip)))[:8]
    address = f"{reverse('trips:picture', args=[trip.pk, size])}?v={version}"
    return f"{address}&photo={photo.pk}" if photo else address


def _scene(trip: Trip) -> str:
    return scene_for(trip.category, str(trip), trip.pk)


@lru_cache(maxsize=256)
def _landscape_jpeg(scene: str, seed: int, size: Size) -> bytes:
    return _jpeg(draw_landscape(scene, seed, size), subsampling=0)


@lru_cache(maxsize=256)
def _photo_jpeg(file_name: str, size: Size) -> bytes:
    return _jpeg(_photo(file_name, size), subsampling=2)


def _jpeg(picture: Image.Image, subsampling: int) -> bytes:
    content = BytesIO()
    picture.save(content, "JPEG", quality=88, subsampling=subsampling)
    return content.getvalue()


def _photo(file_name: str, size: Size) -> Image.Image:
    try:
        with default_storage.open(file_name) as file, Image.open(file) as photo:
            photo.draft("RGB", (max(size), max(size)))  # a large JPEG decodes at a fraction of its size
            return ImageOps.fit(ImageOps.exif_transpose(photo).convert("RGB"), size)
    except (OSError, Image.DecompressionBombError) as error:
        logger.error("The photo %s cannot be shown: %s", file_name, error)
        raise UnreadablePhoto from error

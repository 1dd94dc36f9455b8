"""A trip's picture at any size: its photo, or else a landscape drawn for it."""

import logging
from functools import lru_cache
from io import BytesIO

from django.core.files.storage import default_storage
from django.urls import reverse
from PIL import Image, ImageOps

from etourism.catalogue.models import Trip, TripPhoto
from etourism.catalogue.snapshot import digest
from etourism.landscapes.choosing import draw_landscape, scene_for

logger = logging.getLogger(__name__)

Size = tuple[int, int]
SIZES: dict[str, Size] = {"card": (660, 480), "wide": (1280, 520), "large": (1500, 840)}


def trip_picture(trip: Trip, size: Size) -> Image.Image:
    """An RGB image of exactly that width and height."""
    return _picture(trip.photo.name or "", scene_for(trip.category, str(trip), trip.pk), trip.pk, size)


def picture_jpeg(trip: Trip, size: Size, photo: TripPhoto | None = None) -> bytes:
    file = photo.image if photo else trip.photo
    return _jpeg(file.name or "", scene_for(trip.category, str(trip), trip.pk), trip.pk, size)


def banner_jpeg() -> bytes:
    return _jpeg("", "banner", 4, (2200, 640))


def picture_address(trip: Trip, size: str, photo: TripPhoto | None = None) -> str:
    """It changes with the picture, so browsers may keep it for good."""
    version = digest(photo.image.name if photo else trip.photo.name or (trip.category, str(trip)))[:8]
    address = f"{reverse('trips:picture', args=[trip.pk, size])}?v={version}"
    return f"{address}&photo={photo.pk}" if photo else address


@lru_cache(maxsize=512)
def _jpeg(file_name: str, scene: str, seed: int, size: Size) -> bytes:
    content = BytesIO()
    _picture(file_name, scene, seed, size).save(
        content, "JPEG", quality=88, subsampling=2 if file_name else 0
    )
    return content.getvalue()


def _picture(file_name: str, scene: str, seed: int, size: Size) -> Image.Image:
    if file_name:
        try:
            with default_storage.open(file_name) as file, Image.open(file) as photo:
                photo.draft("RGB", (max(size), max(size)))  # a large JPEG decodes at a fraction of its size
                return ImageOps.fit(ImageOps.exif_transpose(photo).convert("RGB"), size)
        except (OSError, Image.DecompressionBombError) as error:
            logger.error("The photo %s cannot be shown: %s", file_name, error)
    return draw_landscape(scene, seed, size)

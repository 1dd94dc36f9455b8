"""A map of a proposal's faces, for print. It is drawn from what is stored, and fetches no tiles."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from io import BytesIO
from math import cos, radians
from pathlib import Path
from typing import cast

from django.conf import settings
from django.contrib.staticfiles import finders
from django.db.models import Avg, Count
from PIL import Image, ImageDraw

from billboards.inventory.models import Face, FaceQuerySet
from waypost.learning.globe import KILOMETRES_A_DEGREE

WIDTH, HEIGHT = 1600, 1000
LAND, WATER, STREET, OTHER_FACE, INK = "#f7f5f0", "#d5e7ee", "#d3cfc4", "#b9c2c8", "#55646e"
LEAST_KILOMETRES, MARGIN, AREAS_NAMED = 2, 1.25, 12
SCALES = [digit * 10**power for power in range(-1, 4) for digit in (1, 2, 5)]
Point = tuple[float, float]
Pin = tuple[float, float, str, str]


class Map:
    """North is up, and all the points fit."""

    def __init__(self, points: Sequence[Point]) -> None:
        norths, easts = zip(*points, strict=True)
        self._north, self._east = (min(norths) + max(norths)) / 2, (min(easts) + max(easts)) / 2
        self._squeeze = max(cos(radians(self._north)), 0.01)
        wide = (max(easts) - min(easts)) * self._squeeze * HEIGHT / WIDTH
        self._tall = MARGIN * max(max(norths) - min(norths), wide, LEAST_KILOMETRES / KILOMETRES_A_DEGREE)
        self._wide = self._tall * WIDTH / HEIGHT / self._squeeze
        self._across = self._tall * WIDTH / HEIGHT * KILOMETRES_A_DEGREE
        self._scale = max(each for each in SCALES if each <= self._across / 4)

    def pin(self, point: Point, text: str, look: str) -> Pin:
        north, east = point
        return 0.5 + (east - self._east) / self._wide, 0.5 - (north - self._north) / self._tall, text, look

    @cached_property
    def names(self) -> list[Pin]:
        """Of the areas with most faces, and of the scale."""
        centres = (
            self._in_view().exclude(area="").values_list("area").annotate(Avg("latitude"), Avg("longitude"))
        )
        areas = centres.annotate(count=Count("pk")).order_by("-count", "area")[:AREAS_NAMED]
        pins = [self.pin((north - self._tall * 0.04, east), area, "name") for area, north, east, _ in areas]
        scale = (0.03 + self._scale / self._across / 2, 0.93, f"{self._scale:g} km", "name")
        return [*(pin for pin in pins if 0.08 < pin[0] < 0.92 and pin[1] < 0.9), scale]

    @cached_property
    def ground(self) -> bytes:
        """A PNG of the streets where they are known, the other faces, and the scale."""
        shapes = list(_streets())
        picture = Image.new("RGB", (WIDTH, HEIGHT), WATER if self._has_land_in_view(shapes) else LAND)
        draw = ImageDraw.Draw(picture)
        for is_land, points in shapes:
            if is_land:
                draw.polygon([self._pixel(each) for each in points], LAND)
            else:
                draw.line([self._pixel(each) for each in points], STREET, 4, "curve")
        for point in self._in_view().values_list("latitude", "longitude"):
            draw.circle(self._pixel(cast(Point, point)), 5, OTHER_FACE)
        left, level = 0.03 * WIDTH, 0.96 * HEIGHT
        draw.line([left, level, left + self._scale / self._across * WIDTH, level], INK, 4)
        picture.save(saved := BytesIO(), "png", compress_level=3)
        return saved.getvalue()

    def _pixel(self, point: Point) -> Point:
        x, y, *_ = self.pin(point, "", "")
        return x * WIDTH, y * HEIGHT

    def _has_land_in_view(self, shapes: list[tuple[bool, list[Point]]]) -> bool:
        pixels = (self._pixel(point) for is_land, points in shapes if is_land for point in points)
        return any(0 <= x <= WIDTH and 0 <= y <= HEIGHT for x, y in pixels)

    def _in_view(self) -> FaceQuerySet:
        return Face.objects.filter(
            is_for_sale=True,
            latitude__range=(self._north - self._tall / 2, self._north + self._tall / 2),
            longitude__range=(self._east - self._wide / 2, self._east + self._wide / 2),
        )


def _streets() -> Iterator[tuple[bool, list[Point]]]:
    """The outlines of land and the lines of streets, if the pages' maps have them as a static file."""
    name = settings.MAP_STREETS.removeprefix(settings.STATIC_URL)
    if name == settings.MAP_STREETS or not (path := finders.find(name)):
        return
    for feature in json.loads(Path(path).read_bytes())["features"]:
        kind, parts = feature["geometry"]["type"], feature["geometry"]["coordinates"]
        for part in parts if kind.startswith("Multi") else [parts]:
            if is_land := kind.endswith("Polygon"):
                part = part[0]
            if "Point" not in kind:
                yield is_land, [(north, east) for east, north, *_ in part]

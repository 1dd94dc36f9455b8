"""150 faces on the main streets, denser and dearer downtown."""

from decimal import Decimal
from typing import Any

import numpy as np

from billboards.inventory.models import ROADSIDE_BILLBOARD, Face
from waypost.demo import city
from waypost.demo.context import TIMEZONE, Demo
from waypost.learning.globe import kilometres

ORDER = 10
URBAN_PANEL, BUS_SHELTER = 302, 303
TWO_FACED = 2
OPPOSITE = {"North": "South", "South": "North", "East": "West", "West": "East"}

# Code prefix: how many, the fields that they share, weekly impressions downtown, and dollars a thousand.
FORMATS: dict[str, tuple[int, dict[str, Any], int, float]] = {
    "BUL": (
        35,
        {"size": "48 x 14 ft", "production_charge": 850, "lead_days": 7, "minimum_days": 14},
        260_000,
        6,
    ),
    "POS": (
        45,
        {"size": "22.75 x 10.5 ft", "production_charge": 220, "lead_days": 3, "minimum_days": 7},
        120_000,
        5,
    ),
    "SHL": (25, {"size": "4 x 6 ft", "production_charge": 60, "venue_type": BUS_SHELTER}, 55_000, 5),
    "LED": (
        20,
        {"kind": "digital", "slots": 6, "size": "32 x 18 ft", "pixel_width": 1920, "pixel_height": 1080},
        240_000,
        4,
    ),
    "KSK": (
        25,
        {
            "kind": "digital",
            "slots": 6,
            "size": "27 x 48 in",
            "pixel_width": 1080,
            "pixel_height": 1920,
            "venue_type": URBAN_PANEL,
            "opens_at": 6,
        },
        70_000,
        5,
    ),
}


def seed(demo: Demo) -> None:
    random = demo.random("faces")
    faces = []
    for prefix, (count, shared, peak_impressions, cost_per_thousand) in FORMATS.items():
        for number in range(1, count * demo.scale + 1):
            street, fraction, point, bustle = _site(random, picky=shared.get("kind") == "digital")
            audience = peak_impressions * (0.35 + 0.65 * bustle) * random.lognormal(0, 0.2)
            rate = audience / 1000 * cost_per_thousand * random.lognormal(0, 0.12)
            face = Face(
                code=f"{prefix}-{number:03}",
                name=f"{100 + int(fraction * 290) * 10} {street}",
                latitude=round(point[0], 6),
                longitude=round(point[1], 6),
                area=city.area_at(point),
                timezone=TIMEZONE,
                facing=random.choice(_ways_along(street, fraction)),
                population=830_000,
                rate=Decimal(int(round(rate, -1))),
                **{"venue_type": ROADSIDE_BILLBOARD} | shared,
            )
            # With the dwell formula, each passer-by sees every ad in the loop.
            face.weekly_impressions = int(round(audience, -2)) * face.slots
            faces.append(face)
    for front, back in zip(faces[: TWO_FACED * 2 : 2], faces[1::2], strict=False):
        _put_behind(front, back)
    Face.objects.bulk_create(faces)


def _put_behind(front: Face, back: Face) -> None:
    """On one structure, so that they share a site and its lease."""
    back.latitude, back.longitude, back.area = front.latitude, front.longitude, front.area
    back.name, back.facing = f"{front.name}, reverse", OPPOSITE[front.facing]


def _ways_along(street: str, fraction: float) -> list[str]:
    """A face looks up or down its street."""
    north, east = np.abs(city.along(street, fraction + 0.01) - city.along(street, fraction - 0.01))
    return ["North", "South"] if north > east else ["East", "West"]


def _site(random: np.random.Generator, *, picky: bool) -> tuple[str, float, np.ndarray, float]:
    """A street, how far along it, the point, and how busy it is from 0 to 1."""
    while True:
        street, fraction = str(random.choice(list(city.streets()))), random.random()
        point = city.along(street, fraction)
        bustle = float(np.exp(-kilometres(point, city.DOWNTOWN) / 3))
        if random.random() < (bustle**2 if picky else 0.35 + bustle):
            return street, fraction, point, bustle

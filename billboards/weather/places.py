"""The one point at which each area's weather is asked for."""

from collections import defaultdict

import numpy as np
from django.db.models import Q

from billboards.audience.models import area_key, has_counts
from billboards.inventory.models import Face, FaceQuerySet
from billboards.weather.models import WeatherArea
from waypost.learning.globe import kilometres

FARTHEST_KILOMETRES = 50
DECIMALS = 2
"""About a kilometre, which is as fine as the forecast. A new screen then seldom moves the point."""


def forecast_faces() -> FaceQuerySet:
    return Face.objects.filter(Q(kind=Face.Kind.DIGITAL) | has_counts())


def wanted_areas() -> list[WeatherArea]:
    """Unsaved, as the faces now stand. One that has no point says why."""
    faces = defaultdict(list)
    for row in forecast_faces().order_by("pk").values_list("area", "code", "latitude", "longitude"):
        faces[area_key(row[0])].append(row)
    return [_area(key, rows) for key, rows in sorted(faces.items())]


def _area(key: str, rows: list[tuple]) -> WeatherArea:
    area = WeatherArea(key=key, name=rows[0][0].strip())
    if not (mapped := {code: point for _, code, *point in rows if None not in point}):
        area.problem = "None of its screens has coordinates."
        return area
    points = np.array(list(mapped.values()))
    middle = np.quantile(points, 0.5, axis=0, method="lower")
    away = kilometres(points, middle)
    if away.max() > FARTHEST_KILOMETRES:
        area.problem = (
            f"{list(mapped)[away.argmax()]} is {away.max():,.0f} km from its middle, too far to share one "
            "forecast. Correct its coordinates, or give it another area."
        )
    else:
        area.latitude, area.longitude = middle.round(DECIMALS).tolist()
    return area

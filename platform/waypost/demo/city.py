"""A sketch of San Francisco: its main streets, good to about a block, and its neighbourhoods."""

import json
from functools import cache
from importlib.resources import files

import numpy as np

from waypost.learning.globe import kilometres

DOWNTOWN = np.array([37.787, -122.407])
AREAS = {
    "Financial District": (37.793, -122.400),
    "Union Square": (37.787, -122.412),
    "SoMa": (37.777, -122.404),
    "North Beach": (37.803, -122.411),
    "Marina": (37.799, -122.435),
    "Western Addition": (37.779, -122.433),
    "Mission": (37.757, -122.416),
    "Castro": (37.759, -122.438),
    "Richmond": (37.781, -122.475),
    "Sunset": (37.749, -122.485),
    "Dogpatch": (37.759, -122.390),
    "Bayview": (37.731, -122.395),
    "Excelsior": (37.724, -122.440),
}


@cache
def streets() -> dict[str, np.ndarray]:
    """Each street's corners, as (corners, latitude and longitude)."""
    features = json.loads((files("waypost.demo") / "static/demo/streets.json").read_text())["features"]
    lines = [feature for feature in features if feature["geometry"]["type"] == "LineString"]
    return {line["properties"]["name"]: np.array(line["geometry"]["coordinates"])[:, ::-1] for line in lines}


def along(street: str, fraction: float) -> np.ndarray:
    corners = streets()[street]
    distances = np.concatenate([[0], kilometres(corners[1:], corners[:-1]).cumsum()])
    return np.array([np.interp(fraction * distances[-1], distances, axis) for axis in corners.T])


def area_at(point: np.ndarray) -> str:
    return list(AREAS)[kilometres(np.array(list(AREAS.values())), point).argmin()]

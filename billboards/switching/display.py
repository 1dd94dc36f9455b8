"""What the roadside pages share."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from billboards.inventory.models import Face
from waypost.learning.switching.reasons import Reason
from waypost.learning.switching.traffic import OUTSIDE, Grid

MOST_DOTS = 400
REASONS = {
    Reason.QUIET: "Hardly any tracked vehicle is expected",
    Reason.BEST_MATCH: "Suits the coming vehicles best",
    Reason.FRESH: "They have often seen the ad that suits them best",
    Reason.COORDINATED: "They are likely to see the better-suited ad elsewhere",
    Reason.OWED: "Its contract is owed plays",
    Reason.SCHEDULED: "No flexible share can be moved just now",
}


def markers_for(faces: Iterable[Face]) -> list[dict[str, Any]]:
    return [
        {"id": face.pk, "title": face.title, "latitude": face.latitude, "longitude": face.longitude}
        for face in faces
    ]


def dots(grid: Grid, points: np.ndarray) -> list[list[float]]:
    """Vehicles' coordinates, sorted so that no dot can be followed from one moment to the next."""
    shown = np.sort(points[grid.cells(points) != OUTSIDE][:MOST_DOTS])
    return np.column_stack(grid.coordinates(shown)).round(4).tolist()

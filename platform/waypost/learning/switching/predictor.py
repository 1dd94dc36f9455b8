"""The learned mobility model: from a vehicle's recent trail, the chance that it passes each site."""

from dataclasses import dataclass

import numpy as np

from waypost.learning.switching.traffic import CELL_METRES, TRAIL_SECONDS, Sightings

HEADINGS = 8
STANDING_METRES = 40
TABLE_ROWS = 8191
"""Places are hashed into one table, so the model's size does not depend on the area's."""
DAY_SECONDS = 86_400


def encode(sightings: Sightings) -> tuple[np.ndarray, np.ndarray]:
    """Rows of the table of places, as (sightings, places), and measurements, as (sightings, numbers)."""
    point, trail, age = sightings.point, sightings.trail, sightings.age
    velocity = trail[:, 1] / TRAIL_SECONDS[1]
    # Where it probably is by now, and where it is heading.
    now, soon = point + velocity * np.minimum(age, 60), point + velocity * (np.minimum(age, 60) + 60)
    compass = np.round(np.angle(velocity) / (2 * np.pi) * HEADINGS).astype(np.int64) % HEADINGS
    heading = np.where(np.abs(trail[:, 1]) < STANDING_METRES, HEADINGS, compass)
    places = [
        _place(now, CELL_METRES, 0),
        _place(soon, CELL_METRES, 1),
        _place(point, CELL_METRES / 4, 2),
        _place(point, CELL_METRES, 3 + heading),
    ]
    speeds = np.abs(trail) / TRAIL_SECONDS / 8
    motion = trail / TRAIL_SECONDS / 8 / np.sqrt(1 + speeds)
    hour = np.exp(2j * np.pi * sightings.time / DAY_SECONDS)
    pairs = np.column_stack([motion, _in_cell(point), _in_cell(now), hour, hour**2])
    numbers = [pairs.real, pairs.imag, np.sqrt(speeds), np.sqrt(age / 60), age > 90, sightings.lag / 60]
    return np.column_stack(places), np.column_stack(numbers).astype(np.float32)


def _place(points: np.ndarray, metres: float, kind: np.ndarray | int) -> np.ndarray:
    row, column = (np.floor(axis / metres).astype(np.int64) for axis in (points.imag, points.real))
    return (row * 7_368_787 + column * 104_729 + kind * 15_485_863) % 2_147_483_647 % TABLE_ROWS


def _in_cell(points: np.ndarray) -> np.ndarray:
    return 2 * (points.real / CELL_METRES % 1 + 1j * (points.imag / CELL_METRES % 1)) - (1 + 1j)


@dataclass(frozen=True)
class Predictor:
    sites: np.ndarray
    weights: dict[str, np.ndarray]

    def chances(self, sightings: Sightings, cell_now: np.ndarray) -> np.ndarray:
        """(sightings, sites)"""
        places, numbers = encode(sightings)
        weights = self.weights
        hidden = weights["places.weight"][places].sum(axis=1) + _layer(weights, "numbers", numbers)
        hidden = _layer(weights, "middle", np.maximum(hidden, 0))
        logits = _layer(weights, "cells", np.maximum(hidden, 0))
        return 1 / (1 + np.exp(-logits.clip(-20, 20)))


def _layer(weights: dict[str, np.ndarray], name: str, inputs: np.ndarray) -> np.ndarray:
    return inputs @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

"""Distances between places on the Earth."""

import math

import numpy as np

KILOMETRES_A_DEGREE = 111.2


def unit_vectors(points: np.ndarray) -> np.ndarray:
    """From (..., latitude and longitude) to (..., 3)."""
    latitude, longitude = np.moveaxis(np.radians(points), -1, 0)
    ring = np.cos(latitude)
    return np.stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)], axis=-1)


def kilometres(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """From each point to its partner, as numpy broadcasts them."""
    apart = np.linalg.norm(unit_vectors(points) - unit_vectors(others), axis=-1)
    return np.degrees(apart) * KILOMETRES_A_DEGREE


def kilometres_between(these: np.ndarray, those: np.ndarray, dtype: type = float) -> np.ndarray:
    """(these, those) for unit vectors; NaN where either is unknown.

    A straight line needs only one product, and at 1,000 km is 0.1% short of the way over the ground.
    """
    return np.sqrt(np.abs(2 - 2 * these @ those.T, dtype=dtype)) * math.degrees(KILOMETRES_A_DEGREE)

"""Inferring interests from the places where vehicles stop."""

import numpy as np
from scipy.spatial import KDTree

from waypost.learning.switching.traffic import Traffic

STOP_METRES, STOP_SECONDS = 75, 300
NEAR_METRES = 150
LEAST_STOPS, MOST_INTERESTS = 2, 5


def find_stops(traffic: Traffic, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The vehicle and point of each stay of five minutes or more. `times` are evenly spaced."""
    here, later = traffic.points_at(times), traffic.points_at(times + STOP_SECONDS)
    is_still = np.abs(later - here) < STOP_METRES
    vehicle, moment = np.nonzero(np.diff(is_still.astype(np.int8), prepend=0) > 0)
    return vehicle, here[vehicle, moment]


def infer_interests(
    vehicle: np.ndarray, stops: np.ndarray, places: np.ndarray, categories: np.ndarray
) -> list[tuple[int, int]]:
    """Pairs of vehicle and category: those that it stops at most, and more than once."""
    tree = KDTree(np.column_stack([places.real, places.imag]))
    distance, nearest = tree.query(np.column_stack([stops.real, stops.imag]))
    near = distance <= NEAR_METRES
    counts = np.zeros((vehicle.max(initial=0) + 1, categories.max() + 1), int)
    np.add.at(counts, (vehicle[near], categories[nearest[near]]), 1)
    rank = (-counts).argsort(axis=1, kind="stable").argsort(axis=1)
    return [
        (each, kind) for each, kind in np.argwhere((counts >= LEAST_STOPS) & (rank < MOST_INTERESTS)).tolist()
    ]

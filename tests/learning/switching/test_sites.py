import numpy as np
import pytest

from waypost.learning.switching.sites import ALL_SIDES, Sights, seen_at
from waypost.learning.switching.traffic import Grid, Traffic

GRID = Grid(37.7, -122.52, 20, 20)
FACE = 5000 + 5000j


def sights_at(points, bearings):
    return Sights.of(*GRID.coordinates(np.asarray(points)), bearings)


@pytest.mark.parametrize(
    ("start", "end", "seen_by"),
    [
        (2000j, -2000j, [0, ALL_SIDES]),  # from the north, between two ticks
        (20 - 2000j, 20 + 2000j, [90, 180, ALL_SIDES]),
        (2000 + 100j, -2000 + 100j, [0, 90, ALL_SIDES]),  # along the front of the north face
        (200 + 2000j, 200 - 2000j, []),  # in the same cell, but out of sight
        (50j, 2000j, [ALL_SIDES]),  # driving away from it
        (50j, 50j, [0, ALL_SIDES]),  # waiting in front of it
    ],
)
def test_a_face_is_seen_by_those_who_come_from_the_side_that_it_faces(start, end, seen_by):
    traffic = Traffic(GRID, np.zeros(2, int), np.array([0, 280]), FACE + np.array([start, end]), 1)
    bearings = np.array([0, 90, 180, 270, ALL_SIDES])

    seen = seen_at(sights_at([FACE] * 5, bearings), traffic, np.array([0, 300]))

    assert bearings[seen[0, :, 0]].tolist() == seen_by
    assert not seen[1].any()


def test_it_agrees_with_looking_many_times_a_second():
    random = np.random.default_rng(0)
    vehicle, time = np.mgrid[:60, :330:30].reshape(2, -1)
    points = FACE + random.uniform(-500, 500, (len(time), 2)) @ [1, 1j]
    faces, bearings = FACE + random.uniform(-700, 700, (30, 2)) @ [1, 1j], random.integers(360, size=30)
    bearings[:8] = ALL_SIDES
    traffic, sights = Traffic(GRID, vehicle, time, points, 60), sights_at(faces, bearings)

    offsets = traffic.points_at(np.arange(0, 300, 0.1)) - GRID.project(*sights.coordinates)[:, None, None]
    off_centre = np.abs(np.angle(offsets * np.exp(1j * np.radians(bearings - 90))[:, None, None], deg=True))
    looks = (off_centre[..., :-1] < 75) & (np.diff(np.abs(offsets)) <= 0) | (bearings == 360)[:, None, None]
    expected = (looks & (np.abs(offsets[..., :-1]) <= 150)).any(axis=2)

    assert 0.1 < expected.mean() < 0.9
    assert (seen_at(sights, traffic, np.array([0]))[0] != expected).mean() < 0.01

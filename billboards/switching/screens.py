"""Which screens take part, and where they stand."""

from collections.abc import Sequence

import numpy as np

from billboards.inventory.models import Face, FaceQuerySet
from billboards.switching.models import Network
from waypost.learning.switching.traffic import Grid


def mapped_screens() -> FaceQuerySet:
    return Face.objects.screens().mapped().order_by("pk")


def simulated_screens(network: Network | None = None) -> FaceQuerySet:
    """A network's screens, or all networks'. Until one is drawn, every screen on the map."""
    members = Network.faces.through.objects.filter(**{"network": network} if network else {})
    in_networks = mapped_screens().filter(pk__in=members.values("face"))
    return in_networks if network or in_networks.exists() else mapped_screens()


def switching_screens() -> FaceQuerySet:
    members = Network.faces.through.objects.filter(network__is_switching=True)
    return mapped_screens().filter(pk__in=members.values("face"))


def coordinates(faces: Sequence[Face]) -> np.ndarray:
    """(latitude and longitude, faces)"""
    return np.array([(face.latitude, face.longitude) for face in faces], float).reshape(-1, 2).T


def cells_of(faces: Sequence[Face], grid: Grid) -> np.ndarray:
    return grid.cells(grid.project(*coordinates(faces)))

"""How much of each face is sold on a day."""

from collections.abc import Sequence
from datetime import date
from enum import Enum

from billboards.inventory.listings import AnyFace, Listing
from billboards.inventory.models import Face
from billboards.occupancy.availability import free_slots


class Standing(Enum):
    FREE = "Free", "#0f766e"
    PARTLY_TAKEN = "Partly taken", "#d97706"
    TAKEN = "Taken", "#7e22ce"
    NOT_FOR_SALE = "Not for sale", "#6b7280"

    def __init__(self, label: str, colour: str) -> None:
        self.label, self.colour = label, colour


def standings(faces: Sequence[AnyFace], day: date) -> list[tuple[AnyFace, Standing]]:
    free = free_slots(faces, day, day)[:, 0].tolist()
    return [(face, _standing(face, slots)) for face, slots in zip(faces, free, strict=True)]


def _standing(face: Face | Listing, free: int) -> Standing:
    if free <= 0:
        return Standing.TAKEN
    if not face.is_for_sale:
        return Standing.NOT_FOR_SALE
    return Standing.FREE if free == face.slots else Standing.PARTLY_TAKEN

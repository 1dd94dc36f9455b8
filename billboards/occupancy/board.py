"""The occupancy board: faces by weeks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from billboards.inventory.models import Face
from billboards.occupancy.availability import free_slots
from billboards.occupancy.booking import WEEK
from billboards.occupancy.models import Reservation
from billboards.occupancy.windows import DAY

WEEKS = 13
LOUDEST_FIRST = (Reservation.Kind.MAINTENANCE, Reservation.Kind.HOLD, Reservation.Kind.CONTRACT)


@dataclass(frozen=True)
class Cell:
    monday: date
    percent: int
    """Of the week's slot-days, those that cannot be had all day."""
    reservations: list[Reservation]

    @property
    def kind(self) -> str:
        kinds = {reservation.kind for reservation in self.reservations}
        return next((kind for kind in LOUDEST_FIRST if kind in kinds), "")


def mondays_from(day: date) -> list[date]:
    return [day - day.weekday() * DAY + week * WEEK for week in range(WEEKS)]


def board(faces: Sequence[Face], mondays: list[date]) -> list[tuple[Face, list[Cell]]]:
    first, last = mondays[0], mondays[-1] + 6 * DAY
    free = free_slots(faces, first, last).clip(min=0).reshape(len(faces), len(mondays), 7).mean(axis=2)
    on_face = defaultdict(list)
    for reservation in Reservation.objects.filling().overlapping(first, last).filter(face__in=faces):
        on_face[reservation.face_id].append(reservation)

    def cell(face: Face, monday: date, free_that_week: float) -> Cell:
        sunday = monday + 6 * DAY
        during = [
            each for each in on_face[face.pk] if each.start <= sunday and (each.end or sunday) >= monday
        ]
        return Cell(monday, round(100 * (1 - free_that_week / face.slots)), during)

    return [
        (face, [cell(face, *week) for week in zip(mondays, by_week, strict=True)])
        for face, by_week in zip(faces, free, strict=True)
    ]

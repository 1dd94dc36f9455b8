"""What is free, for showing and recommending. Only `booking.occupy` can promise it."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
from django.db.models import Max

from billboards.inventory.models import Face
from billboards.occupancy.models import Reservation
from billboards.occupancy.windows import Window, dayparts_touched

MANY_FACES = 200  # past this, reading every reservation beats naming the faces in the query


def free_slots(faces: Sequence[Face], first: date, last: date) -> np.ndarray:
    """Slots that are free all day, as (faces, days), both dates included."""
    capacity = np.array([face.slots for face in faces], np.int16)
    return capacity[:, None] - _taken_slots(faces, first, last).max(axis=2)


def free_faces(faces: Sequence[Face], first: date, last: date) -> list[Face]:
    """Those with a slot free on every one of the days."""
    fewest = free_slots(faces, first, last).min(axis=1)
    return [face for face, slots in zip(faces, fewest, strict=True) if slots > 0]


class Calendar:
    """Some faces' occupation from a day on, read once to try many flights against."""

    def __init__(self, faces: Sequence[Face], first: date) -> None:
        stored = Reservation.objects.blocking().filter(face__in=faces).aggregate(Max("start"), Max("end"))
        # After the last date in any reservation, every week is like the one before.
        self._settled = max(filter(None, [first, *stored.values()])) + timedelta(days=2)
        self._first = first
        self._row_of = {face.pk: row for row, face in enumerate(faces)}
        self._taken = _taken_slots(faces, first, self._settled + timedelta(days=6))

    def fits(
        self, face: Face, start: date, end: date | None, slots: int, windows: Sequence[Window] = ()
    ) -> bool:
        a_week_settled = max(start, self._settled) + timedelta(days=7)
        last = min(end or a_week_settled, a_week_settled)
        taken = self._taken[self._row_of[face.pk]]
        return all(
            taken[self._column(day), part] + slots <= face.slots
            for day, part in dayparts_touched(windows, face.daypart_starts, max(start, self._first), last)
        )

    def _column(self, day: date) -> int:
        if day > self._settled:
            day = self._settled + timedelta(days=(day - self._settled).days % 7)
        return (day - self._first).days


def _taken_slots(faces: Sequence[Face], first: date, last: date) -> np.ndarray:
    """As (faces, days, dayparts)."""
    row_of = {face.pk: row for row, face in enumerate(faces)}
    days = (last - first).days + 1
    taken = np.zeros(
        (len(faces), days, max((len(face.daypart_starts) for face in faces), default=1)), np.int16
    )
    eve = first - timedelta(days=1)  # a window that opens then may run past midnight
    reservations = Reservation.objects.blocking().overlapping(eve, last)
    if len(faces) <= MANY_FACES:
        reservations = reservations.filter(face__in=row_of)
    columns = "face", "start", "end", "slots"
    # Most play all day, and are added up together: their slots go on at the start and off after the end.
    spans = [
        (row_of[face_id], max((start - first).days, 0), (min(end or last, last) - eve).days, slots)
        for face_id, start, end, slots in reservations.filter(windows=[]).values_list(*columns)
        if face_id in row_of
    ]
    rows, ons, offs, counts = np.array(spans, int).reshape(-1, 4).T
    changes = np.zeros((len(faces), days + 1), int)
    np.add.at(changes, (rows, ons), counts)
    np.subtract.at(changes, (rows, offs), counts)
    taken[:] = changes.cumsum(axis=1)[:, :days, None]

    for face_id, start, end, slots, windows in reservations.exclude(windows=[]).values_list(
        *columns, "windows"
    ):
        if (row := row_of.get(face_id)) is None:
            continue
        opening, hours = [Window.from_json(window) for window in windows], faces[row].daypart_starts
        for day, part in dayparts_touched(opening, hours, max(start, eve), min(end or last, last)):
            if first <= day <= last:
                taken[row, (day - first).days, part] += slots
    return taken

"""What is free, for showing and recommending. Only `booking.occupy` can promise it."""

import json
from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
from django.db.models import Max, TextField
from django.db.models.functions import Cast

from billboards.inventory.listings import AnyFace, Listing
from billboards.inventory.models import Face
from billboards.occupancy.models import Reservation
from billboards.occupancy.windows import Window, dayparts_touched

MANY_FACES = 200  # past this, reading every reservation beats naming the faces in the query


def free_slots(faces: Sequence[Face | Listing], first: date, last: date) -> np.ndarray:
    """Slots that are free all day, as (faces, days), both dates included. Below 0 where history overlaps."""
    capacity = np.array([face.slots for face in faces], np.int16)
    return capacity[:, None] - taken_slots(faces, first, last).max(axis=2)


def free_faces(faces: Sequence[AnyFace], first: date, last: date) -> list[AnyFace]:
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
        self._taken = taken_slots(faces, first, self._settled + timedelta(days=6))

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


def taken_slots(faces: Sequence[Face | Listing], first: date, last: date) -> np.ndarray:
    """As (faces, days, dayparts)."""
    row_of = {face.pk: row for row, face in enumerate(faces)}
    days = (last - first).days + 1
    taken = np.zeros(
        (len(faces), days, max((len(face.daypart_starts) for face in faces), default=1)), np.int16
    )
    eve = first - timedelta(days=1)  # a window that opens then may run past midnight
    reservations = Reservation.objects.filling().filter(goal=None, start__lte=last)
    if len(faces) <= MANY_FACES:
        reservations = reservations.filter(face__in=row_of)
    all_day = []
    # Windows come as text, since decoding thousands of empty lists would take half of the time.
    columns = "face", "start", "end", "slots", Cast("windows", TextField())
    rows = reservations.order_by().values_list(*columns)
    # Given both in one condition, SQLite would read every reservation that was ever made.
    for face_id, start, end, slots, windows in rows.filter(end__gte=eve).union(
        rows.filter(end=None), all=True
    ):
        if (row := row_of.get(face_id)) is None:
            continue
        end = min(end or last, last)
        if windows == "[]":
            all_day.append((row, max((start - first).days, 0), (end - eve).days, slots))
            continue
        opening = [Window.from_json(window) for window in json.loads(windows)]
        for day, part in dayparts_touched(opening, faces[row].daypart_starts, max(start, eve), end):
            if first <= day <= last:
                taken[row, (day - first).days, part] += slots
    return taken + _running_totals(all_day, len(faces), days)[:, :, None]


def _running_totals(spans: list[tuple[int, int, int, int]], face_count: int, days: int) -> np.ndarray:
    """As (faces, days). A span is a face's row, its first day, the day after its last, and its slots."""
    rows, ons, offs, slots = np.array(spans, int).reshape(-1, 4).T
    changes = np.zeros((face_count, days + 1), np.int16)
    np.add.at(changes, (rows, ons), slots)
    np.subtract.at(changes, (rows, offs), slots)
    return changes.cumsum(axis=1, dtype=np.int16)[:, :days]

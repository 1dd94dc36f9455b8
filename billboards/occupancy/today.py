from datetime import timedelta

from billboards.inventory.models import Face
from billboards.occupancy.availability import free_slots
from waypost.core.models import Installation
from waypost.core.tiles import Bars, Chart, day_names

WEEKS_AHEAD = 12


def _occupancy() -> Bars:
    today = Installation.current().today()
    faces = list(Face.objects.filter(is_for_sale=True).only("kind", "slots", "daypart_starts"))
    free = free_slots(faces, today, today + timedelta(weeks=WEEKS_AHEAD, days=-1))
    series = {}
    for label, is_digital in (("Static", False), ("Digital", True)):
        rows = [row for row, face in enumerate(faces) if face.is_digital == is_digital]
        if slots := sum(faces[row].slots for row in rows):
            free_by_week = free[rows].sum(axis=0).reshape(WEEKS_AHEAD, 7).mean(axis=1)
            series[label] = (100 - 100 * free_by_week / slots).round(1).tolist()
    return day_names(today + timedelta(weeks=week) for week in range(WEEKS_AHEAD)), series


TILES = [Chart("Occupancy in the coming weeks (% of slots)", 100, bars=_occupancy)]

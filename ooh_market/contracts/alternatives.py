"""What to offer in place of a line that has gone, or whose dates the face is not sold for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from billboards.inventory.listings import Listing
from billboards.inventory.models import Face
from billboards.occupancy.availability import Calendar
from billboards.occupancy.models import Reservation
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.plans import broken_rules, lines_gone
from ooh_market.pricing.rules import RULE_FIELDS, broken_rule
from waypost.learning.globe import kilometres_between, unit_vectors

PLACE_FIELDS = ("code", "name", "kind", "area", "latitude", "longitude", "slots", "daypart_starts")
DAYS_SEARCHED, FACES_SEARCHED, FACES_OFFERED = 180, 60, 3
PROMISED = "Its remaining time on these dates is promised to impression campaigns."
LINES_HELPED = 10  # at a time; the rest get their offers as these are settled


@dataclass(frozen=True)
class Obstacle:
    cause: str
    dates: tuple[date, date | None] | None = None
    """The nearest for which the same face can be had."""
    faces: Sequence[tuple[Face, float | None]] = ()
    """The nearest that can be had for the same dates, with their distances in kilometres."""


def obstacles(contract: Contract, lines: Sequence[ContractLine]) -> dict[int, Obstacle]:
    """For the lines of a plan that cannot be booked as they stand, by line id."""
    found: dict[int, Obstacle] = {}
    if not (contract.is_draft or contract.has_expired):
        return found
    gone, crowding = lines_gone(lines), _crowding_out(contract, lines)
    for line, rule in zip(lines, broken_rules(contract, lines), strict=True):
        taken = "It is no longer free for these dates." if line in gone else ""
        if cause := taken or rule or (PROMISED if line in crowding else ""):
            helped = len(found) < LINES_HELPED and not line.is_guaranteed
            found[line.pk] = alternatives(line, cause, besides=lines) if helped else Obstacle(cause)
    return found


def _crowding_out(contract: Contract, lines: Sequence[ContractLine]) -> list[ContractLine]:
    """Those whose slots are free, but needed for guaranteed impressions."""
    slots = [line for line in lines if not line.is_guaranteed]
    if not Reservation.objects.guaranteed().filter(face__in={line.face_id for line in slots}).exists():
        return []
    from billboards.guarantees.book import Part
    from billboards.guarantees.offers import crowding_out

    buyer = contract.advertiser.owner_key, contract.advertiser.industry
    wanted = [
        Part(
            line.face_id, line.start, line.end or date.max, tuple(line.play_windows), *buyer, slots=line.slots
        )
        for line in slots
    ]
    return [slots[at] for at in crowding_out(wanted)]


def alternatives(line: ContractLine, cause: str, besides: Sequence[ContractLine] = ()) -> Obstacle:
    nearby = _nearby(line.face, {each.face_id for each in besides})
    calendar = Calendar([line.face, *(face for face, _ in nearby)], line.face.today())
    in_the_way = Reservation.objects.guaranteed().filter(face__in=[line.face, *(face for face, _ in nearby)])
    promised = list(in_the_way.values_list("face", "start", "end")) if cause == PROMISED else []

    def can_be_had(face: Face, start: date, end: date | None) -> bool:
        if any(
            pk == face.pk and start <= (last or start) and first <= (end or first)
            for pk, first, last in promised
        ):
            return False
        slots = min(line.slots, face.slots)
        return not broken_rule(face, start, end) and calendar.fits(face, start, end, slots, line.play_windows)

    length = max(line.end - line.start, timedelta(days=line.face.minimum_days - 1)) if line.end else None
    around = max(line.start, line.face.today())
    starts = (around + timedelta(days) for days in sorted(range(DAYS_SEARCHED, -DAYS_SEARCHED, -1), key=abs))
    terms = ((start, None if length is None else start + length) for start in starts)
    return Obstacle(
        cause,
        dates=next((term for term in terms if can_be_had(line.face, *term)), None),
        faces=[each for each in nearby if can_be_had(each[0], line.start, line.end)][:FACES_OFFERED],
    )


def kilometres(
    faces: Sequence[Face | Listing], latitude: float | None, longitude: float | None
) -> np.ndarray:
    """Distances from a point; NaN where either position is unknown."""
    points = np.array([(latitude, longitude), *((face.latitude, face.longitude) for face in faces)], float)
    vectors = unit_vectors(points)
    return kilometres_between(vectors[:1], vectors[1:])[0]


def _nearby(face: Face, excluded: set[int]) -> list[tuple[Face, float | None]]:
    """Faces of the same kind, nearest first; without positions, those of the same area first."""
    others = list(
        Face.objects.filter(is_for_sale=True, kind=face.kind)
        .exclude(pk__in={face.pk, *excluded})
        .only(*PLACE_FIELDS, *RULE_FIELDS)
    )
    distances = kilometres(others, face.latitude, face.longitude)
    elsewhere = np.array([other.area != face.area for other in others])
    order = np.lexsort((elsewhere, distances))[:FACES_SEARCHED]
    return [(others[each], None if np.isnan(distances[each]) else float(distances[each])) for each in order]

"""The one function that writes the occupancy table."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from django.db import connection, transaction
from django.db.models import Max
from django.utils import timezone

from billboards.inventory.models import Change, Face
from billboards.occupancy.models import Claim, Reservation
from billboards.occupancy.windows import DAY, dayparts_touched
from waypost.errors import Conflict, Refusal

MAX_YEARS_AHEAD = 25
WEEK = timedelta(days=7)

Cell = tuple[int, date, int]  # face id, day, daypart


@dataclass(frozen=True)
class Clash:
    wanted: Reservation
    day: date
    """The first day that does not fit."""
    others: list[Reservation]

    def __str__(self) -> str:
        holders = ", ".join(sorted({other.label for other in self.others}))
        return f"{self.wanted.face.code} is taken on {self.day} by {holders}."


class Unavailable(Conflict):
    """Its message names who holds the faces, so it is for staff. Tell advertisers from `clashes`."""

    def __init__(self, clashes: list[Clash]) -> None:
        super().__init__(" ".join(map(str, clashes)))
        self.clashes = clashes


@transaction.atomic
def occupy(reservations: Sequence[Reservation]) -> None:
    """Save reservations as they now stand, and make the table agree: for all of them, or for none.

    New ones, changed dates, a confirmed hold and a release all come through here. Days that are over are
    not claimed, so a reservation that ended before it was entered is history, and may overlap others.
    """
    faces = lock_faces({reservation.face_id for reservation in reservations})
    _release_expired_holds(faces)
    Claim.objects.filter(reservation__in=[each.pk for each in reservations if each.pk]).delete()
    for reservation in reservations:
        reservation.face = faces[reservation.face_id]
        _settle_state(reservation)
    # A guarantee claims no slot. `guarantees.selling.keeping_guarantees` sees that enough time stays free.
    active = [each for each in reservations if each.state == Reservation.State.ACTIVE and each.slots]
    # Those already sold go first, so that a clash is always reported against the newcomer.
    claims = _pick_slots([*_open_ended(faces, besides=reservations), *active]) if active else []
    existing = [each for each in reservations if each.pk]
    Reservation.objects.bulk_create([each for each in reservations if not each.pk])
    for reservation in existing:
        reservation.save()
    _insert(claims)
    # A stored hold may have been a booking until now.
    only_holds = not existing and all(each.kind == Reservation.Kind.HOLD for each in reservations)
    Face.objects.filter(pk__in=faces).touch(Change.HOLD if only_holds else Change.PLAYOUT)


def lock_faces(face_ids: set[int]) -> dict[int, Face]:
    # In id order, against deadlock. Without the lock the table's key would still prevent overselling,
    # but racing writers would pick the same slot and refuse requests that fit.
    locked = Face.objects.select_for_update(no_key=True).filter(pk__in=face_ids).order_by("pk")
    return {face.pk: face for face in locked}


def _release_expired_holds(faces: dict[int, Face]) -> None:
    expired = Reservation.objects.filter(
        face__in=faces, state=Reservation.State.ACTIVE, expires_at__lte=timezone.now()
    )
    if ids := list(expired.values_list("pk", flat=True)):
        Claim.objects.filter(reservation__in=ids).delete()
        Reservation.objects.filter(pk__in=ids).update(state=Reservation.State.RELEASED)


def _settle_state(reservation: Reservation) -> None:
    face, end, today = reservation.face, reservation.end, reservation.face.today()
    reservation.claimed_through = None
    if end and end < reservation.start:
        raise Refusal(f"{face.code}: the last day, {end}, is before the first, {reservation.start}.")
    if reservation.state == Reservation.State.RELEASED:
        return
    if end and end < today:
        if not reservation.pk:
            reservation.state = Reservation.State.HISTORY
        return
    reservation.state = Reservation.State.ACTIVE
    if reservation.goal is not None:
        if reservation.slots or not (face.is_digital and end):
            raise Refusal(f"{face.code}: impressions are sold on screens, with a last day and no slots.")
    elif not 1 <= reservation.slots <= face.slots:
        raise Refusal(f"{face.code} has {face.slots} slot(s), so {reservation.slots} cannot be booked.")
    if (end or reservation.start).year > today.year + MAX_YEARS_AHEAD:
        raise Refusal(
            f"{face.code}: dates can be at most {MAX_YEARS_AHEAD} years ahead. "
            "Leave the end empty for a contract until further notice."
        )


def _open_ended(faces: dict[int, Face], besides: Sequence[Reservation]) -> list[Reservation]:
    others = list(
        Reservation.objects.filter(face__in=faces, state=Reservation.State.ACTIVE, end=None).exclude(
            pk__in=[each.pk for each in besides if each.pk]
        )
    )
    for reservation in others:
        reservation.face = faces[reservation.face_id]
    return others


def _horizons(reservations: list[Reservation]) -> dict[int, date]:
    """How far each face's open-ended reservations must be claimed to meet everything else on it.

    Windows repeat weekly, so whatever fits for a week past the last other date fits for ever.
    """
    face_ids = {each.face_id for each in reservations if each.end is None}
    stored = Reservation.objects.filter(face__in=face_ids, state=Reservation.State.ACTIVE).values("face")
    last_days: dict[int, list[date]] = defaultdict(list)
    for row in stored.annotate(last_start=Max("start"), last_end=Max("end")):
        last_days[row["face"]] += [row["last_start"], row["last_end"] or date.min]
    for reservation in reservations:
        last_days[reservation.face_id] += [reservation.end or reservation.start, reservation.face.today()]
    return {face_id: max(last_days[face_id]) + WEEK for face_id in face_ids}


def _cells_to_claim(reservation: Reservation, last: date) -> list[Cell]:
    """The cells from today, or from where its claims stop, in order."""
    face, done = reservation.face, reservation.claimed_through
    first_claimed = max(face.today(), done + DAY if done else date.min)
    # A window that opened the evening before may still be open.
    first_opening = max(reservation.start, first_claimed - DAY)
    touched = dayparts_touched(reservation.play_windows, face.daypart_starts, first_opening, last)
    last_claimed = last + DAY if reservation.end else last
    return sorted((face.pk, day, part) for day, part in touched if first_claimed <= day <= last_claimed)


def _pick_slots(reservations: list[Reservation]) -> list[tuple[Cell, int, Reservation]]:
    horizons = _horizons(reservations)
    wanted = [(each, _cells_to_claim(each, each.end or horizons[each.face_id])) for each in reservations]
    taken = _stored_claims([cells for _, cells in wanted if cells])
    claims, clashes = [], []
    for reservation, cells in wanted:
        capacity = reservation.face.slots
        full = next((cell for cell in cells if len(taken[cell]) + reservation.slots > capacity), None)
        if full:
            clashes.append(Clash(reservation, full[1], _reservations(list(taken[full].values()))))
            continue
        for cell in cells:
            for slot in [slot for slot in range(capacity) if slot not in taken[cell]][: reservation.slots]:
                taken[cell][slot] = reservation
                claims.append((cell, slot, reservation))
    if clashes:
        raise Unavailable(clashes)
    for reservation in reservations:
        if reservation.end is None:
            reservation.claimed_through = max(
                horizons[reservation.face_id], reservation.claimed_through or date.min
            )
            Reservation.objects.filter(pk=reservation.pk).update(claimed_through=reservation.claimed_through)
    return claims


def _stored_claims(cell_lists: list[list[Cell]]) -> dict[Cell, dict[int, Reservation | int]]:
    """Who has each slot, by cell, over the faces and days that these sorted lists span."""
    taken: dict[Cell, dict[int, Reservation | int]] = defaultdict(dict)
    if cell_lists:
        span = min(cells[0][1] for cells in cell_lists), max(cells[-1][1] for cells in cell_lists)
        stored = Claim.objects.filter(day__range=span, face__in={cells[0][0] for cells in cell_lists})
        for face_id, day, part, slot, holder in stored.values_list(
            "face", "day", "daypart", "slot", "reservation"
        ):
            taken[face_id, day, part][slot] = holder
    return taken


def _reservations(holders: list[Reservation | int]) -> list[Reservation]:
    stored = Reservation.objects.filter(pk__in=[each for each in holders if isinstance(each, int)])
    return [*stored, *(each for each in holders if isinstance(each, Reservation))]


def _insert(claims: list[tuple[Cell, int, Reservation]]) -> None:
    # Plain rows: a year of a whole screen is thousands of claims, and model instances would dominate.
    rows = sorted(
        (face, day.isoformat(), part, slot, holder.pk) for (face, day, part), slot, holder in claims
    )
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {Claim._meta.db_table} (face_id, day, daypart, slot, reservation_id) "
            "VALUES (%s, %s, %s, %s, %s)",
            rows,
        )


def block_for_maintenance(face: Face, first: date, last: date | None, reason: str) -> Reservation:
    """Claim the whole face. Raises `Unavailable`, which names the holders, if any of it is sold."""
    if last and last < face.today():
        raise Refusal("Those days are over.")
    reservation = Reservation(
        face=face,
        kind=Reservation.Kind.MAINTENANCE,
        label=f"Maintenance: {reason}"[:300],
        start=first,
        end=last,
        slots=face.slots,
    )
    occupy([reservation])
    return reservation


def lift_maintenance(reservation: Reservation) -> None:
    """Free the face from today. The days that it was down stay on record."""
    if reservation.kind != Reservation.Kind.MAINTENANCE:
        raise Refusal(f"{reservation} is not maintenance. Change it on its contract’s page.")
    yesterday = reservation.face.today() - DAY
    if reservation.start > yesterday:
        reservation.state = Reservation.State.RELEASED
    else:
        reservation.end = min(reservation.end or yesterday, yesterday)
    occupy([reservation])

"""Making work orders, and recording what came of them."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from uuid import UUID, uuid4

from django.core.files import File
from django.db import transaction
from django.dispatch import Signal
from django.urls import reverse

from billboards.crews.models import Crew, Outage, WorkOrder, WorkReport, today
from billboards.delivery.models import Posting
from billboards.delivery.postings import crew_work, record_posting, record_removal
from billboards.inventory.models import Face
from billboards.occupancy.models import Flight
from billboards.occupancy.windows import DAY
from waypost.core.batches import batched
from waypost.core.mail import absolute_url
from waypost.core.pictures import inspect_picture
from waypost.core.serving import EXTENSIONS
from waypost.core.sql import take_turn
from waypost.core.tokens import hash_of, new_token
from waypost.errors import Conflict, Refusal

Kind, Status = WorkOrder.Kind, WorkOrder.Status
DAYS_AHEAD = timedelta(days=7)
MOST_PHOTOS = 12

outage_saved = Signal()
"""Sent so that whoever sold the face can credit the days that were lost."""


def new_link(crew: Crew) -> str:
    """Any earlier one stops working. Only its hash is kept, so it is shown this once."""
    token = new_token()
    crew.token_hash = hash_of(token)
    crew.save()
    return absolute_url(reverse("crew:page", args=[token]))


def place(orders: list[WorkOrder]) -> list[WorkOrder]:
    """Save new orders. One without a crew goes to the first that covers its area."""
    crews = {area: crew for crew in Crew.objects.reverse() for area in crew.areas}
    for order in orders:
        order.crew = order.crew or crews.get(order.face.area)
    return WorkOrder.objects.bulk_create(orders)


@transaction.atomic
def follow_bookings() -> None:
    """Order the coming week's postings and removals, and move or close those whose bookings changed."""
    take_turn("work orders")
    work = crew_work(today() + DAYS_AHEAD)
    wanted = {(pk, Kind.POSTING if goes_up else Kind.REMOVAL): due for pk, due, goes_up in work}
    waiting = WorkOrder.objects.unfinished().filter(kind__in=[Kind.POSTING, Kind.REMOVAL])
    recorded = Posting.objects.filter(flight__in=waiting.values("flight"))
    posted = set(recorded.values_list("flight", flat=True))
    removed = set(recorded.exclude(removed_on=None).values_list("flight", flat=True))
    for order in waiting.select_for_update():
        due = wanted.pop((order.flight_id, order.kind), None)  # type: ignore[arg-type]
        stored = WorkOrder.objects.filter(pk=order.pk)
        if due:
            if due != order.due:
                stored.update(due=due)
        elif order.flight_id in (posted if order.kind == Kind.POSTING else removed):
            stored.update(status=Status.DONE)  # the office recorded it on the posting list
        elif order.status == Status.OPEN:
            stored.update(status=Status.CANCELLED)
    for some in batched(wanted.items()):
        flights = Flight.objects.select_related("reservation__face").in_bulk([pk for (pk, _), _ in some])
        place(
            [
                WorkOrder(kind=kind, flight=flights[pk], face=flights[pk].reservation.face, due=due)
                for (pk, kind), due in some
            ]
        )


def order_work(kind: str, face: Face, due: date, **details: object) -> WorkOrder:
    """A repair or a change of copy. Postings and removals order themselves."""
    flight = None
    if kind == Kind.CHANGE:
        flight = Flight.objects.on_air(due, due).filter(reservation__face=face).first()
        if face.is_digital or not flight:
            raise Refusal(f"{face.code} has no poster on {due}, so there is no copy to change.")
    return place([WorkOrder(kind=kind, face=face, flight=flight, due=due, **details)])[0]


def order_new_copy(flights: Iterable[Flight]) -> None:
    """For each of these whose poster is up, unless that is ordered already."""
    up = Flight.objects.on_air(today(), today()).filter(pk__in=[each.pk for each in flights])
    up = up.filter(posting__isnull=False, posting__removed_on=None).select_related("reservation__face")
    ordered = WorkOrder.objects.unfinished().filter(kind=Kind.CHANGE).values("flight")
    needing = up.exclude(pk__in=ordered)
    place([WorkOrder(kind=Kind.CHANGE, flight=each, face=each.reservation.face) for each in needing])


@transaction.atomic
def save_outage(outage: Outage) -> None:
    """One that is not over gets a repair order."""
    is_new = outage.pk is None
    outage.save()
    if is_new and not outage.last:
        order_work(
            Kind.REPAIR, outage.face, max(outage.first, today()), outage=outage, instructions=outage.what
        )
    outage_saved.send(Outage)


@transaction.atomic
def assign(order: WorkOrder, crew: Crew | None) -> None:
    """One that could not be done is tried again."""
    _lock_unfinished(order)
    order.crew, order.status = crew, Status.OPEN
    order.save()


@transaction.atomic
def cancel(order: WorkOrder) -> None:
    _lock_unfinished(order)
    if order.follows_booking and order.status == Status.OPEN:
        raise Refusal("This order follows its booking. Change the contract, and the order changes too.")
    order.status = Status.CANCELLED
    order.save()


def _lock_unfinished(order: WorkOrder) -> None:
    order.refresh_from_db(from_queryset=WorkOrder.objects.select_for_update())
    if order.status in (Status.DONE, Status.CANCELLED):
        raise Conflict(f"That order is {order.get_status_display().lower()} already.")


def report_work(
    order: WorkOrder,
    day: date,
    *,
    by: str,
    photos: Sequence[File] = (),
    reason: str = "",
    note: str = "",
    key: UUID | None = None,
) -> WorkReport:
    """Record it as done or, with a reason, as not. One that cannot count as done waits for the office."""
    if len(photos) > MOST_PHOTOS:
        raise Refusal(f"A report takes at most {MOST_PHOTOS} photos.")
    names = [_name_to_store(photo) for photo in photos]  # decoding must not hold up other writers
    with transaction.atomic():
        take_turn("work orders")
        order.refresh_from_db(from_queryset=WorkOrder.objects.select_for_update())
        if key and (earlier := WorkReport.objects.filter(key=key).first()):
            return earlier
        report = WorkReport(key=key or uuid4(), order=order, by=by[:100], day=day, reason=reason, note=note)
        if not reason:
            try:
                with transaction.atomic():
                    _carry_out(order, day, photos)
            except Refusal as refusal:
                report.problem = str(refusal)[:400]
        report.save()
        for photo, name in zip(photos, names, strict=True):
            report.photos.create(file=File(photo, name))
        if not (reason or report.problem):
            order.status = Status.DONE
        elif order.status == Status.OPEN or (report.problem and order.status == Status.CANCELLED):
            order.status = Status.FAILED
        order.save()
    return report


def _carry_out(order: WorkOrder, day: date, photos: Sequence[File]) -> None:
    if day > order.face.today():
        raise Refusal(f"{day} is still to come.")
    if order.status == Status.DONE:  # the day that was recorded first stands
        return
    if order.flight and order.kind == Kind.POSTING:
        record_posting(order.flight, day, photos[0] if photos else None)
    elif order.flight and order.kind == Kind.REMOVAL:
        record_removal(order.flight, day)
    elif order.outage and not order.outage.last:
        order.outage.last = max(day - DAY, order.outage.first)
        save_outage(order.outage)


def _name_to_store(photo: File) -> str:
    if not (picture := inspect_picture(photo)):
        raise Refusal(f"“{photo.name}” is not a JPEG, PNG or WebP photo.")
    photo.seek(0)
    return f"{uuid4().hex}.{EXTENSIONS[f'image/{picture.format}']}"

"""Writing, answering, hiding and deleting a review. Each locks the trip first, as bookings do."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from etourism.bookings.models import Booking, Status
from etourism.bookings.notices import tell_traveller
from etourism.bookings.seats import lock_trip, reread
from etourism.catalogue.models import Trip
from etourism.reviews.models import PERSONAL_FIELDS, Review, Reviews
from etourism.reviews.ratings import recount
from waypost.api.models import RememberedAnswer
from waypost.errors import Conflict

INVITED_AFTER, INVITED_UNTIL = timedelta(hours=12), timedelta(days=7)
"""From the trip's end. The wait lets a guide finish checking in."""


def has_travelled(booking: Booking) -> bool:
    """Where nobody on a departure was checked in, its guide kept no list, and all count as present."""
    departure = booking.departure
    if booking.status != Status.CONFIRMED or not booking.ends_at or booking.ends_at > timezone.now():
        return False
    if booking.checked_in_at or not departure:
        return True
    return not departure.cancelled_at and not departure.bookings.exclude(checked_in_at=None).exists()


def review_of(booking: Booking) -> Review | None:
    return Review.objects.filter(booking=booking).first()


def can_review(booking: Booking) -> bool:
    """Not once they have asked us to forget them."""
    return bool(booking.name) and not booking.is_to_be_erased and has_travelled(booking)


@transaction.atomic
def write(booking: Booking, stars: int, text: str = "", author: str = "") -> Review:
    """A booking has one review, so writing again changes it. It is then new to staff again."""
    reread(booking)
    review = review_of(booking)
    if not review and not can_review(booking):
        raise Conflict(_("Only those who went on the trip can review it, once it is over."))
    if review and review.hidden_because:
        raise Conflict(_("This review is hidden, and can no longer be changed."))
    assert booking.date
    review = review or Review(trip=booking.trip, booking=booking, travelled_on=booking.date)
    if (review.stars, review.text, review.author) != (stars, text, author):
        review.stars, review.text, review.author = stars, text, author
        review.language, review.written_at, review.is_read = get_language() or "", timezone.now(), False
        review.save()
        recount([review.trip_id])
    return review


@transaction.atomic
def delete(reviews: Reviews) -> None:
    """At their authors' wish. Nothing of them stays, and their stars no longer count."""
    for review in reviews.order_by("trip"):
        lock_trip(review.trip_id)
        for answer in RememberedAnswer.objects.filter(body__id=review.pk, body__has_key="travelled_on"):
            answer.blank(PERSONAL_FIELDS)
        review.delete()
        recount([review.trip_id])


def reply(review: Review, text: str) -> None:
    """An empty one takes the reply down."""
    _settle(review, reply=text)


def hide(review: Review, reason: str) -> None:
    _settle(review, hidden_because=reason)


def show(review: Review) -> None:
    _settle(review, hidden_because="")


def mark_read(review: Review) -> None:
    _settle(review)


@transaction.atomic
def _settle(review: Review, **fields: str) -> None:
    lock_trip(review.trip_id)
    if not Review.objects.filter(pk=review.pk).exists():
        raise Conflict("Its author has deleted this review.")
    for name, value in (fields | {"is_read": True}).items():
        setattr(review, name, value)
    review.save(update_fields=[*fields, "is_read"])
    recount([review.trip_id])


def invite_travellers() -> int:
    """Each is asked once, and only while the trip is fresh."""
    now, longest = timezone.now(), Trip.objects.aggregate(of=Max("duration"))["of"] or timedelta()
    earliest = now.date() - INVITED_UNTIL - longest - timedelta(days=2)
    unasked = Booking.objects.confirmed().filter(review_asked_at=None, review=None).exclude(email="")
    recent = unasked.filter(date__range=(earliest, now.date())).select_related("trip", "departure")
    due = [
        each.pk
        for each in recent.iterator()
        if each.ends_at and INVITED_AFTER <= now - each.ends_at <= INVITED_UNTIL
    ]
    return sum(_invite(Booking.objects.get(pk=each)) for each in due)


@transaction.atomic
def _invite(booking: Booking) -> bool:
    reread(booking)
    if booking.review_asked_at or not can_review(booking):
        return False
    booking.review_asked_at = timezone.now()
    booking.save(update_fields=["review_asked_at"])
    tell_traveller(booking, "review")
    return True

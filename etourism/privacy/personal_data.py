"""Downloading and deleting all that is kept about a visitor."""

from datetime import timedelta
from typing import Any

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from auditlog.context import disable_auditlog
from auditlog.models import LogEntry
from django.db import transaction
from django.utils import timezone

from etourism.bookings.models import PERSONAL_FIELDS, Booking, Bookings
from etourism.bookings.seats import lock_trip
from etourism.catalogue.models import Trip
from etourism.privacy.choices import reset
from etourism.reviews import reviewing
from etourism.reviews.models import Review
from etourism.visitors.models import Click, Visitor
from etourism.visitors.recording import MOST_KEPT
from waypost.accounts.models import User
from waypost.core.models import Mail, MailQuerySet

EXPORT_FORMAT = 1
OF_A_REVIEW = "stars", "text", "author", "language", "written_at", "reply", "hidden_because"
LAST_MAIL_KEPT = timedelta(days=1)
"""The mail that says a request has ended needs time to go out."""


def export(visitor: Visitor | None, user: User | None) -> dict[str, Any]:
    """An account has data of its own even if the site never made a visitor for it."""
    account = _account(user) if user else {"account": None}
    return {"format": EXPORT_FORMAT, **account, **(_visits(visitor) if visitor else {})}


def _account(user: User) -> dict[str, Any]:
    return {
        "account": user.email,
        "account_details": {
            **{field: getattr(user, field) for field in ("name", "date_joined", "last_login")},
            "addresses": list(EmailAddress.objects.filter(user=user).values("email", "verified")),
            "second_factors": list(Authenticator.objects.filter(user=user).values("type", "created_at")),
            "changes": list(LogEntry.objects.get_for_object(user).values("timestamp", "changes")),
        },
        # Without bodies: their links prove that one can read the address's mail.
        "account_mail": list(_account_mail(user).values("created_at", "recipient", "subject")),
    }


def _visits(visitor: Visitor) -> dict[str, Any]:
    def names(trip_ids: list[int]) -> list[str]:
        return [str(trip) for trip in Trip.objects.filter(pk__in=trip_ids)]

    actions = Click.log.filter(visitor=visitor).order_by("time")
    return {
        **{field: getattr(visitor, field) for field in ("created_at", "age", "gender", "consent", "source")},
        "in_control_group": bool(visitor.is_control),
        **{field: names(getattr(visitor, field)) for field in MOST_KEPT},
        "actions": list(actions.values("time", "kind", "trip_id", "trip__name", "position", "source")),
        "lists_shown": list(visitor.served_lists.order_by("pk").values("served_at", "placement", "trip_ids")),
        "searches_that_found_nothing": list(visitor.failed_searches.values("text", "count", "last_at")),
        "requests": [_booking(each) for each in visitor.bookings.filter(is_request=True)],
        "bookings": [_booking(each) for each in visitor.bookings.filter(is_request=False)],
        "mail": [message for booking in visitor.bookings.all() for message in _mail(booking)],
    }


def export_booking(booking: Booking) -> dict[str, Any]:
    """For whoever has its private link."""
    return {"format": EXPORT_FORMAT, "bookings": [_booking(booking)], "mail": _mail(booking)}


def _mail(booking: Booking) -> list[Any]:
    """Without the link that confirms an address, which only its owner may read."""
    sent = booking.mail().exclude(body__contains=f"/{booking.token}/confirm/")
    return list(sent.values("created_at", "recipient", "subject", "body"))


def _booking(booking: Booking) -> dict[str, Any]:
    kept = (
        "reference",
        "date",
        "start_time",
        "party_size",
        "children",
        "price",
        "status",
        "method",
        "language",
    )
    learned = "source", "placement", "position", "checked_in_at", "review_asked_at"
    return {
        "trip__name": booking.trip.name,
        **{field: getattr(booking, field) for field in (*kept, *PERSONAL_FIELDS, *learned)},
        "lines": [
            {"name": line.label, "quantity": line.quantity, "each": line.each} for line in booking.lines
        ],
        "payments": list(booking.payments.values("day", "amount", "method")),
        "review": Review.objects.filter(booking=booking).values(*OF_A_REVIEW).first(),
    }


def _settled(bookings: Bookings) -> Bookings:
    """Those that no longer need their traveller: the trip is over or off, and no refund is owed."""
    live, now = bookings.holding_seats().select_related("trip", "departure"), timezone.now()
    not_over = [each.pk for each in live if not each.ends_at or each.ends_at > now]
    return bookings.exclude(pk__in=not_over).exclude(pk__in=bookings.owed_a_refund())


@transaction.atomic
def erase_bookings(bookings: Bookings) -> None:
    """Each keeps its name and address until its trip is over and no refund is owed."""
    for trip_id in sorted(set(bookings.values_list("trip", flat=True))):
        lock_trip(trip_id)  # before any booking's row, and so that no review is being written
    reviewing.delete(Review.objects.filter(booking__in=bookings))
    bookings.update(is_to_be_erased=True)
    for booking in _settled(bookings):
        booking.erase_traveller()


@transaction.atomic
def erase(visitor: Visitor, *, keep_choice: bool = False) -> None:
    """`keep_choice` is for an account that stays, and would be remembered by default.

    An empty visitor then keeps Off or "this visit only" in force on all its devices.
    """
    reset(visitor)
    erase_bookings(visitor.bookings.all())
    user_id, key, consent = visitor.user_id, visitor.key, visitor.consent
    visitor.delete()
    if keep_choice and consent in (Visitor.Consent.OFF, Visitor.Consent.THIS_VISIT):
        Visitor.objects.create(user_id=user_id, key=key, consent=consent)


@transaction.atomic
def erase_account(user: User) -> None:
    """The audit log holds its address too: in its own entries, and as the author of its requests'."""
    _account_mail(user).delete()
    LogEntry.objects.get_for_object(user).delete()
    LogEntry.objects.filter(actor=user).update(actor_email=None, remote_addr=None)
    with disable_auditlog():
        user.delete()


def finish_erasing() -> int:
    """Erase the requests that were still to come when their travellers deleted their data, and are over."""
    waiting = Booking.objects.filter(is_to_be_erased=True)
    over = _settled(waiting).exclude(closed_at__gt=timezone.now() - LAST_MAIL_KEPT)
    for request in over:
        request.erase_traveller()
    return len(over)


def _account_mail(user: User) -> MailQuerySet:
    """Not all mail to its addresses: anyone can open an account under another person's."""
    addresses = {user.email, *EmailAddress.objects.filter(user=user).values_list("email", flat=True)}
    return Mail.objects.filter(recipient__in=addresses, created_at__gte=user.date_joined).linking_to(
        "/accounts/"
    )

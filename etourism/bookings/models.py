import datetime
from datetime import time, timedelta
from decimal import Decimal
from math import ceil
from typing import Any

from auditlog.registry import auditlog
from django.conf import settings
from django.db import models
from django.db.models import Case, Count, F, Q, Sum, When
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from etourism.bookings.quotes import EXTRA, GROUP, Line, Party, tax_in, total
from etourism.catalogue.models import Departure, Terms, Trip
from etourism.visitors.models import ServedList, Visitor
from waypost.api.models import RememberedAnswer
from waypost.core.models import Mail, MailQuerySet
from waypost.core.money import money_field
from waypost.core.phrasebooks import language_name
from waypost.core.tokens import new_token, readable_code
from waypost.ledger.models import WrittenOnce, WrittenOnceQuerySet

PERSONAL_FIELDS = ("name", "email", "phone", "travellers", "pickup", "message", "reply")
ZERO = Decimal(0)


def new_reference() -> str:
    return readable_code(8)


class Status(models.TextChoices):
    HELD = "held", _("Seats held")
    WAITING = "waiting", _("Waiting for an answer")
    CONFIRMED = "confirmed", _("Confirmed")
    DECLINED = "declined", _("Declined")
    CANCELLED = "cancelled", _("Cancelled")
    EXPIRED = "expired", _("Expired")


UNSETTLED = (Status.HELD, Status.WAITING)
"""These keep their seats only until `expires_at`."""
ENDED = (Status.DECLINED, Status.CANCELLED, Status.EXPIRED)


class Method(models.TextChoices):
    CARD = "card", _("Card")
    TRANSFER = "transfer", _("Bank transfer")
    ON_THE_DAY = "on_the_day", _("On the day")


def sales() -> dict[str, Any]:
    """Aggregates over bookings. Revenue is what travellers pay, with tax: prices, and the fees kept."""
    sold = Q(status=Status.CONFIRMED)
    return {
        "requests": Count("pk", filter=Q(is_request=True)),
        "bookings": Count("pk", filter=sold),
        "revenue": Sum(Case(When(sold, then="price"), default="kept"), default=ZERO),
    }


class Bookings(models.QuerySet["Booking"]):
    def waiting(self) -> "Bookings":
        return self.filter(status=Status.WAITING, expires_at__gt=timezone.now())

    def overdue(self) -> "Bookings":
        return self.filter(status__in=UNSETTLED, expires_at__lte=timezone.now())

    def confirmed(self) -> "Bookings":
        return self.filter(status=Status.CONFIRMED)

    def holding_seats(self) -> "Bookings":
        """What has run out holds nothing, whether or not a job has marked it yet."""
        return self.filter(
            Q(status=Status.CONFIRMED) | Q(status__in=UNSETTLED, expires_at__gt=timezone.now())
        )

    def placed(self) -> "Bookings":
        """Without the checkouts that were left before any details were given."""
        return self.exclude(is_request=False, method="")

    def unpaid(self) -> "Bookings":
        return self.confirmed().filter(is_billed=True, paid__lt=F("price"))

    def owed_a_refund(self) -> "Bookings":
        overpaid = Q(status=Status.CONFIRMED, paid__gt=F("price")) | Q(status__in=ENDED, paid__gt=F("kept"))
        return self.filter(overpaid, paid__gt=0)


class Booking(Terms):
    """A party's seats, with the prices and terms that stood when it asked for them.

    One that waits for the operator's answer is a request. Prices include tax.
    """

    reference = models.CharField(max_length=12, unique=True, default=new_reference)
    trip = models.ForeignKey(Trip, models.PROTECT, related_name="bookings")
    departure = models.ForeignKey(Departure, models.SET_NULL, null=True, blank=True, related_name="bookings")
    date = models.DateField(null=True, blank=True, db_index=True, help_text="Empty means any date.")
    party_size = models.PositiveSmallIntegerField()
    children = models.PositiveSmallIntegerField(default=0, help_text="Of the party.")

    name = models.CharField(max_length=200, blank=True)
    email = models.EmailField(blank=True)
    phone = models.CharField(max_length=40, blank=True)
    travellers = models.TextField("other travellers", blank=True, help_text="A name on each line.")
    pickup = models.CharField(max_length=200, blank=True)
    message = models.TextField(blank=True)
    language = models.CharField(max_length=15, blank=True, help_text="Of the traveller's mail.")

    price = money_field("price for the party", null=True, blank=True)
    stored_lines = models.JSONField("lines", default=list, blank=True)
    tax_percent = models.DecimalField(max_digits=6, decimal_places=3, default=ZERO)
    is_billed = models.BooleanField(
        default=False, help_text="Otherwise its money is settled outside Waypost."
    )
    method = models.CharField("to be paid by", max_length=10, choices=Method, blank=True)
    paid = money_field(default=ZERO, help_text="Its payments, less its refunds.")
    kept = money_field(default=ZERO, help_text="The fee that was kept when it ended.")
    balance_asked_at = models.DateTimeField(null=True, blank=True)
    is_in_books = models.BooleanField(default=False, help_text="The ledger has all that it will earn.")

    is_request = models.BooleanField("made on request", default=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING, db_index=True)
    reply = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    expires_at = models.DateTimeField()
    closed_at = models.DateTimeField("answered or ended at", null=True, blank=True)
    checked_in_at = models.DateTimeField(null=True, blank=True)
    review_asked_at = models.DateTimeField(null=True, blank=True)

    token = models.CharField(max_length=40, unique=True, default=new_token)
    visitor = models.ForeignKey(Visitor, models.SET_NULL, null=True, blank=True, related_name="bookings")
    is_to_be_erased = models.BooleanField(
        default=False, db_index=True, help_text="Its traveller deleted their data while it was still to come."
    )
    is_learned_from = models.BooleanField(default=False, help_text="Its visitor let the ranker learn then.")
    source = models.CharField(
        max_length=100, blank=True, db_index=True, help_text="What brought the visitor."
    )
    placement = models.CharField("found in", max_length=10, choices=ServedList.Placement, blank=True)
    position = models.PositiveIntegerField(null=True, blank=True)
    is_control = models.BooleanField("in the control group", null=True, blank=True)

    objects = Bookings.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Booking {self.reference}"

    def get_absolute_url(self) -> str:
        return reverse("trips:request" if self.is_request else "trips:booking", args=[self.token])

    def today(self) -> datetime.date:
        return self.trip.today()

    @property
    def admin_address(self) -> str:
        return reverse("admin:trip_request", args=[self.pk])

    @property
    def state(self) -> Status:
        has_run_out = self.status in UNSETTLED and self.expires_at <= timezone.now()
        return Status.EXPIRED if has_run_out else Status(self.status)

    @property
    def has_ended(self) -> bool:
        return self.state in ENDED

    @property
    def other_language(self) -> str:
        """Its name, where staff should write to the traveller in another than their own."""
        return "" if self.language in ("", settings.LANGUAGE_CODE) else language_name(self.language, "en")

    @property
    def minutes_held(self) -> int:
        return ceil((self.expires_at - timezone.now()) / timedelta(minutes=1))

    @property
    def start_time(self) -> time | None:
        return self.departure.start_time if self.departure else None

    @property
    def party(self) -> Party:
        return Party(self.party_size - self.children, self.children)

    @property
    def lines(self) -> list[Line]:
        if not self.stored_lines and self.price is not None:  # a request stored with only its total
            return [Line(GROUP, "", 1, self.price)]
        return [Line(kind, name, quantity, Decimal(each)) for kind, name, quantity, each in self.stored_lines]

    @property
    def extras(self) -> list[Line]:
        return [line for line in self.lines if line.kind == EXTRA]

    def set_lines(self, lines: list[Line]) -> None:
        """The price is always their sum. Without a fare, it is on request."""
        self.stored_lines = [[*line[:3], str(line.each)] for line in lines]
        self.price = total(lines)

    @property
    def charge(self) -> Decimal:
        """All that the traveller pays for it, as things stand."""
        return self.kept if self.has_ended else self.price or ZERO

    @property
    def tax(self) -> Decimal:
        return tax_in(self.charge, self.tax_percent)

    @property
    def balance(self) -> Decimal:
        return max(ZERO, self.charge - self.paid) if self.is_billed and not self.has_ended else ZERO

    @property
    def refund_owed(self) -> Decimal:
        return max(ZERO, self.paid - self.charge)

    @property
    def refunded(self) -> Decimal:
        return -sum((each.amount for each in self.payments.all() if each.amount < 0), ZERO)

    @property
    def balance_day(self) -> "datetime.date | None":
        """By the terms. Whoever pays on the day has until `balance_due_on`."""
        return self.date and self.date - timedelta(days=self.balance_days)

    @property
    def balance_due_on(self) -> "datetime.date | None":
        return self.date if self.method == Method.ON_THE_DAY else self.balance_day

    @property
    def due_later(self) -> Decimal:
        return self.balance - self.due_now

    @property
    def due_now(self) -> Decimal:
        """What is left of the deposit or, from the day that the balance is due, of the price."""
        if self.method == Method.ON_THE_DAY and self.date and self.date > self.today():
            return ZERO
        return min(self.balance, max(ZERO, self.first_payment(self.charge, self.date) - self.paid))

    @property
    def has_started(self) -> bool:
        return self.date is not None and self.trip.has_started(self.date, self.start_time)

    @property
    def ends_at(self) -> datetime.datetime | None:
        """Without both a start time and a duration, it lasts until its last day is over."""
        if self.date is None:
            return None
        zone, length, day = self.trip.zone, self.trip.duration, timedelta(days=1)
        if self.start_time and length:
            return datetime.datetime.combine(self.date, self.start_time, zone) + length
        return datetime.datetime.combine(self.date, time.min, zone) + day * ceil((length or day) / day)

    @property
    def can_cancel(self) -> bool:
        return not self.has_ended and not self.has_started and not self.checked_in_at

    def mail(self) -> MailQuerySet:
        """The traveller's and the operator's."""
        return Mail.objects.linking_to(f"/{self.token}/", self.admin_address)

    def erase_traveller(self) -> None:
        """The trip, date and amounts stay, for the operator's figures."""
        self.mail().delete()
        for answer in RememberedAnswer.objects.filter(body__id=self.pk, body__has_key="party_size"):
            answer.blank(field for field in PERSONAL_FIELDS if field in (answer.body or ()))
        erased = dict.fromkeys(PERSONAL_FIELDS, "") | {"is_to_be_erased": False}
        for field, value in erased.items():
            setattr(self, field, value)
        self.save(update_fields=erased)


class BookingPayment(WrittenOnce):
    """Money that came in or, if negative, went back. It names nobody."""

    booking = models.ForeignKey(Booking, models.PROTECT, related_name="payments")
    day = models.DateField()
    amount = money_field()
    method = models.CharField(max_length=10, choices=Method)

    objects = WrittenOnceQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{'Refund' if self.amount < 0 else 'Payment'} {self.pk}"


# The audit log is never erased, so nothing personal goes into it.
auditlog.register(Booking, include_fields=["trip", "date", "party_size", "price", "status", "paid", "kept"])

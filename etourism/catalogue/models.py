from collections.abc import Iterable
from datetime import date, datetime, time
from decimal import Decimal
from functools import cached_property
from typing import Any, Self
from zoneinfo import ZoneInfo

from auditlog.registry import auditlog
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Upper
from django.urls import reverse
from django.utils import timezone
from django.utils.text import slugify

from etourism.glossary.lookup import Glossary, current_glossary
from etourism.glossary.models import Translation
from waypost.core.models import PERCENT, Installation, SettingsModel
from waypost.core.money import money_field, round_money
from waypost.core.time_zones import zone_name_at
from waypost.core.validators import validate_timezone

USUAL_PARTY = 2
"""Prices compare by what each of so many travellers pays."""


def _days(verbose_name: str, **options: Any) -> Any:
    return models.PositiveSmallIntegerField(verbose_name, validators=[MaxValueValidator(730)], **options)


class Terms(models.Model):
    """When a traveller pays, and what cancelling costs. A booking keeps a copy of its trip's."""

    FIELDS = (
        "deposit_percent",
        "balance_days",
        "free_cancellation_days",
        "cancellation_percent",
        "no_refund_days",
    )

    deposit_percent = models.PositiveSmallIntegerField(
        "deposit, %",
        default=100,
        validators=[MinValueValidator(1), MaxValueValidator(100)],
        help_text="100 takes the whole price at once.",
    )
    balance_days = _days("balance due, days before", default=30)
    free_cancellation_days = _days("free cancellation, days before", default=1)
    cancellation_percent = models.PositiveSmallIntegerField(
        "cancellation fee after that, %", default=0, validators=PERCENT, help_text="Of the price."
    )
    no_refund_days = _days(
        "no refund, days before", null=True, blank=True, help_text="With fewer days left, nothing goes back."
    )

    class Meta:
        abstract = True

    def today(self) -> date:
        """Where the trip leaves from."""
        raise NotImplementedError

    def first_payment(self, price: Decimal, day: date | None) -> Decimal:
        """The deposit, or the whole price once the balance for a trip on that day is due."""
        is_near = day is not None and (day - self.today()).days <= self.balance_days
        return price if is_near else round_money(price * self.deposit_percent / 100)

    def fee_percent(self, day: date | None) -> int:
        """What it costs to cancel, today, a trip on that day."""
        if day is None:
            return 0
        left = (day - self.today()).days
        if self.no_refund_days is not None and left < self.no_refund_days:
            return 100
        return self.cancellation_percent if left < self.free_cancellation_days else 0


class Trip(Terms):
    class PricePer(models.TextChoices):
        PERSON = "person"
        GROUP = "group"

    code = models.CharField(max_length=100)
    name = models.CharField(max_length=300, blank=True)
    category = models.CharField(max_length=100, blank=True)
    country = models.CharField(max_length=100, blank=True)
    city = models.CharField(max_length=100, blank=True)
    duration = models.DurationField(null=True, blank=True)
    price_min = money_field("lowest price", null=True, blank=True)
    price_max = money_field("highest price", null=True, blank=True)
    price_per = models.CharField(max_length=10, choices=PricePer, default=PricePer.PERSON)
    group_size = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="How many people a group's price covers."
    )
    child_price = money_field(null=True, blank=True, help_text="Empty: children pay what adults do.")
    child_age = models.PositiveSmallIntegerField(
        "oldest child's age", default=12, validators=[MinValueValidator(1), MaxValueValidator(25)]
    )
    is_instant = models.BooleanField(
        "booked at once",
        default=False,
        help_text="Otherwise on request. It needs card keys, or another way to pay under Site settings.",
    )
    meeting_point = models.CharField(max_length=300, blank=True, help_text="Shown on the ticket.")
    has_pickup = models.BooleanField("offers pickup", default=False, help_text="Checkout asks where.")
    description = models.TextField(blank=True)
    itinerary = models.TextField(blank=True, help_text="A line for each day or stop.")
    latitude = models.FloatField(null=True, blank=True)
    longitude = models.FloatField(null=True, blank=True)
    timezone = models.CharField(
        "time zone",
        max_length=64,
        blank=True,
        validators=[validate_timezone],
        help_text="Of its dates and start times. Left empty, it follows the coordinates, or else Settings.",
    )
    photo = models.ImageField(upload_to="trips/", blank=True)
    notes = models.JSONField(default=dict, blank=True, help_text="Imported columns that no field takes.")
    is_hidden = models.BooleanField("hidden", default=False)
    is_featured = models.BooleanField("featured", default=False)
    changed_at = models.DateTimeField(auto_now=True, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Upper("code"), name="one_trip_a_code", violation_error_message="Another trip has this code."
            )
        ]

    def __str__(self) -> str:
        return self.name or f"{self.category} {self.code}".strip()

    def get_absolute_url(self) -> str:
        return reverse("trips:trip", args=[self.pk, slugify(str(self.local))[:60] or "trip"])

    @property
    def local(self) -> "LocalTrip":
        return LocalTrip(self, current_glossary())

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone) if self.timezone else Installation.current().zone

    def today(self) -> date:
        return timezone.localdate(timezone=self.zone)

    def has_started(self, day: date, start_time: time | None) -> bool:
        """What has no start time can be booked or cancelled until its day is over."""
        return datetime.combine(day, start_time or time.max, self.zone) <= timezone.now()

    def zone_if_moved(self, latitude: float | None, longitude: float | None) -> str:
        """Its zone follows its coordinates. One that was given holds until they move to another zone."""
        old, new = zone_name_at(self.latitude, self.longitude), zone_name_at(latitude, longitude)
        has_moved = old and new and old != new
        return new if has_moved or self.timezone in ("", old) else self.timezone

    @property
    def place(self) -> str:
        return _place(self.city, self.country)

    @property
    def from_price(self) -> Decimal | None:
        return self.price_max if self.price_min is None else self.price_min

    def price_on(self, departure: "Departure | None") -> Decimal | None:
        return self.from_price if departure is None or departure.price is None else departure.price

    def child_price_on(self, departure: "Departure | None") -> Decimal | None:
        """Never more than an adult pays, on a date that is cheaper than usual."""
        own = (
            self.child_price if departure is None or departure.child_price is None else departure.child_price
        )
        adult = self.price_on(departure)
        return None if own is None or adult is None else min(own, adult)

    def groups_for(self, party_size: int) -> int:
        return -(-party_size // (self.group_size or party_size))

    def lowest_price(self, dated_prices: Iterable[Decimal | None]) -> Decimal | None:
        """What "from" says, given the prices of the departures that can still be had."""
        return min((price for price in (self.from_price, *dated_prices) if price is not None), default=None)

    def party_price(self, price: Decimal, party_size: int) -> Decimal:
        """What a party pays at one of this trip's prices. A large party may need several groups."""
        if self.price_per == self.PricePer.PERSON:
            return price * party_size
        return price * self.groups_for(party_size)

    def price_each(self, price: Decimal | None) -> Decimal | None:
        return None if price is None else self.party_price(price, USUAL_PARTY) / USUAL_PARTY


def days_by_zone() -> dict[str, date]:
    """Today's date, for each `timezone` that a trip has."""
    zones = Trip.objects.order_by("timezone").values_list("timezone", flat=True).distinct()
    return {zone: Trip(timezone=zone).today() for zone in zones}


def is_past(days: dict[str, date]) -> Q:
    """For departures and bookings: that their date is over where their trip is."""
    past = Q(pk__in=[])
    for today in set(days.values()):
        past |= Q(date__lt=today, trip__timezone__in=[zone for zone, day in days.items() if day == today])
    return past


class LocalTrip:
    """A trip's text in a glossary's language, as far as it is translated. Its `str` is the name."""

    def __init__(self, trip: Trip, glossary: Glossary) -> None:
        self._trip, self._glossary = trip, glossary
        self.category, self.city, self.country, self.meeting_point = (
            glossary.phrase(part, getattr(trip, part))
            for part in ("category", "city", "country", "meeting_point")
        )
        self.place = _place(self.city, self.country)

    def __str__(self) -> str:
        name = self._glossary.names.get(self._trip.pk, self._trip.name)
        return name or f"{self.category} {self._trip.code}".strip()

    @cached_property
    def translations(self) -> dict[str, Translation]:
        """By part. Descriptions and itineraries are too long to keep in memory for every language."""
        return (
            {each.part: each for each in self._glossary.stored.filter(trip=self._trip)}
            if self._glossary.language
            else {}
        )

    @property
    def description(self) -> str:
        return self._long("description")

    @property
    def itinerary(self) -> str:
        return self._long("itinerary")

    @property
    def is_model_translated(self) -> bool:
        return any(each.is_model_translated for each in self.translations.values())

    def _long(self, part: str) -> str:
        return self.translations[part].text if part in self.translations else getattr(self._trip, part)


def _place(city: str, country: str) -> str:
    return ", ".join(dict.fromkeys(filter(None, (city, country))))


class TripPhoto(models.Model):
    """A further photo for a trip's gallery."""

    trip = models.ForeignKey(Trip, models.CASCADE, related_name="photos")
    image = models.ImageField(upload_to="trips/")
    caption = models.CharField(max_length=200, blank=True, help_text="Also read aloud by screen readers.")
    order = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["order", "id"]

    def __str__(self) -> str:
        return self.caption or f"Photo {self.pk}"


class Extra(models.Model):
    """Something that a party may add to its booking, at most once for each traveller."""

    trip = models.ForeignKey(Trip, models.CASCADE, related_name="extras")
    name = models.CharField(max_length=100)
    price = money_field("price each")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["trip", "name"], name="one_extra_a_name")]

    def __str__(self) -> str:
        return self.name


class Departures(models.QuerySet["Departure"]):
    def running(self) -> Self:
        return self.filter(cancelled_at=None)


class Departure(models.Model):
    trip = models.ForeignKey(Trip, models.CASCADE, related_name="departures")
    date = models.DateField()
    start_time = models.TimeField(null=True, blank=True)
    seats = models.PositiveIntegerField(null=True, blank=True, help_text="Empty means no limit.")
    price = money_field(null=True, blank=True)
    child_price = money_field(null=True, blank=True)
    cancelled_at = models.DateTimeField(null=True, blank=True, editable=False)
    cancellation_note = models.TextField(blank=True, editable=False)
    guide_token = models.CharField(max_length=40, blank=True, db_index=True, editable=False)

    objects = Departures.as_manager()

    class Meta:
        ordering = ["date", F("start_time").asc(nulls_first=True)]
        constraints = [
            models.UniqueConstraint(fields=["trip", "date", "start_time"], name="one_departure_a_time"),
            models.UniqueConstraint(
                fields=["trip", "date"],
                condition=Q(start_time=None),
                name="one_untimed_departure_a_day",
                violation_error_message="The trip leaves on that day already. Give this one a start time.",
            ),
        ]
        indexes = [
            models.Index(fields=["date", "id"], name="departures_by_date"),
            models.Index(
                fields=["date"], condition=Q(cancelled_at__isnull=False), name="departures_cancelled"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.trip}, {self.key.replace('T', ' ')}"

    @property
    def key(self) -> str:
        """Names it among its trip's, in a form: 2027-03-04, or 2027-03-04T09:30."""
        return f"{self.date}T{self.start_time:%H:%M}" if self.start_time else str(self.date)

    @property
    def has_started(self) -> bool:
        return self.trip.has_started(self.date, self.start_time)


class SiteSettings(SettingsModel):
    headline = models.CharField(
        max_length=80, blank=True, help_text="Above the search. Empty gives the usual one."
    )
    languages = models.JSONField("other languages", default=list, blank=True)
    answer_days = models.PositiveSmallIntegerField(
        "days to answer a request",
        default=3,
        validators=[MinValueValidator(1), MaxValueValidator(60)],
        help_text="A request holds its seats this long, then expires.",
    )
    hold_minutes = models.PositiveSmallIntegerField(
        "minutes to check out",
        default=30,
        validators=[MinValueValidator(5), MaxValueValidator(240)],
        help_text="Checkout holds the seats this long.",
    )
    transfer_details = models.TextField(
        "bank details for transfers", blank=True, help_text="With these, travellers may pay by transfer."
    )
    takes_payment_on_the_day = models.BooleanField("travellers may pay on the day", default=False)
    bills_requests = models.BooleanField(
        "ask for payment on trips that are on request",
        default=False,
        help_text="When you confirm a request. Otherwise you settle its money outside Waypost.",
    )
    invites_reviews = models.BooleanField(
        "invite travellers to review", default=True, help_text="By one mail, soon after their trip."
    )
    tax_percent = models.DecimalField(
        "tax in trips' prices, %",
        max_digits=6,
        decimal_places=3,
        null=True,
        blank=True,
        validators=PERCENT,
        help_text="Prices include it. Empty takes the rate under Settings.",
    )
    control_percent = models.PositiveSmallIntegerField(
        "control group, %",
        default=5,
        validators=[MaxValueValidator(50)],
        help_text="This share of those who agree to be remembered sees plain popularity. 0 adds no more.",
    )

    class Meta:
        verbose_name = verbose_name_plural = "trip site settings"


auditlog.register(SiteSettings)
auditlog.register(Trip, exclude_fields=["changed_at"])
auditlog.register(Extra)
auditlog.register(Departure, exclude_fields=["guide_token"])

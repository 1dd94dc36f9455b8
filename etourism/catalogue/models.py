from collections.abc import Iterable
from decimal import Decimal

from auditlog.registry import auditlog
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.functions import Upper
from django.urls import reverse
from django.utils.text import slugify

from waypost.core.models import SettingsModel
from waypost.core.money import money_field

USUAL_PARTY = 2
"""Prices compare by what each of so many travellers pays."""


class Trip(models.Model):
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
    description = models.TextField(blank=True)
    itinerary = models.TextField(blank=True, help_text="A line for each day or stop.")
    latitude = models.FloatField(null=True, blank=True)
    longitude = models.FloatField(null=True, blank=True)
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
        return reverse("trips:trip", args=[self.pk, slugify(str(self))[:60] or "trip"])

    @property
    def place(self) -> str:
        return ", ".join(dict.fromkeys(filter(None, (self.city, self.country))))

    @property
    def from_price(self) -> Decimal | None:
        return self.price_max if self.price_min is None else self.price_min

    def price_on(self, departure: "Departure | None") -> Decimal | None:
        return self.from_price if departure is None or departure.price is None else departure.price

    def lowest_price(self, dated_prices: Iterable[Decimal | None]) -> Decimal | None:
        """What "from" says, given the prices of the departures that can still be had."""
        return min((price for price in (self.from_price, *dated_prices) if price is not None), default=None)

    def party_price(self, price: Decimal, party_size: int) -> Decimal:
        """What a party pays at one of this trip's prices. A large party may need several groups."""
        if self.price_per == self.PricePer.PERSON:
            return price * party_size
        return price * -(-party_size // (self.group_size or party_size))

    def price_each(self, price: Decimal | None) -> Decimal | None:
        return None if price is None else self.party_price(price, USUAL_PARTY) / USUAL_PARTY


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


class Departure(models.Model):
    trip = models.ForeignKey(Trip, models.CASCADE, related_name="departures")
    date = models.DateField()
    seats = models.PositiveIntegerField(null=True, blank=True, help_text="Empty means no limit.")
    price = money_field(null=True, blank=True)

    class Meta:
        ordering = ["date"]
        constraints = [models.UniqueConstraint(fields=["trip", "date"], name="one_departure_a_day")]
        indexes = [models.Index(fields=["date", "id"], name="departures_by_date")]

    def __str__(self) -> str:
        return f"{self.trip}, {self.date}"


class SiteSettings(SettingsModel):
    headline = models.CharField(
        max_length=80, blank=True, help_text="Above the search. Empty gives the usual one."
    )
    answer_days = models.PositiveSmallIntegerField(
        "days to answer a request",
        default=3,
        validators=[MinValueValidator(1), MaxValueValidator(60)],
        help_text="A request holds its seats this long, then expires.",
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
auditlog.register(Departure)

from datetime import date
from decimal import Decimal

from auditlog.registry import auditlog
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from billboards.inventory.models import Face, RatePeriod
from billboards.inventory.venues import venue_names
from ooh_market.advertisers.models import Advertiser
from waypost.core.models import PERCENT
from waypost.core.money import money_field


class Season(models.Model):
    """A change to the rates on the days that it covers. Seasons that overlap compound."""

    name = models.CharField(max_length=100)
    first_day = models.DateField()
    last_day = models.DateField()
    repeats_yearly = models.BooleanField(default=False)
    percent = models.DecimalField(
        max_digits=5,
        decimal_places=2,
        validators=[MinValueValidator(-100), MaxValueValidator(900)],
        help_text="25 adds a quarter to the rate, and -10 takes a tenth off.",
    )
    kind = models.CharField(max_length=10, choices=Face.Kind, blank=True, help_text="Empty means both.")
    area = models.CharField(max_length=100, blank=True, help_text="Empty means everywhere.")

    class Meta:
        ordering = ["first_day"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if not (self.first_day and self.last_day):
            return
        if self.last_day < self.first_day:
            raise ValidationError({"last_day": "The last day is before the first."})
        if self.repeats_yearly and (self.last_day - self.first_day).days >= 365:
            raise ValidationError({"last_day": "A season that repeats must be shorter than a year."})

    def applies_to(self, face: Face) -> bool:
        return self.kind in ("", face.kind) and self.area.casefold() in ("", face.area.casefold())

    def covers(self, day: date) -> bool:
        if not self.repeats_yearly:
            return self.first_day <= day <= self.last_day
        first, last, this = ((each.month, each.day) for each in (self.first_day, self.last_day, day))
        return first <= this <= last if first <= last else this >= first or this <= last


class Discount(models.Model):
    """A standing discount. A line gets the best one that it qualifies for."""

    name = models.CharField(max_length=100)
    percent = models.DecimalField(max_digits=5, decimal_places=2, validators=PERCENT)
    minimum_days = models.PositiveSmallIntegerField(default=1, help_text="The shortest flight that gets it.")
    advertiser = models.ForeignKey(
        Advertiser, models.CASCADE, null=True, blank=True, related_name="+", help_text="Empty means everyone."
    )

    class Meta:
        ordering = ["minimum_days"]

    def __str__(self) -> str:
        return self.name


auditlog.register(Season)
auditlog.register(Discount)


class DatedAmount(models.Model):
    """What one slot of a face costs from a day on, or for some days.

    One with no last day holds until the face's next such one. One with a last day comes before those,
    and overlaps no other. `pricing.cards` reads them, and `pricing.dating` writes them.
    """

    face = models.ForeignKey(Face, models.CASCADE, related_name="+", db_index=False)
    first_day = models.DateField()
    last_day = models.DateField(null=True, blank=True, help_text="Empty means until the next change.")
    amount = money_field(validators=[MinValueValidator(0)], help_text="For one slot, if digital.")
    period = models.CharField(
        "per", max_length=10, choices=RatePeriod, help_text="The face's rate period when this was set."
    )

    class Meta:
        abstract = True
        ordering = ["-first_day", "face_id", "pk"]
        indexes = [models.Index(fields=["face", "first_day"])]

    def __str__(self) -> str:
        return f"{self.face.code}, {self.first_day} to {self.last_day or 'the next change'}"


class DatedRate(DatedAmount):
    """It takes the place of the face's own rate."""


class Floor(DatedAmount):
    """The least that is taken without an owner's approval, after discounts and commission. Zero is none."""


class CpmScope(models.Model):
    """The screens and days that a price for a thousand impressions is for."""

    area = models.CharField(max_length=100, blank=True, help_text="Empty means everywhere.")
    venue_type = models.PositiveIntegerField(
        null=True, blank=True, help_text="An OpenOOH 1.1 id, which takes in its children. Empty means all."
    )
    first_day = models.DateField(null=True, blank=True, help_text="Empty means from the start.")
    last_day = models.DateField(null=True, blank=True, help_text="Empty means until the next change.")

    class Meta:
        abstract = True

    def __str__(self) -> str:
        venue = venue_names().get(self.venue_type or 0, self.venue_type or "All screens")
        return f"{venue} in {self.area}" if self.area else str(venue)

    def clean(self) -> None:
        if self.first_day and self.last_day and self.last_day < self.first_day:
            raise ValidationError({"last_day": "The last day is before the first."})

    def covers(self, day: date) -> bool:
        return (self.first_day or day) <= day <= (self.last_day or day)


class CpmRate(CpmScope):
    """What a thousand impressions cost. Advertisers are offered only the screens that one covers."""

    cpm = money_field(
        "CPM",
        validators=[MinValueValidator(Decimal("0.01"))],
        help_text="For a thousand impressions, before seasons, discounts and tax.",
    )

    class Meta:
        verbose_name = "CPM rate"
        ordering = ["area", "venue_type", "pk"]


class CpmFloor(CpmScope):
    """The least that a campaign pays without an owner's approval."""

    cpm = money_field(
        "CPM",
        validators=[MinValueValidator(0)],
        help_text="For a thousand impressions, after discounts and commission. Zero is no floor.",
    )

    class Meta:
        verbose_name = "CPM floor"
        ordering = ["area", "venue_type", "pk"]


auditlog.register(DatedRate)
auditlog.register(Floor)
auditlog.register(CpmRate)
auditlog.register(CpmFloor)

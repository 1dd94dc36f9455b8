from datetime import date
from decimal import Decimal

from auditlog.registry import auditlog
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from billboards.inventory.models import Face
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


class CpmRate(models.Model):
    """What a thousand impressions cost. Advertisers are offered only the screens that one covers."""

    cpm = money_field(
        "CPM",
        validators=[MinValueValidator(Decimal("0.01"))],
        help_text="For a thousand impressions, before seasons, discounts and tax.",
    )
    area = models.CharField(max_length=100, blank=True, help_text="Empty means everywhere.")
    venue_type = models.PositiveIntegerField(
        null=True, blank=True, help_text="An OpenOOH 1.1 id, which takes in its children. Empty means all."
    )

    class Meta:
        verbose_name = "CPM rate"
        ordering = ["area", "venue_type", "pk"]

    def __str__(self) -> str:
        venue = venue_names().get(self.venue_type or 0, self.venue_type or "All screens")
        return f"{venue} in {self.area}" if self.area else str(venue)


auditlog.register(CpmRate)

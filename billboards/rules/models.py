from typing import Any

from auditlog.registry import auditlog
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from billboards.audience.models import Condition
from billboards.inventory.models import SCREENS_ONLY, Face, FaceQuerySet
from billboards.occupancy.models import Flight
from waypost.learning.audience.weather import weather_kind


class Rule(models.Model):
    """A hard rule, for one screen or for all."""

    face = models.ForeignKey(
        Face,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        limit_choices_to=SCREENS_ONLY,
        verbose_name="screen",
        help_text="Empty means every screen.",
    )

    class Meta:
        abstract = True

    def screens(self) -> FaceQuerySet:
        """Those whose schedules it may change."""
        return Face.objects.filter(pk=self.face_id) if self.face_id else Face.objects.screens()

    def applies_to(self, face: Face) -> bool:
        return self.face_id in (None, face.pk)


def category_key(category: str) -> str:
    """Equal for two spellings of one industry."""
    return " ".join(category.casefold().split())


class CategoryRule(Rule):
    category: Any

    class Meta:
        abstract = True

    def covers(self, *categories: str) -> bool:
        return category_key(self.category) in map(category_key, categories)


class CategoryBan(CategoryRule):
    category = models.CharField(
        max_length=100, help_text="An advertiser's industry or a creative's category."
    )
    venue_type = models.PositiveIntegerField(
        null=True, blank=True, help_text="An OpenOOH 1.1 id, which takes in its children. Empty means all."
    )
    from_hour = models.PositiveSmallIntegerField(
        default=0, validators=[MaxValueValidator(23)], help_text="The local hour. Equal hours mean all day."
    )
    until_hour = models.PositiveSmallIntegerField(default=0, validators=[MaxValueValidator(23)])

    def __str__(self) -> str:
        hours = f" from {self.from_hour:02}:00 to {self.until_hour:02}:00"
        return f"No {self.category}{hours if self.from_hour != self.until_hour else ''}"

    def screens(self) -> FaceQuerySet:
        if self.venue_type is None:
            return super().screens()
        venues = Face.objects.order_by().values_list("venue_type", flat=True).distinct()
        return super().screens().filter(venue_type__in=[each for each in venues if self._covers_venue(each)])

    def applies_to(self, face: Face) -> bool:
        return super().applies_to(face) and self._covers_venue(face.venue_type)

    def _covers_venue(self, venue: int | None) -> bool:
        # A child's id is its parent's and two more digits.
        family = () if venue is None else (venue, venue // 100, venue // 10_000)
        return self.venue_type is None or self.venue_type in family

    def covers_hour(self, hour: int) -> bool:
        return (hour - self.from_hour) % 24 < ((self.until_hour - self.from_hour) % 24 or 24)


class SeparationWaiver(CategoryRule):
    """Lets a category's advertisers play back to back, as when a loop is sold too full of them."""

    category = models.CharField(max_length=100, help_text="An advertiser's industry.")

    def __str__(self) -> str:
        return f"{self.category} ads may play back to back"


class CampaignRule(Rule):
    campaign = models.CharField(max_length=60, db_index=True)

    class Meta:
        abstract = True

    def screens(self) -> FaceQuerySet:
        if not self.campaign:
            return super().screens()
        flights = Flight.objects.filter(campaign=self.campaign)
        return super().screens().filter(pk__in=flights.values("reservation__face"))


class FrequencyCap(CampaignRule):
    campaign = models.CharField(
        max_length=60,
        blank=True,
        db_index=True,
        help_text="Empty means each impression campaign, each advertiser that wins at auction, and each "
        "flexible share, though never below its even share of the hour.",
    )
    plays_an_hour = models.PositiveSmallIntegerField(
        validators=[MinValueValidator(1)], help_text="On each screen, in each hour of the clock."
    )

    def __str__(self) -> str:
        return f"At most {self.plays_an_hour} plays an hour"


class Trigger(CampaignRule):
    """A campaign with triggers plays only in the hours in which one of them holds."""

    weather = models.CharField(
        max_length=50, blank=True, help_text="Rain takes in showers and storms, and so on."
    )
    lowest_temperature = models.FloatField(null=True, blank=True)
    highest_temperature = models.FloatField(null=True, blank=True)
    event = models.CharField(max_length=100, blank=True, help_text="From those entered with the weather.")

    def __str__(self) -> str:
        low, high = self.lowest_temperature, self.highest_temperature
        terms = (
            self.weather and f"in {self.weather}",
            low is not None and f"from {low:g}°",
            high is not None and f"up to {high:g}°",
            self.event and f"during {self.event}",
        )
        return f"Only {', '.join(term for term in terms if term)}"

    def clean(self) -> None:
        low, high = self.lowest_temperature, self.highest_temperature
        if not (self.weather or self.event) and low is None and high is None:
            raise ValidationError("Give the weather, a temperature or an event.")
        if low is not None and high is not None and low > high:
            raise ValidationError("The lowest temperature is above the highest.")

    def can_be_judged_by(self, condition: Condition | None) -> bool:
        """Whether the forecast says what it asks. No word of an event means that there is none."""
        asks_degrees = self.lowest_temperature is not None or self.highest_temperature is not None
        return (not self.weather or bool(condition and condition.weather)) and (
            not asks_degrees or bool(condition and condition.temperature is not None)
        )

    def holds_in(self, condition: Condition) -> bool:
        """What is not known does not hold. "Rain" holds in a thunderstorm, but not the other way round."""
        low, high, degrees = self.lowest_temperature, self.highest_temperature, condition.temperature
        return (
            self.weather.casefold() in ("", condition.weather.casefold(), weather_kind(condition.weather))
            and self.event.casefold() in condition.event.casefold()
            and (low is None or (degrees is not None and degrees >= low))
            and (high is None or (degrees is not None and degrees <= high))
        )


class Pin(models.Model):
    """Keeps some of a flexible share's plays in one hour."""

    flight = models.ForeignKey(Flight, models.CASCADE, related_name="pins")
    hour = models.DateTimeField(db_index=True)
    plays = models.PositiveSmallIntegerField("at least so many plays")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["flight", "hour"], name="one_pin_a_flight_and_hour")]

    def __str__(self) -> str:
        return f"{self.plays} plays at {self.hour:%Y-%m-%d %H:%M} UTC"

    def screens(self) -> FaceQuerySet:
        return Face.objects.filter(reservations__flight=self.flight_id)


for _model in (CategoryBan, SeparationWaiver, FrequencyCap, Trigger, Pin):
    auditlog.register(_model)

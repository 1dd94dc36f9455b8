from auditlog.registry import auditlog
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models

from waypost.core.models import SettingsModel

CREDIT = "Weather data from MET Norway, under CC BY 4.0. Waypost fills in the hours between its steps."


class WeatherFeed(SettingsModel):
    is_on = models.BooleanField("fetch the weather from MET Norway", default=False)
    contact = models.EmailField(
        "your contact address",
        blank=True,
        help_text="It goes with every request, as MET Norway's terms ask, so that they can write to you.",
    )
    paused_until = models.DateTimeField(null=True, editable=False, help_text="After a refusal.")

    class Meta:
        verbose_name = verbose_name_plural = "weather feed"

    @property
    def is_running(self) -> bool:
        return self.is_on and bool(settings.WEATHER_ADDRESS)

    def clean(self) -> None:
        if self.is_on and not settings.WEATHER_ADDRESS:
            raise ValidationError("This installation makes no outside requests, so it cannot be turned on.")
        if self.is_on and not (self.contact and self.contact.isascii()):
            raise ValidationError({"contact": "MET Norway needs an email address, in unaccented letters."})


class WeatherArea(models.Model):
    """Where one area's forecast is asked for, and how the last request went. None while the feed is off."""

    key = models.CharField(max_length=300, unique=True, help_text="As `FeedHour.area`.")
    name = models.CharField(max_length=100, blank=True)
    latitude = models.FloatField(null=True)
    longitude = models.FloatField(null=True)
    due_at = models.DateTimeField(null=True, help_text="The next request. Empty where none can be made.")
    last_modified = models.CharField(max_length=100, blank=True, help_text="Exactly as the service wrote it.")
    checked_at = models.DateTimeField(null=True, help_text="When the forecast was last known to be current.")
    reaches = models.DateTimeField(null=True, help_text="The forecast's last hour.")
    failures = models.PositiveIntegerField(default=0, help_text="In a row.")
    problem = models.CharField(max_length=300, blank=True)

    class Meta:
        ordering = ["key"]

    def __str__(self) -> str:
        return self.name or "Screens with no area"


auditlog.register(WeatherFeed, exclude_fields=["paused_until"])

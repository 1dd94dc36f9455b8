from auditlog.registry import auditlog
from django.db import models
from django.db.models.functions import Upper

from waypost.core.money import money_field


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


class Departure(models.Model):
    trip = models.ForeignKey(Trip, models.CASCADE, related_name="departures")
    date = models.DateField()
    seats = models.PositiveIntegerField(null=True, blank=True, help_text="Empty means no limit.")
    price = money_field(null=True, blank=True)

    class Meta:
        ordering = ["date"]
        constraints = [models.UniqueConstraint(fields=["trip", "date"], name="one_departure_a_day")]

    def __str__(self) -> str:
        return f"{self.trip}, {self.date}"


auditlog.register(Trip, exclude_fields=["changed_at"])
auditlog.register(Departure)

from django.db import models

from etourism.catalogue.models import Trip
from etourism.visitors.models import ServedList


class DailyViews(models.Model):
    """How often a trip was shown at one position on one day. It outlasts the lists that it counts."""

    day = models.DateField()
    trip = models.ForeignKey(Trip, models.CASCADE, related_name="+")
    placement = models.CharField(max_length=10, choices=ServedList.Placement)
    position = models.PositiveSmallIntegerField()
    views = models.PositiveIntegerField(default=0)
    repeats = models.PositiveIntegerField(default=0, help_text="Views on a page that showed the trip twice.")

    class Meta:
        verbose_name_plural = "daily views"
        constraints = [
            models.UniqueConstraint(fields=["day", "trip", "placement", "position"], name="one_tally_a_place")
        ]

    def __str__(self) -> str:
        return f"Views of trip {self.trip_id} on {self.day}"

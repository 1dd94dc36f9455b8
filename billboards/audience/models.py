from auditlog.registry import auditlog
from django.db import models
from django.db.models.functions import Coalesce

from billboards.creatives.models import Creative
from billboards.inventory.models import Face


class AudienceCount(models.Model):
    """People counted at a face, in the period that starts at `time`."""

    face = models.ForeignKey(Face, models.PROTECT, related_name="counts", db_index=False)
    time = models.DateTimeField()
    count = models.PositiveIntegerField()
    creative = models.ForeignKey(
        Creative, models.PROTECT, null=True, blank=True, related_name="counts", db_index=False
    )
    weather = models.CharField(max_length=50, blank=True)
    temperature = models.FloatField(null=True, blank=True)
    event = models.CharField(max_length=100, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint("face", "time", Coalesce("creative", 0), name="one_count_a_face_and_time")
        ]

    def __str__(self) -> str:
        return f"{self.count} at {self.time:%Y-%m-%d %H:%M} UTC"


def has_counts() -> models.Exists:
    """A filter for faces."""
    return models.Exists(AudienceCount.objects.filter(face=models.OuterRef("pk")))


class RecentAudience(models.Model):
    """What a face's latest counts say of the time after them. `following` works it out."""

    face = models.OneToOneField(Face, models.CASCADE, primary_key=True, related_name="+")
    version = models.PositiveIntegerField(help_text="The model version that it belongs to.")
    counts_changed_at = models.DateTimeField(help_text="The face's mark when its counts were read.")
    last_hour = models.IntegerField(help_text="Of its last count, in wall-clock hours since 1970.")
    days = models.BinaryField()

    def __str__(self) -> str:
        return f"The recent audience of face {self.face_id}"


class Condition(models.Model):
    """A weather forecast or a planned event, for one hour."""

    time = models.DateTimeField()
    area = models.CharField(max_length=100, blank=True, help_text="Empty means everywhere.")
    weather = models.CharField(max_length=50, blank=True)
    temperature = models.FloatField(null=True, blank=True)
    event = models.CharField(max_length=100, blank=True)
    known_at = models.DateTimeField(auto_now=True, help_text="A backtest ignores what came after its origin.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["time", "area"], name="one_condition_an_area_and_time")
        ]

    def __str__(self) -> str:
        return f"{self.event or self.weather} at {self.time:%Y-%m-%d %H:%M} UTC"


class FeedHour(models.Model):
    """What the weather feed forecast. It is kept apart from conditions, which always come before it."""

    area = models.CharField(max_length=300, help_text="In lower case. Empty for the faces that have none.")
    time = models.DateTimeField()
    weather = models.CharField(max_length=50, blank=True)
    temperature = models.FloatField(null=True, help_text="In degrees Celsius.")
    known_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["area", "time"], name="one_feed_hour_an_area")]

    def __str__(self) -> str:
        return f"{self.weather} at {self.time:%Y-%m-%d %H:%M} UTC"


def area_key(area: str) -> str:
    return area.strip().casefold()


auditlog.register(Condition)

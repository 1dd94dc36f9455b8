from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from auditlog.registry import auditlog
from django.db import models
from django.db.models import F, Q
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils import timezone

from billboards.creatives.models import Creative
from billboards.inventory.models import Face
from billboards.occupancy.models import Flight


class Switch(models.Model):
    """Gives a flight a screen's flexible and unsold spots for a while. It needs no `touch()`."""

    face = models.ForeignKey(Face, models.CASCADE, related_name="+", db_index=False)
    start = models.DateTimeField()
    end = models.DateTimeField()
    flight = models.ForeignKey(Flight, models.CASCADE, related_name="switches")

    class Meta:
        db_table = "billboards_override"
        verbose_name_plural = "switches"
        constraints = [
            models.UniqueConstraint(fields=["face", "end"], name="one_override_a_slice"),
            models.CheckConstraint(condition=Q(end__gt=F("start")), name="override_ends_after_start"),
        ]

    def __str__(self) -> str:
        return f"Flight {self.flight_id} from {self.start:%Y-%m-%d %H:%M} UTC"


class UrgentMessage(models.Model):
    """Takes over its screens. Only the functions in `urgent` write one."""

    text = models.CharField(max_length=280)
    faces = models.ManyToManyField(Face, related_name="+", verbose_name="screens")
    start = models.DateTimeField()
    end = models.DateTimeField(db_index=True)
    counted_until = models.DateTimeField(
        null=True, editable=False, help_text="How far its `OwedPlays` reach. Empty once they are complete."
    )

    class Meta:
        ordering = ["-start"]

    def __str__(self) -> str:
        return self.text

    @property
    def is_showing(self) -> bool:
        return self.start <= timezone.now() < self.end


class WonSpot(models.Model):
    """A spot that was won at auction. It plays only if it is still spare, and within the rules, by then."""

    face = models.ForeignKey(Face, models.CASCADE, related_name="+", db_index=False)
    start = models.DateTimeField(db_index=True)
    end = models.DateTimeField()
    creative = models.ForeignKey(Creative, models.PROTECT, related_name="+", db_index=False)
    shown_at = models.DateTimeField(null=True, help_text="When a player that keeps its own time began it.")
    is_withdrawn = models.BooleanField(default=False, help_text="By a rule that only the market knows.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["face", "start"], name="one_winner_a_spot")]

    def __str__(self) -> str:
        return f"Spot at {self.start:%Y-%m-%d %H:%M:%S} UTC"


class OverlayMark(models.Model):
    """When a screen's messages or won spots last changed. A `touch()` would have it solved again."""

    face = models.OneToOneField(Face, models.CASCADE, related_name="overlay_mark")
    changed_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Changed at {self.changed_at:%Y-%m-%d %H:%M} UTC"


def mark_overlays(face_ids: Iterable[int]) -> None:
    marks = [OverlayMark(face_id=pk, changed_at=timezone.now()) for pk in sorted(set(face_ids))]
    OverlayMark.objects.bulk_create(
        marks, update_conflicts=True, unique_fields=["face"], update_fields=["changed_at"]
    )


@receiver(post_save, sender=Creative)
def _mark_for_creative(instance: Creative, created: bool, **_: Any) -> None:
    if not created:
        to_come = WonSpot.objects.filter(start__gt=timezone.now() - timedelta(hours=1), creative=instance)
        mark_overlays(to_come.values_list("face", flat=True))


class OwedPlays(models.Model):
    """A flight's plays that an urgent message displaced on one local day. Read them with `displacement`."""

    message = models.ForeignKey(UrgentMessage, models.CASCADE, related_name="owed")
    flight = models.ForeignKey(Flight, models.CASCADE, related_name="owed_plays")
    day = models.DateField()
    plays = models.PositiveIntegerField()

    class Meta:
        verbose_name_plural = "owed plays"

    def __str__(self) -> str:
        return f"{self.plays} plays on {self.day}"


auditlog.register(UrgentMessage)

from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from operator import add
from typing import Any
from zoneinfo import ZoneInfo

from auditlog.registry import auditlog
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models.functions import Coalesce
from django.db.models.signals import pre_save
from django.dispatch import receiver
from django.utils import timezone

from billboards.creatives.models import Creative
from billboards.inventory.models import Face
from billboards.occupancy.models import Flight, Reservation
from billboards.occupancy.windows import days_between
from waypost.core.models import PERCENT, SettingsModel

LONGEST_DAY_HOURS = 26  # Troll station sets its clocks back by two


def day_start(day: date, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, time(0), zone).astimezone(UTC)


def no_plays() -> list[int]:
    return [0] * LONGEST_DAY_HOURS


class DeliveryPolicy(SettingsModel):
    catch_up_percent = models.PositiveSmallIntegerField(
        "catch-up cap",
        default=25,
        validators=PERCENT,
        help_text="Extra plays, in percent of a day's promise.",
    )
    warning_percent = models.PositiveSmallIntegerField(
        "warn under", default=95, validators=PERCENT, help_text="Percent of the plays promised so far."
    )
    keep_plays_days = models.PositiveSmallIntegerField(
        "days to keep single plays",
        default=90,
        validators=[MinValueValidator(1)],
        help_text="Counted from when a play was stored. Reports and invoices do not depend on it.",
    )

    class Meta:
        verbose_name = verbose_name_plural = "delivery settings"


class SoldFace(models.Model):
    """A face's kind, loop and hours as a flight was sold them. A flight without one has the face's own."""

    TERMS = ("kind", "slots", "spot_seconds", "opens_at", "closes_at")

    flight = models.OneToOneField(Flight, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10, choices=Face.Kind)
    slots = models.PositiveSmallIntegerField()
    spot_seconds = models.PositiveSmallIntegerField()
    opens_at = models.PositiveSmallIntegerField()
    closes_at = models.PositiveSmallIntegerField()

    class Meta:
        verbose_name, verbose_name_plural = "face as sold", "faces as sold"

    def __str__(self) -> str:
        return f"The face as sold to {self.flight}"


@receiver(pre_save, sender=Face)
def keep_face_as_sold(instance: Face, **_: Any) -> None:
    """Just before any of those terms changes. A flight keeps the first that it is given."""
    stored = instance.pk and Face.objects.filter(pk=instance.pk).values(*SoldFace.TERMS).first()
    if stored and any(getattr(instance, name) != value for name, value in stored.items()):
        sold = Flight.objects.filter(reservation__face=instance, reservation__kind=Reservation.Kind.CONTRACT)
        SoldFace.objects.bulk_create(
            [SoldFace(flight=each, **stored) for each in sold], ignore_conflicts=True
        )
        loop = {name: stored[name] for name in ("slots", "spot_seconds")}
        is_another = loop != {name: getattr(instance, name) for name in loop}
        if is_another and sold.filter(reservation__goal__isnull=False).exists():
            FormerLoop.objects.create(face=instance, until=timezone.now(), **loop)


class FormerLoop(models.Model):
    """A screen's loop before an edit, kept where impressions are sold, so past plays keep their worth."""

    face = models.ForeignKey(Face, models.CASCADE, related_name="+")
    until = models.DateTimeField()
    slots = models.PositiveSmallIntegerField()
    spot_seconds = models.PositiveSmallIntegerField()

    def __str__(self) -> str:
        return f"The loop of face {self.face_id} until {self.until:%Y-%m-%d %H:%M} UTC"


class TriggerWait(models.Model):
    """The parts of a local day in which none of a flight's triggers held. The scheduler writes it."""

    flight = models.ForeignKey(Flight, models.CASCADE, related_name="+", db_index=False)
    day = models.DateField()
    spans = models.JSONField(help_text="Each a start and an end in Unix seconds, in order.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["flight", "day"], name="one_wait_a_day")]

    def __str__(self) -> str:
        return f"Flight {self.flight_id} waiting on {self.day}"


class Play(models.Model):
    """One showing that a screen reported. Only `plays.record_plays` stores one."""

    face = models.ForeignKey(Face, models.PROTECT, related_name="+", db_index=False)
    start = models.DateTimeField()
    creative = models.ForeignKey(Creative, models.PROTECT, related_name="+", db_index=False)
    flight = models.ForeignKey(Flight, models.PROTECT, null=True, related_name="+", db_index=False)
    seconds = models.FloatField()
    source = models.CharField(max_length=20, blank=True)
    stored_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["face", "start", "creative"], name="a_play_once")]

    def __str__(self) -> str:
        return f"Play at {self.start:%Y-%m-%d %H:%M:%S} UTC"


class PackedPlays(models.Model):
    """What is left of plays past retention: enough to know each again, at four bytes a play."""

    face = models.ForeignKey(Face, models.PROTECT, related_name="+", db_index=False)
    utc_day = models.DateField()
    creative = models.ForeignKey(Creative, models.PROTECT, related_name="+", db_index=False)
    starts = models.BinaryField(help_text="Milliseconds into the day, as little-endian 32-bit integers.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["face", "utc_day", "creative"], name="one_pack_a_day")]

    def __str__(self) -> str:
        return f"Plays of {self.utc_day}"


class PlaySum(models.Model):
    """How often a creative played in a period, from a log that does not give each play's time."""

    face = models.ForeignKey(Face, models.PROTECT, related_name="+", db_index=False)
    start = models.DateTimeField()
    end = models.DateTimeField(help_text="The first moment after the period.")
    creative = models.ForeignKey(Creative, models.PROTECT, related_name="+", db_index=False)
    plays = models.PositiveIntegerField()
    seconds = models.FloatField(help_text="Of all the plays together.")
    stored_at = models.DateTimeField()

    class Meta:
        verbose_name, verbose_name_plural = "sum of plays", "sums of plays"
        constraints = [
            models.UniqueConstraint(fields=["face", "start", "end", "creative"], name="one_sum_a_period")
        ]

    def __str__(self) -> str:
        return f"{self.plays} plays from {self.start:%Y-%m-%d %H:%M} UTC"

    @property
    def period(self) -> tuple[float, float]:
        """In Unix seconds."""
        return self.start.timestamp(), self.end.timestamp()


class DailyDelivery(models.Model):
    """Plays added up by the face's local day, in the transaction that stores them. Reports read only this."""

    face = models.ForeignKey(Face, models.PROTECT, related_name="deliveries", db_index=False)
    day = models.DateField(db_index=True)
    creative = models.ForeignKey(Creative, models.PROTECT, related_name="deliveries")
    flight = models.ForeignKey(Flight, models.PROTECT, null=True, related_name="deliveries")
    plays = models.PositiveIntegerField(default=0)
    seconds = models.FloatField(default=0)
    hourly_plays = models.JSONField(default=no_plays, help_text="By the hours since the day began.")
    last_start = models.DateTimeField()
    summed_plays = models.JSONField(null=True, help_text="The part of the hourly plays that only sums give.")
    summed_seconds = models.FloatField(default=0)

    class Meta:
        verbose_name_plural = "daily deliveries"
        constraints = [
            models.UniqueConstraint(
                "face", "day", "creative", Coalesce("flight", 0), name="one_delivery_a_day"
            )
        ]

    def __str__(self) -> str:
        return f"{self.plays} plays on {self.day}"

    def add(self, hourly_plays: Sequence[int], seconds: float) -> None:
        self.plays += sum(hourly_plays)
        self.seconds = round(self.seconds + seconds, 3)
        self.hourly_plays = list(map(add, self.hourly_plays, hourly_plays))

    def add_summed(self, hourly_plays: Sequence[int], seconds: float) -> None:
        self.add(hourly_plays, seconds)
        self.summed_plays = list(map(add, self.summed_plays or no_plays(), hourly_plays))
        self.summed_seconds = round(self.summed_seconds + seconds, 3)

    def drop_summed(self) -> None:
        if self.summed_plays:
            self.add([-plays for plays in self.summed_plays], -self.summed_seconds)
            self.summed_plays, self.summed_seconds = None, 0


class FrozenImpressions(models.Model):
    """What some of a day's plays were worth when they were first invoiced. Late plays get another row."""

    flight = models.ForeignKey(Flight, models.PROTECT, related_name="+")
    day = models.DateField()
    hourly_plays = models.JSONField(help_text="By the hours since the day began.")
    measured = models.PositiveBigIntegerField()
    estimated = models.PositiveBigIntegerField()

    class Meta:
        verbose_name_plural = "frozen impressions"

    def __str__(self) -> str:
        return f"{self.total} impressions on {self.day}"

    @property
    def total(self) -> int:
        return self.measured + self.estimated


class SetAsidePlay(models.Model):
    """A report that was not counted, as it came."""

    face = models.ForeignKey(Face, models.PROTECT, null=True, related_name="set_aside_plays")
    creative_named = models.CharField("creative", max_length=200, blank=True)
    flight_named = models.CharField("flight", max_length=40, blank=True)
    start = models.DateTimeField(null=True)
    seconds = models.FloatField(null=True)
    reason = models.CharField(max_length=400)
    report = models.JSONField(null=True, help_text="For trying it again. Empty if it could not be read.")
    source = models.CharField(max_length=20, blank=True)
    fingerprint = models.CharField(max_length=64, unique=True)
    stored_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return self.reason


class Posting(models.Model):
    """The crew's record of a poster on a static face."""

    flight = models.OneToOneField(Flight, models.PROTECT, related_name="posting")
    posted_on = models.DateField()
    removed_on = models.DateField(null=True, blank=True, help_text="It counts as shown on this day.")
    photo = models.FileField(upload_to="postings/", blank=True)

    def __str__(self) -> str:
        return f"Posted on {self.posted_on}"

    def days_up(self, first: date, last: date) -> list[date]:
        return list(days_between(max(first, self.posted_on), min(last, self.removed_on or last)))


auditlog.register(DeliveryPolicy)
auditlog.register(Posting)
auditlog.register(SoldFace)

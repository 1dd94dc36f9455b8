from datetime import date
from enum import Enum
from typing import Any
from zoneinfo import ZoneInfo

from auditlog.registry import auditlog
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models, transaction
from django.db.models import Q
from django.db.models.functions import Upper
from django.utils.timezone import localdate, now

from waypost.core.models import RatePeriod as RatePeriod
from waypost.core.money import money_field
from waypost.core.validators import validate_timezone

ROADSIDE_BILLBOARD = 301  # its OpenOOH 1.1 venue id
ROADSIDE_DWELL_SECONDS = 6  # the shortest message that many US states allow beside a road
SCREENS_ONLY = {"kind": "digital"}
MARKS = ("playout_changed_at", "counts_changed_at", "schedule_changed_at")
SALES_FIELDS = (
    *("name", "photo", "notes", "site", "is_for_sale", "rate", "rate_period", "production_charge"),
    *("lead_days", "minimum_days", "posting_cycle_days", "posting_cycle_start"),
)
"""No schedule or forecast depends on these."""


def whole_day() -> list[int]:
    return [0]


def validate_daypart_starts(hours: object) -> None:
    in_order = isinstance(hours, list) and hours == [hour for hour in range(24) if hour in hours]
    if not (isinstance(hours, list) and in_order and hours[:1] == [0]):
        raise ValidationError("List the hours at which dayparts start, in order and from 0, like [0, 7, 19].")


def face_label(code: str, name: str) -> str:
    return f"{name} ({code})" if name and name != code else code


class Change(Enum):
    """Why a face is touched, and the marks that this moves besides `changed_at`. Each cache follows one."""

    HOLD = ()
    PLAYOUT = ("playout_changed_at", "schedule_changed_at")
    """A booking, a creative, a rule, or the weather, which triggers depend on."""
    COUNTS = ("counts_changed_at", "schedule_changed_at")
    FORECAST = ("schedule_changed_at",)
    """Another audience model went live."""


class Site(models.Model):
    """A structure, or a spot of ground, with one face or more."""

    name = models.CharField(max_length=200, db_index=True)
    notes = models.TextField(blank=True, max_length=5000, help_text="How to get in. Crews see these.")

    class Meta:
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name


class FaceQuerySet(models.QuerySet["Face"]):
    def screens(self) -> "FaceQuerySet":
        return self.filter(kind=Face.Kind.DIGITAL)

    def mapped(self) -> "FaceQuerySet":
        return self.filter(latitude__isnull=False, longitude__isnull=False)

    def matching(self, text: str) -> "FaceQuerySet":
        """What a search box finds: those with the text in their code, name or area."""
        return self.filter(Q(code__icontains=text) | Q(name__icontains=text) | Q(area__icontains=text))

    def area_choices(self) -> list[tuple[str, str]]:
        return list(self.exclude(area="").order_by("area").values_list("area", "area").distinct())

    @transaction.atomic(savepoint=False)
    def touch(self, cause: Change) -> None:
        """Mark what depends on that cause as out of date."""
        # Locked in id order, as a booking locks them. A plain update could deadlock with one.
        locked = Face.objects.filter(pk__in=self.values("pk")).order_by("pk").select_for_update(no_key=True)
        Face.objects.filter(pk__in=locked.values("pk")).update(
            **dict.fromkeys(("changed_at", *cause.value), now())
        )


class Face(models.Model):
    """One side of a billboard, or one screen."""

    class Kind(models.TextChoices):
        STATIC = "static"
        DIGITAL = "digital"

    class ImpressionFormula(models.TextChoices):
        DWELL = "dwell", "Hourly audience ÷ loops an hour"
        SPOT = "spot", "Hourly audience × spot seconds ÷ 3600"

    code = models.CharField(max_length=100)
    name = models.CharField(max_length=200, blank=True)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.STATIC)
    is_for_sale = models.BooleanField("for sale", default=True)
    photo = models.ImageField(upload_to="faces/", blank=True)
    notes = models.JSONField(default=dict, blank=True, help_text="Imported columns that no field takes.")

    latitude = models.FloatField(
        null=True, blank=True, validators=[MinValueValidator(-90), MaxValueValidator(90)]
    )
    longitude = models.FloatField(
        null=True, blank=True, validators=[MinValueValidator(-180), MaxValueValidator(180)]
    )
    site = models.ForeignKey(Site, models.SET_NULL, null=True, blank=True, related_name="faces")
    area = models.CharField(max_length=100, blank=True, db_index=True)
    timezone = models.CharField("time zone", max_length=64, default="UTC", validators=[validate_timezone])
    venue_type = models.PositiveIntegerField(null=True, blank=True, help_text="An OpenOOH 1.1 id.")
    size = models.CharField(max_length=50, blank=True, help_text="Width by height, like 48 x 14 ft.")
    facing = models.CharField(max_length=50, blank=True)

    slots = models.PositiveSmallIntegerField(
        default=1,
        validators=[MinValueValidator(1), MaxValueValidator(120)],
        help_text="Places in a screen's loop. A static face has one.",
    )
    spot_seconds = models.PositiveSmallIntegerField(
        default=10, validators=[MinValueValidator(1), MaxValueValidator(600)]
    )
    pixel_width = models.PositiveIntegerField(null=True, blank=True)
    pixel_height = models.PositiveIntegerField(null=True, blank=True)
    allows_motion = models.BooleanField(
        null=True, blank=True, help_text="Unless set, every screen takes video but roadside ones."
    )
    opens_at = models.PositiveSmallIntegerField(
        default=0, validators=[MaxValueValidator(23)], help_text="The local hour. Equal hours mean all day."
    )
    closes_at = models.PositiveSmallIntegerField(default=0, validators=[MaxValueValidator(23)])
    daypart_starts = models.JSONField(default=whole_day, validators=[validate_daypart_starts])

    weekly_impressions = models.PositiveBigIntegerField(null=True, blank=True, help_text="Of the whole face.")
    population = models.PositiveBigIntegerField(null=True, blank=True, help_text="What GRP is a share of.")
    impression_formula = models.CharField(
        max_length=10, choices=ImpressionFormula, default=ImpressionFormula.DWELL
    )

    rate = money_field(
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text="For one slot, if digital. Empty means price on request.",
    )
    rate_period = models.CharField(max_length=10, choices=RatePeriod, default=RatePeriod.WEEK)
    production_charge = money_field(null=True, blank=True, validators=[MinValueValidator(0)])
    lead_days = models.PositiveSmallIntegerField(default=0)
    minimum_days = models.PositiveSmallIntegerField(default=1)
    posting_cycle_days = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="Flights start only every so many days…"
    )
    posting_cycle_start = models.DateField(null=True, blank=True, help_text="…counted from this one.")

    changed_at = models.DateTimeField(auto_now=True, db_index=True)
    playout_changed_at = models.DateTimeField(auto_now=True)
    counts_changed_at = models.DateTimeField(auto_now=True)
    schedule_changed_at = models.DateTimeField(auto_now=True)

    objects = FaceQuerySet.as_manager()

    class Meta:
        ordering = ["code"]
        constraints = [
            models.UniqueConstraint(
                Upper("code"), name="one_face_a_code", violation_error_message="Another face has this code."
            )
        ]

    def __str__(self) -> str:
        return face_label(self.code, self.name)

    def save(self, **options: Any) -> None:
        """Moves every mark, unless only `SALES_FIELDS` differ from what is stored."""
        if not (self._state.adding or options):
            others = {field.name for field in self._meta.fields} - {*SALES_FIELDS, *MARKS, "changed_at"}
            if Face.objects.filter(**{name: getattr(self, name) for name in others}).exists():
                options = {"update_fields": [*SALES_FIELDS, "changed_at"]}
        super().save(**options)

    @property
    def title(self) -> str:
        return self.name or self.code

    @property
    def is_digital(self) -> bool:
        return self.kind == self.Kind.DIGITAL

    @property
    def is_roadside(self) -> bool:
        # A child's id is its parent's and two more digits.
        return self.venue_type is not None and ROADSIDE_BILLBOARD in (self.venue_type, self.venue_type // 100)

    @property
    def changes_too_fast(self) -> bool:
        """Such a screen shows neither ads nor house content."""
        return self.is_roadside and self.spot_seconds < ROADSIDE_DWELL_SECONDS

    @property
    def takes_video(self) -> bool:
        return self.is_digital and (
            not self.is_roadside if self.allows_motion is None else self.allows_motion
        )

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def loop_seconds(self) -> int:
        return self.slots * self.spot_seconds

    @property
    def open_hours(self) -> list[int]:
        length = (self.closes_at - self.opens_at) % 24 or 24
        return sorted((self.opens_at + offset) % 24 for offset in range(length))

    @property
    def audience_share_per_play(self) -> float:
        """The part of an hour's audience that one play counts as impressions."""
        dwell = self.impression_formula == self.ImpressionFormula.DWELL
        return (self.loop_seconds if dwell else self.spot_seconds) / 3600

    def today(self) -> date:
        return localdate(timezone=self.zone)


class FacePhoto(models.Model):
    """A further photo of a face, such as the approach or the view by night."""

    face = models.ForeignKey(Face, models.CASCADE, related_name="photos")
    photo = models.ImageField(upload_to="faces/")
    caption = models.CharField(max_length=200, blank=True)
    order = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["order", "id"]
        verbose_name = "further photo"

    def __str__(self) -> str:
        return self.caption or f"Photo {self.pk}"


class Rate(Face):
    """A face as the rate card shows it, so that the right to its `FIELDS` is apart from the rest."""

    FIELDS = ("rate", "rate_period", "production_charge")

    class Meta:
        proxy = True


auditlog.register(Face, exclude_fields=["changed_at", *MARKS])
auditlog.register(Site)

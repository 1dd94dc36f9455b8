from auditlog.registry import auditlog
from django.core.validators import MaxValueValidator
from django.db import models

from billboards.inventory.models import Face
from waypost.core.models import SettingsModel

MET = 0.99
"""A campaign that gets this much of its goal has met it."""


class GuaranteePolicy(SettingsModel):
    margin_percent = models.PositiveSmallIntegerField(
        "safety margin",
        default=8,
        validators=[MaxValueValidator(75)],
        help_text="The percent of the forecast audience that is never promised, for quiet days and dark "
        "screens. With less you can sell more, and more campaigns will end short.",
    )

    class Meta:
        verbose_name = verbose_name_plural = "campaign settings"

    @property
    def trust(self) -> float:
        return 1 - self.margin_percent / 100


class GuaranteePlan(models.Model):
    """One row. Whoever changes what guarantees can draw on locks it, after the faces."""

    made_at = models.DateTimeField(null=True)
    dark_faces = models.JSONField(default=list, help_text="The ids of the screens that it took to be dark.")

    def __str__(self) -> str:
        return f"Planned at {self.made_at}"

    @classmethod
    def lock(cls) -> "GuaranteePlan":
        return cls.objects.select_for_update().get_or_create(pk=1)[0]


class Outlook(models.Model):
    """How a sold campaign stood when all were last planned."""

    campaign = models.CharField(max_length=60, primary_key=True)
    goal = models.PositiveBigIntegerField()
    delivered = models.PositiveBigIntegerField(help_text="By the plays reported.")
    counted_on = models.PositiveBigIntegerField(
        help_text="With the plays that are not reported yet, and less the margin on those not yet counted."
    )
    expected = models.PositiveBigIntegerField(help_text="By its end, up to the goal.")
    risk = models.CharField(max_length=200, blank=True, help_text="Why it may end short, if it may.")

    def __str__(self) -> str:
        return f"{self.expected:,} of {self.goal:,} impressions expected"


class LastYear(models.Model):
    """How far the same weeks last year move a screen's forecast, for what is promised on it."""

    face = models.OneToOneField(Face, models.CASCADE, primary_key=True, related_name="+")
    first = models.DateField()
    corrections = models.BinaryField(help_text="A 32-bit multiplier for each day from the first.")

    def __str__(self) -> str:
        return f"Last year at face {self.face_id}"


auditlog.register(GuaranteePolicy)

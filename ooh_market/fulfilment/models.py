from auditlog.registry import auditlog
from django.db import models

from ooh_market.contracts.models import ContractLine
from waypost.core.money import money_field


class MakeGood(models.Model):
    """A line that ended under its contract's share of the promise, counted in plays or in days posted."""

    class Status(models.TextChoices):
        OPEN = "open"
        EXTENDED = "extended"
        CREDITED = "credited"

    line = models.OneToOneField(ContractLine, models.PROTECT, related_name="make_good")
    promised = models.PositiveBigIntegerField()
    delivered = models.PositiveBigIntegerField()
    value = money_field(null=True, help_text="Of what is missing, at the line's price.")
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN, db_index=True)
    extension = models.OneToOneField(ContractLine, models.CASCADE, null=True, related_name="makes_good")
    credit_note = models.ForeignKey("ooh_market.Invoice", models.PROTECT, null=True, related_name="+")

    class Meta:
        verbose_name = "make-good"
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.missing:,} {self.unit} short on {self.line.face.code}"

    @property
    def missing(self) -> int:
        return self.promised - self.delivered

    @property
    def unit(self) -> str:
        return "plays" if self.line.face.is_digital else "days"


class PaceCheck(models.Model):
    """A line's pace at the last hourly check, by which all lines are ranked and counted."""

    line = models.OneToOneField(ContractLine, models.CASCADE, primary_key=True, related_name="pace_check")
    delivered = models.PositiveBigIntegerField()
    due = models.PositiveBigIntegerField()
    percent = models.FloatField(null=True)
    at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.delivered} of {self.due} plays"


class PacingWarning(models.Model):
    """When the operator was last told that a line is behind."""

    line = models.OneToOneField(ContractLine, models.CASCADE, related_name="+")
    sent_on = models.DateField()

    def __str__(self) -> str:
        return f"Warned on {self.sent_on}"


auditlog.register(MakeGood)

from auditlog.registry import auditlog
from django.db import models

from billboards.crews.models import Outage
from ooh_market.billing.models import Invoice
from ooh_market.contracts.models import ContractLine
from waypost.core.money import money_field


class OutageCredit(models.Model):
    """A draft follows its outage and the line's price, until Finance gives it or waives it."""

    class Status(models.TextChoices):
        DRAFT = "draft"
        GIVEN = "given"
        WAIVED = "waived"

    outage = models.ForeignKey(Outage, models.PROTECT, related_name="credits")
    line = models.ForeignKey(ContractLine, models.CASCADE, related_name="+")
    amount = money_field(help_text="After commission, before tax.")
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT, db_index=True)
    credit_note = models.ForeignKey(Invoice, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Credit for {self.outage}"


auditlog.register(OutageCredit)

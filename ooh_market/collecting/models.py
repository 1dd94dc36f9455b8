import re
from decimal import Decimal
from typing import Self

from auditlog.registry import auditlog
from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models

from ooh_market.advertisers.models import Advertiser
from ooh_market.billing.models import Invoice, Receipt
from waypost.core.models import SettingsModel
from waypost.core.money import money_field
from waypost.ledger.models import WrittenOnce, WrittenOnceQuerySet


class Payer(Advertiser):
    """An advertiser or agency as Finance sees it, so that Finance has a right of its own."""

    class Meta:
        proxy = True

    @property
    def advertiser(self) -> Advertiser:
        """For use cases: the ledger and the audit log know it by that type."""
        return Advertiser.objects.get(pk=self.pk)


class Repayment(WrittenOnce):
    """Money of a receipt that went back to its payer or, if negative, came back from a failed refund."""

    receipt = models.ForeignKey(Receipt, models.PROTECT, related_name="repayments")
    day = models.DateField()
    amount = money_field()
    reference = models.CharField(max_length=200, blank=True)

    objects = WrittenOnceQuerySet.as_manager()

    class Meta:
        ordering = ["day", "id"]

    def __str__(self) -> str:
        return f"Refund of receipt {self.receipt_id}"


class DisputeQuerySet(models.QuerySet["Dispute"]):
    def open(self) -> Self:
        return self.filter(settled_on=None)


class Dispute(models.Model):
    """The payer questions an invoice. While it is open, no reminder names that invoice."""

    invoice = models.ForeignKey(Invoice, models.PROTECT, related_name="disputes")
    reason = models.TextField(max_length=1000)
    opened_on = models.DateField()
    settled_on = models.DateField(null=True)
    outcome = models.TextField(max_length=1000, blank=True)

    objects = DisputeQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["invoice"], condition=models.Q(settled_on=None), name="one_open_dispute"
            )
        ]

    def __str__(self) -> str:
        return f"Dispute of {self.invoice.number}"


def days_in(timetable: str) -> list[int]:
    parts = re.split(r"[,;\s]+", timetable.strip(",; "))
    if not all(re.fullmatch(r"-?[0-9]{1,3}", part) for part in parts):
        raise ValidationError("Write whole numbers of days between commas, like 7, 21, 45.")
    return sorted(set(map(int, parts)))


class ReminderSettings(SettingsModel):
    is_on = models.BooleanField("send reminders", default=False)
    timetable = models.CharField(
        "days after the due date",
        max_length=100,
        default="7, 21, 45",
        validators=[days_in],  # type: ignore[list-item]  # Django drops what it gives
        help_text="One reminder goes out on each. A negative number is before the due date.",
    )
    least_amount = money_field(
        default=Decimal(1), validators=[MinValueValidator(0)], help_text="Smaller balances are not chased."
    )
    closing_words = models.TextField(blank=True, max_length=2000, help_text="Added to each reminder.")

    class Meta:
        verbose_name = verbose_name_plural = "reminder settings"


class PaymentReminder(models.Model):
    """That an invoice was chased at one point of the timetable."""

    invoice = models.ForeignKey(Invoice, models.PROTECT, related_name="payment_reminders")
    sent_on = models.DateField()

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["invoice", "sent_on"], name="one_reminder_a_day")]

    def __str__(self) -> str:
        return f"Reminder of {self.invoice.number}"


for record in (Repayment, Dispute, ReminderSettings):
    auditlog.register(record)

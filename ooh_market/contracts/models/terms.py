"""The terms of sale and of billing, which each contract copies."""

from typing import Any

from auditlog.registry import auditlog
from django.core.validators import MaxValueValidator
from django.db import models

from ooh_market.advertisers.models import LONGEST_TERM, percent_field
from waypost.core.models import PERCENT, SettingsModel


class AgreedTerms(models.Model):
    """The figures of a set of terms. A contract keeps its own, so that new terms change nothing sold."""

    payment_days = models.PositiveSmallIntegerField(
        "days to pay",
        null=True,
        blank=True,
        validators=LONGEST_TERM,
        help_text="Empty for the number in Settings.",
    )
    notice_days = models.PositiveSmallIntegerField(
        "days of notice",
        default=0,
        validators=LONGEST_TERM,
        help_text="Days that are cancelled with less notice than this carry the fee.",
    )
    cancellation_percent = percent_field(
        "cancellation fee (%)", help_text="Of the price of the days inside the notice."
    )
    wording = models.TextField("conditions", blank=True, max_length=50_000, help_text="Printed on the order.")

    class Meta:
        abstract = True


class Terms(AgreedTerms):
    """The operator's conditions of sale."""

    name = models.CharField(max_length=100, unique=True)
    is_default = models.BooleanField("for new plans", default=False)

    class Meta:
        ordering = ["-is_default", "name"]
        verbose_name = verbose_name_plural = "terms"

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        if self.is_default:
            Terms.objects.exclude(pk=self.pk).update(is_default=False)
        super().save(**options)

    def as_agreed(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in AgreedTerms._meta.fields}


class Billing(models.TextChoices):
    ADVANCE = "advance", "In advance"
    DELIVERED = "delivered", "As delivered"


class Cycle(models.TextChoices):
    FOUR_WEEKS = "four_weeks", "Every four weeks"
    MONTH = "month", "Each calendar month"
    ONCE = "once", "All at once"


class HowBilled(models.Model):
    """The terms that a new contract copies from `BillingTerms`."""

    cycle = models.CharField(
        "instalments",
        max_length=10,
        choices=Cycle,
        default=Cycle.FOUR_WEEKS,
        help_text="When billing in advance.",
    )
    production_tax_percent = models.DecimalField(
        "tax on production (%)",
        max_digits=6,
        decimal_places=3,
        null=True,
        blank=True,
        validators=PERCENT,
        help_text="Empty: the same as on media.",
    )

    class Meta:
        abstract = True

    def billing_terms(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in BILLING_TERMS}


BILLING_TERMS = ["billing", "cycle", "production_tax_percent"]


class BillingTerms(SettingsModel, HowBilled):
    billing = models.CharField(
        max_length=10,
        choices=Billing,
        default=Billing.ADVANCE,
        help_text="For new contracts. Triggered and impression lines are always billed as delivered.",
    )
    days_ahead = models.PositiveSmallIntegerField(
        default=0,
        validators=[MaxValueValidator(120)],
        help_text="An instalment can be issued this many days before its period begins. For all contracts.",
    )

    class Meta:
        verbose_name = verbose_name_plural = "billing terms"

    def __str__(self) -> str:
        return "Billing terms"


auditlog.register(Terms)
auditlog.register(BillingTerms)

"""What is remembered of a contract's past."""

from django.conf import settings
from django.db import models

from billboards.inventory.models import Face
from ooh_market.advertisers.models import Advertiser, percent_field
from ooh_market.contracts.models.contract import Contract
from ooh_market.contracts.models.lines import ContractLine
from ooh_market.contracts.models.terms import Billing, Cycle
from waypost.core.money import money_field


class ImportedRow(models.Model):
    """A line as a file last gave it, by which the next import tells the file's changes from the staff's."""

    contract = models.ForeignKey(Contract, models.CASCADE, related_name="+")
    line = models.OneToOneField(
        ContractLine, models.SET_NULL, null=True, related_name="+", help_text="Empty once it is dropped."
    )
    face = models.ForeignKey(Face, models.CASCADE, related_name="+", db_index=False)
    start = models.DateField()
    end = models.DateField(null=True)
    slots = models.PositiveSmallIntegerField()
    price = money_field(null=True)
    price_period = models.CharField(max_length=10)
    status = models.CharField(max_length=10)
    billed_through = models.DateField(null=True)
    agency = models.CharField(max_length=200, default="")
    commission = percent_field()
    po = models.CharField(max_length=100, default="")
    rep = models.CharField(max_length=200, default="")
    billing = models.CharField(max_length=10, default=Billing.DELIVERED)
    cycle = models.CharField(max_length=10, default=Cycle.FOUR_WEEKS)

    def __str__(self) -> str:
        return f"The imported row for line {self.line_id}"


class FirstHold(models.Model):
    """When an advertiser began to keep a face's days off the market, whatever plan they are in by now."""

    advertiser = models.ForeignKey(Advertiser, models.CASCADE, related_name="+")
    face = models.ForeignKey(Face, models.CASCADE, related_name="+")
    start = models.DateField()
    end = models.DateField(null=True)
    at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Held since {self.at}"


class Amendment(models.Model):
    """One numbered change to a booked contract, in the words of its day."""

    contract = models.ForeignKey(Contract, models.CASCADE, related_name="amendments")
    number = models.PositiveIntegerField()
    at = models.DateTimeField(auto_now_add=True)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    summary = models.TextField()
    changes = models.JSONField(
        help_text="For each thing that changed: what it is, what it was, and what it is now."
    )
    total_before = models.CharField(max_length=200)
    total_after = models.CharField(max_length=200)

    class Meta:
        ordering = ["contract", "number"]
        constraints = [models.UniqueConstraint(fields=["contract", "number"], name="one_amendment_a_number")]

    def __str__(self) -> str:
        return f"Amendment {self.number}"


class ContractEvent(models.Model):
    """A step in a contract's history, in words that its advertiser may read."""

    contract = models.ForeignKey(Contract, models.CASCADE, related_name="events")
    at = models.DateTimeField(auto_now_add=True)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    text = models.TextField()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.text

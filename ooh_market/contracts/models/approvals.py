"""Prices below a floor, and an owner's word on them."""

from dataclasses import dataclass
from decimal import Decimal

from django.conf import settings
from django.db import models

from ooh_market.contracts.models.contract import Contract


@dataclass(frozen=True)  # with a NamedTuple in this module, mypy never finishes
class Shortfall:
    name: str
    net: Decimal
    """After discounts and commission."""
    floor: Decimal

    @property
    def under_by(self) -> Decimal:
        return self.floor - self.net


class PriceApproval(models.Model):
    """An owner's word on one version of a contract whose price is below a floor. Advertisers never see it."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        APPROVED = "approved"
        DECLINED = "declined"
        LAPSED = "lapsed"

    contract = models.ForeignKey(Contract, models.CASCADE, related_name="approvals")
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING, db_index=True)
    summary = models.CharField("for", max_length=100)
    step = models.JSONField(editable=False, help_text="The use case that approving runs, with arguments.")
    version_before = models.CharField(max_length=16, editable=False)
    version = models.CharField(max_length=16, help_text="Of the contract, once the step is taken.")
    shortfalls = models.JSONField(help_text="Each line under its floor: name, net price and floor.")
    total_before = models.CharField(max_length=200)
    total_after = models.CharField(max_length=200)
    asked_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    asked_at = models.DateTimeField(auto_now_add=True)
    note = models.CharField(max_length=1000, blank=True, help_text="The asker's, for the owner.")
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    reason = models.CharField(max_length=1000, blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.summary}: {self.contract}"

    @property
    def is_waiting(self) -> bool:
        return self.status == self.Status.WAITING

    @property
    def below_floor(self) -> list[Shortfall]:
        return [Shortfall(name, Decimal(net), Decimal(floor)) for name, net, floor in self.shortfalls]

    @property
    def under_by(self) -> Decimal:
        return sum((each.under_by for each in self.below_floor), Decimal(0))

from decimal import Decimal

from auditlog.registry import auditlog
from django.db import models

from billboards.inventory.models import Face, RatePeriod
from billboards.occupancy.models import Flight
from ooh_market.advertisers.models import Advertiser
from waypost.core.models import PERCENT
from waypost.core.money import money_field


class Contract(models.Model):
    """An order, from the plan that an advertiser is still putting together to the signed contract."""

    class Status(models.TextChoices):
        DRAFT = "draft", "Plan"
        HOLD = "hold", "On hold"
        BOOKED = "booked"
        CANCELLED = "cancelled"
        EXPIRED = "expired"
        DECLINED = "declined"

    reference = models.CharField(max_length=100, unique=True)
    advertiser = models.ForeignKey(Advertiser, models.PROTECT, related_name="contracts")
    name = models.CharField(max_length=200, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT, db_index=True)
    hold_expires_at = models.DateTimeField(null=True, blank=True)
    tax_percent = models.DecimalField(max_digits=5, decimal_places=2, default=Decimal(0), validators=PERCENT)
    make_good_percent = models.PositiveSmallIntegerField(
        default=90, validators=PERCENT, help_text="Delivery under this share of the promise is made good."
    )
    billed_through = models.DateField(
        null=True, blank=True, help_text="The last day that was billed outside Waypost."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.reference} ({self.advertiser})"

    @property
    def campaign_key(self) -> str:
        """What its flights know it by."""
        return f"contract:{self.pk}"


class ContractLine(models.Model):
    """One face for one run of days, at a price that is frozen once the contract leaves draft."""

    contract = models.ForeignKey(Contract, models.CASCADE, related_name="lines")
    face = models.ForeignKey(Face, models.PROTECT, related_name="contract_lines")
    start = models.DateField()
    end = models.DateField(null=True, blank=True, help_text="The last day. Empty means until further notice.")
    slots = models.PositiveSmallIntegerField(default=1)
    windows = models.JSONField(default=list, blank=True, help_text="Play windows; none means all day.")
    is_flexible = models.BooleanField(default=False)
    price = money_field(null=True, blank=True, help_text="After discounts, before production and tax.")
    price_period = models.CharField(
        max_length=10, choices=RatePeriod, blank=True, help_text="Empty when the price is for the whole term."
    )
    production_charge = money_field(default=Decimal(0))
    impressions = models.PositiveBigIntegerField(
        null=True, blank=True, help_text="Expected when it was sold."
    )
    flight = models.OneToOneField(Flight, models.PROTECT, null=True, blank=True, related_name="line")

    class Meta:
        ordering = ["start", "id"]

    def __str__(self) -> str:
        return f"{self.face.code}, {self.start} to {self.end or 'further notice'}"


auditlog.register(Contract)
auditlog.register(ContractLine)

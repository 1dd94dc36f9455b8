"""What a contract sells: days on faces, and charges."""

from decimal import Decimal

from auditlog.registry import auditlog
from django.db import models

from billboards.inventory.models import Face, RatePeriod
from billboards.occupancy.models import Flight
from billboards.occupancy.windows import Window
from ooh_market.contracts.bases import BASES, Basis, PricedBy
from ooh_market.contracts.models.contract import Contract
from waypost.core.models import PERCENT
from waypost.core.money import format_money, money_field


class LinesInForce(models.Manager["ContractLine"]):
    def get_queryset(self) -> models.QuerySet["ContractLine"]:
        return super().get_queryset().filter(is_dropped=False)


class ContractLine(models.Model):
    """One face for one run of days, at a price that is frozen once the contract leaves draft.

    `contracts.prices` writes the price and keeps its fields in step. Read it through `basis`.
    """

    contract = models.ForeignKey(Contract, models.CASCADE, related_name="lines")
    face = models.ForeignKey(Face, models.PROTECT, related_name="contract_lines")
    start = models.DateField()
    end = models.DateField(null=True, blank=True, help_text="The last day. Empty means until further notice.")
    slots = models.PositiveSmallIntegerField(default=1)
    windows = models.JSONField(default=list, blank=True, help_text="Play windows; none means all day.")
    is_flexible = models.BooleanField(default=False)
    priced_by = models.CharField(max_length=10, choices=PricedBy, default=PricedBy.TERM)
    frozen = models.JSONField(default=dict, editable=False, help_text="The price by the day.")
    price = money_field(null=True, blank=True, help_text="After discounts, before production and tax.")
    list_price = money_field(null=True, blank=True, help_text="Before discounts.")
    is_price_agreed = models.BooleanField(default=False, help_text="Set by staff, so rates do not move it.")
    price_period = models.CharField(
        max_length=10, choices=RatePeriod, blank=True, help_text="Empty when the price is for the whole term."
    )
    cpm = money_field(
        "CPM", null=True, blank=True, help_text="For a thousand impressions, on a line that has no slots."
    )
    production_charge = money_field(default=Decimal(0))
    impressions = models.PositiveBigIntegerField(
        null=True, blank=True, help_text="Expected when it was sold."
    )
    flight = models.OneToOneField(Flight, models.PROTECT, null=True, blank=True, related_name="line")
    is_dropped = models.BooleanField(
        default=False, editable=False, help_text="It left its contract, and is kept only for its invoices."
    )
    is_given_up = models.BooleanField(
        default=False,
        db_default=False,
        editable=False,
        help_text="Its face was swapped or dropped, so the contract is extended and renewed without it.",
    )

    objects = LinesInForce()
    with_dropped = models.Manager()

    class Meta:
        ordering = ["start", "id"]
        indexes = [models.Index(fields=["end", "start"], name="lines_by_end")]

    def __str__(self) -> str:
        return f"{self.face.code}, {self.start} to {self.end or 'further notice'}"

    @property
    def basis(self) -> Basis:
        return BASES[self.priced_by](self)

    @property
    def is_guaranteed(self) -> bool:
        """It is a screen of an impression campaign, whose goal is the sum of its lines' `impressions`."""
        return self.cpm is not None

    @property
    def play_windows(self) -> list[Window]:
        return [Window.from_json(window) for window in self.windows]

    @property
    def share(self) -> str:
        """How much of the face it takes, in words."""
        if self.is_guaranteed:
            return ", ".join(["by the impression", *map(str, self.play_windows)])
        is_whole = self.slots >= self.face.slots
        amount = "whole face" if is_whole else f"{self.slots} of {self.face.slots} slots"
        return ", ".join([amount, *(["flexible"] if self.is_flexible else []), *map(str, self.play_windows)])


class ChargeQuerySet(models.QuerySet["Charge"]):
    def sold(self) -> "ChargeQuerySet":
        return self.filter(contract__status__in=[Contract.Status.BOOKED, Contract.Status.CANCELLED])


class Charge(models.Model):
    """An amount on a contract that is not a face's media. It bears no discount or commission."""

    class Kind(models.TextChoices):
        INSTALLATION = "installation"
        PRODUCTION = "production"
        CANCELLATION = "cancellation", "Cancellation fee"
        OTHER = "other", "Other charge"

    contract = models.ForeignKey(Contract, models.CASCADE, related_name="charges")
    face = models.ForeignKey(Face, models.PROTECT, null=True, blank=True, related_name="+")
    kind = models.CharField(max_length=15, choices=Kind)
    description = models.CharField(max_length=400)
    amount = money_field(help_text="Before tax.")
    tax_percent = models.DecimalField(max_digits=6, decimal_places=3, validators=PERCENT)
    day = models.DateField(help_text="On which it is earned.")
    is_withdrawn = models.BooleanField(default=False)

    objects = ChargeQuerySet.as_manager()

    class Meta:
        ordering = ["day", "id"]

    def __str__(self) -> str:
        return f"{self.description} ({format_money(self.amount)})"

    @property
    def owed(self) -> Decimal:
        return Decimal(0) if self.is_withdrawn else self.amount


auditlog.register(ContractLine, exclude_fields=["frozen"])
auditlog.register(Charge)

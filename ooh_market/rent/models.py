from decimal import Decimal

from auditlog.registry import auditlog
from django.db import models

from ooh_market.sites.models import Landlord, Lease
from waypost.core.money import format_money, money_field
from waypost.ledger.models import AmountField, WrittenOnce


class LeaseAccrual(models.Model):
    """What a lease's entries rest on, so that only the days that have changed are worked out again."""

    lease = models.OneToOneField(Lease, models.CASCADE, primary_key=True, related_name="+")
    terms = models.CharField(max_length=16, help_text="A digest.")
    through = models.DateField()
    last_leg = models.PositiveBigIntegerField(help_text="Any later leg of revenue is news.")

    def __str__(self) -> str:
        return f"Accrued through {self.through}"


class Figures(models.Model):
    """How the rent for some days of one lease year arose."""

    first = models.DateField()
    last = models.DateField()
    year_first = models.DateField()
    revenue = AmountField(help_text="Net media revenue. It is left at 0 where the lease takes no share.")
    fixed = AmountField()
    share = AmountField()
    true_up = AmountField()

    class Meta:
        abstract = True


class RentMonth(Figures):
    """A lease's days in a month. An anniversary, or the last day paid elsewhere, cuts the month in two."""

    lease = models.ForeignKey(Lease, models.CASCADE, related_name="+", db_index=False)
    year_last = models.DateField()
    revenue_so_far = models.JSONField(help_text="In the lease year, by face, in the smallest unit.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["lease", "first"], name="one_rent_month")]

    def __str__(self) -> str:
        return f"Rent from {self.first} to {self.last}"


class RentStatement(models.Model):
    landlord = models.ForeignKey(Landlord, models.PROTECT, related_name="statements")
    through = models.DateField(db_index=True)
    issued_on = models.DateField()
    total = money_field()
    paid_on = models.DateField(null=True, db_index=True)
    reference = models.CharField(max_length=100, blank=True, help_text="Of the payment.")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Rent statement {self.pk}"


class RentLine(Figures, WrittenOnce):
    """A lease year so far, less what has been paid or stated of it."""

    statement = models.ForeignKey(RentStatement, models.PROTECT, related_name="lines")
    lease = models.ForeignKey(Lease, models.PROTECT, related_name="statement_lines")
    terms = models.CharField(max_length=300)
    paid_elsewhere = AmountField()
    stated_before = AmountField()
    amount = AmountField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.lease}, {self.first} to {self.last}"

    @property
    def basis(self) -> str:
        """The terms and, where they take a share, the revenue, by which a landlord can check them."""
        return f"{self.terms}." + (
            f" Net revenue so far: {format_money(self.revenue)}." if self.revenue else ""
        )

    @property
    def workings(self) -> list[tuple[str, Decimal]]:
        """The parts that add up to its amount."""
        revenue = format_money(self.revenue)
        parts = {
            "Fixed rent": self.fixed,
            f"Share of {revenue} net revenue": self.share,
            f"True-up to the share of {revenue} net revenue": self.true_up,
            "Paid before these statements began": -self.paid_elsewhere,
            "On earlier statements": -self.stated_before,
        }
        return [(name, amount) for name, amount in parts.items() if amount]


auditlog.register(RentStatement)

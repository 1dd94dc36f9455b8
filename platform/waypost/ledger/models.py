from decimal import Decimal
from typing import Any, NoReturn

from auditlog.registry import auditlog
from django.db import models
from django.db.models import Q, Sum
from django.urls import NoReverseMatch, reverse

from waypost.core.models import SettingsModel
from waypost.errors import Refusal


class Account(models.TextChoices):
    """In the order of a trial balance: assets, liabilities, equity, revenue and costs."""

    CASH = "cash"
    RECEIVABLE = "receivable"
    UNBILLED_REVENUE = "unbilled_revenue", "Unbilled revenue"
    DEFERRED_REVENUE = "deferred_revenue", "Deferred revenue"
    TAX = "tax"
    PAYABLE = "payable"
    UNIDENTIFIED = "unidentified_receipts", "Unidentified receipts"
    OPENING_BALANCES = "opening_balances", "Opening balances"
    MEDIA_REVENUE = "media_revenue", "Media revenue"
    PRODUCTION_REVENUE = "production_revenue", "Production revenue"
    TRIP_REVENUE = "trip_revenue", "Trip revenue"
    OTHER_REVENUE = "other_revenue", "Other revenue"
    REVENUE_CREDITED = "revenue_credited", "Revenue credited"
    COMMISSION = "commission"
    FEES = "fees"
    BAD_DEBTS = "bad_debts", "Bad debts"
    RENT = "rent"
    OTHER_COSTS = "other_costs", "Other costs"


REVENUE = (
    Account.MEDIA_REVENUE,
    Account.PRODUCTION_REVENUE,
    Account.TRIP_REVENUE,
    Account.OTHER_REVENUE,
    Account.REVENUE_CREDITED,
)
PROFIT_COLUMNS: dict[str, str] = {
    **dict.fromkeys((*REVENUE, Account.COMMISSION), "revenue"),
    Account.RENT: "rent",
    **dict.fromkeys((Account.FEES, Account.BAD_DEBTS, Account.OTHER_COSTS), "other_costs"),
}
"""Each account of revenue or cost, and the column of `FaceTotal` that adds it up."""
NO_FACE = 0


class AmountField(models.Field):
    """A `Decimal`, stored as a whole number of thousandths, because SQLite adds decimals as floats.

    Filters and sums take and give `Decimal`. Arithmetic in SQL must not mix it with a `DecimalField`.
    """

    def get_internal_type(self) -> str:
        return "BigIntegerField"

    def get_prep_value(self, value: Any) -> int | None:
        if value is None:
            return None
        thousandths = Decimal(value).scaleb(3)
        if thousandths != int(thousandths):
            raise ValueError(f"No currency has a unit as small as {value} needs.")
        return int(thousandths)

    def from_db_value(self, value: int | None, *_: Any) -> Decimal | None:
        if value is None:
            return None
        return Decimal(value).scaleb(-3) if value % 10 else Decimal(value // 10).scaleb(-2)


def _refuse_change(*args: Any, **kwargs: Any) -> NoReturn:
    raise Refusal("What is recorded never changes. Correct it with a credit note or another reversal.")


class WrittenOnceQuerySet(models.QuerySet[Any]):
    update = delete = _refuse_change


class WrittenOnce(models.Model):
    """The base of entries, and of the documents behind them."""

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            _refuse_change()
        super().save(*args, **kwargs)

    delete = _refuse_change


def type_of(record: models.Model | type[models.Model]) -> str:
    """The ledger lies below the apps, so it knows their records by type and id."""
    return record._meta.label_lower


class Books(models.Model):
    """One row, which whoever posts holds until their transaction ends."""

    accrued_at = models.DateTimeField(null=True)
    closed_through = models.DateField(null=True, help_text="The last day of the last closed month.")

    class Meta:
        verbose_name_plural = "books"

    def __str__(self) -> str:
        return "The books"


class Party(models.Model):
    """A business that owes or is owed, under the name that it had at its latest entry."""

    record_type = models.CharField(max_length=100)
    record_id = models.PositiveBigIntegerField()
    name = models.CharField(max_length=200)

    class Meta:
        verbose_name_plural = "parties"
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["record_type", "record_id"], name="one_party_a_record")
        ]

    def __str__(self) -> str:
        return self.name


class Entry(WrittenOnce):
    """Legs that add up to nothing."""

    day = models.DateField()
    arose_on = models.DateField(null=True, help_text="Only if that day was closed, and it came in later.")
    source_type = models.CharField(max_length=100)
    source_id = models.PositiveBigIntegerField()
    label = models.CharField(max_length=200, help_text="What people call the source, such as its number.")
    step = models.CharField(max_length=100, blank=True, help_text="Empty where the source is restated.")
    posted_at = models.DateTimeField(auto_now_add=True)

    objects = WrittenOnceQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "entries"
        indexes = [models.Index(fields=["source_type", "source_id"], name="entries_by_source")]
        constraints = [
            models.UniqueConstraint(
                fields=["source_type", "source_id", "step"], condition=~Q(step=""), name="one_entry_a_step"
            )
        ]

    def __str__(self) -> str:
        return f"Entry {self.pk}, {self.label}"

    @property
    def source_url(self) -> str:
        try:
            return reverse(f"admin:{self.source_type.replace('.', '_')}_change", args=[self.source_id])
        except NoReverseMatch:
            return ""


class LegQuerySet(WrittenOnceQuerySet):
    def of_party(self, record: models.Model) -> "LegQuerySet":
        return self.filter(party__record_type=type_of(record), party__record_id=record.pk)

    def of_source(self, record: models.Model) -> "LegQuerySet":
        return self.filter(entry__source_type=type_of(record), entry__source_id=record.pk)

    def total(self) -> Decimal:
        return self.aggregate(total=Sum("amount"))["total"] or Decimal(0)


class Leg(WrittenOnce):
    """A debit or, if negative, a credit. It repeats its entry's day, so that sums need no join."""

    entry = models.ForeignKey(Entry, models.PROTECT, related_name="legs")
    day = models.DateField(db_index=True)
    account = models.CharField(max_length=30, choices=Account)
    amount = AmountField()
    party = models.ForeignKey(Party, models.PROTECT, null=True, db_index=False, related_name="legs")
    face = models.ForeignKey("billboards.Face", models.PROTECT, null=True, db_index=False, related_name="+")
    # The document, such as an invoice, that a receivable or payable leg opens or settles.
    item_type = models.CharField(max_length=100, blank=True)
    item_id = models.PositiveBigIntegerField(null=True)
    since = models.DateField(null=True, help_text="It stands for each day from this one, as history does.")

    objects = LegQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["account", "day"], name="legs_by_account"),
            models.Index(fields=["party", "account", "day", "amount"], name="legs_by_party"),
            models.Index(fields=["face", "day"], name="legs_by_face"),
            models.Index(fields=["item_type", "item_id", "amount"], name="legs_by_item"),
        ]

    def __str__(self) -> str:
        return f"{self.amount} to {self.account} on {self.day}"

    @property
    def debit(self) -> Decimal | None:
        return self.amount if self.amount > 0 else None

    @property
    def credit(self) -> Decimal | None:
        return -self.amount if self.amount < 0 else None


class DayTotal(models.Model):
    """The sum of a day's legs, written with them, so that an account's balance does not read millions."""

    day = models.DateField()
    account = models.CharField(max_length=30, choices=Account)
    source_type = models.CharField(max_length=100)
    amount = AmountField()
    debits = AmountField(default=0)
    history = AmountField(default=0, help_text="Of `amount`, what the old system's books have already.")
    entries = models.IntegerField(default=0, help_text="Each is counted with its first leg.")
    late_entries = models.IntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["day", "account", "source_type"], name="one_total_a_day")
        ]

    def __str__(self) -> str:
        return f"{self.amount} to {self.account} on {self.day}"


class FaceTotal(models.Model):
    """A face's revenue and costs in a month, written with the legs. Debits are positive here too."""

    pk = models.CompositePrimaryKey("face_id", "month")
    face_id = models.PositiveBigIntegerField(help_text="0 for what belongs to no face.")
    month = models.DateField(help_text="Its first day.")
    revenue = AmountField()
    rent = AmountField()
    other_costs = AmountField()

    def __str__(self) -> str:
        return f"Face {self.face_id} in {self.month:%B %Y}"


class ChartOfAccounts(SettingsModel):
    """What the accountant's own software calls our accounts and tax rates."""

    codes = models.JSONField(default=dict, help_text="Xero's code for each account.")
    names = models.JSONField(default=dict, help_text="QuickBooks' name for each account.")
    tax_names = models.JSONField(default=dict, help_text="By the rate, in percent.")

    class Meta:
        verbose_name = verbose_name_plural = "chart of accounts"

    def code_of(self, account: str) -> str:
        return self.codes.get(account) or account

    def name_of(self, account: str) -> str:
        return self.names.get(account) or Account(account).label

    def tax_name_of(self, percent: Decimal) -> str:
        written = f"{percent.normalize():f}"
        return self.tax_names.get(written) or (f"{written}%" if percent else "Tax Exempt")


auditlog.register(Books, include_fields=["closed_through"])
auditlog.register(ChartOfAccounts)

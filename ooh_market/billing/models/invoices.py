"""Invoices and credit notes, as they were issued."""

from collections import defaultdict
from datetime import date
from decimal import Decimal
from secrets import token_urlsafe
from typing import Any, NamedTuple, Self

from auditlog.registry import auditlog
from babel.numbers import format_currency
from django.apps import apps
from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import Func, OuterRef
from django.db.models.functions import Coalesce
from django.urls import reverse

from billboards.inventory.models import Face
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.models import Charge, Contract, ContractLine
from waypost.core.mail import absolute_url
from waypost.core.models import Installation, SettingsModel
from waypost.core.money import money_field
from waypost.ledger.balances import item_balance, item_balances
from waypost.ledger.models import Account, AmountField, Leg, WrittenOnce, WrittenOnceQuerySet, type_of


class InvoiceSettings(SettingsModel):
    invoice_prefix = models.CharField(max_length=20, default="INV-", blank=True)
    credit_note_prefix = models.CharField(max_length=20, default="CN-", blank=True)
    first_number = models.PositiveIntegerField(
        default=1,
        validators=[MinValueValidator(1)],
        help_text="To carry on from another system. It has no effect once an invoice is issued.",
    )
    payment_details = models.TextField(blank=True, help_text="How to pay. Printed on each invoice.")

    class Meta:
        verbose_name = verbose_name_plural = "invoice settings"

    def clean(self) -> None:
        if self.invoice_prefix == self.credit_note_prefix:
            raise ValidationError("Invoices and credit notes need different prefixes.")


class InvoiceQuerySet(WrittenOnceQuerySet):
    def with_balance(self) -> Any:
        """Adds `paid`, `credited` and `balance` from the ledger, which `Invoice.state` needs."""
        # A credit note settles the invoice that it corrects, and shows its own total.
        own = Leg.objects.filter(
            entry__source_type=type_of(Invoice), entry__source_id=OuterRef("pk"), item_id=OuterRef("corrects")
        )
        return self.annotate(
            paid=_settled(entry__source_type=type_of(apps.get_model("ooh_market", "Payment"))),
            credited=_settled(entry__source_type=type_of(Invoice), amount__lt=0),
            balance=Coalesce(item_balance(Invoice), own.values("amount"), 0, output_field=AmountField()),
        )

    def of_contract(self, contract: Contract) -> Any:
        """Also those that it shares with an agency's other contracts."""
        return self.filter(pk__in=InvoiceLine.objects.filter(contract=contract).values("invoice"))

    def unpaid(self) -> Any:
        return self._open(balance__gt=0)

    def overdue(self) -> Any:
        return self.unpaid().filter(due_on__lt=Installation.current().today())

    def overpaid(self) -> Any:
        """Those that were credited or cancelled after they were paid."""
        return self._open(balance__lt=0)

    def _open(self, **balance: int) -> Any:
        return self.with_balance().filter(pk__in=item_balances(Invoice).filter(**balance).values("item_id"))


def _settled(**only: Any) -> Any:
    credits = Func(item_balance(Invoice, **only), template="-%(expressions)s")
    return Coalesce(credits, 0, output_field=AmountField())


class Tax(NamedTuple):
    """What an invoice has at one rate."""

    percent: Decimal
    net: Decimal
    tax: Decimal

    @property
    def label(self) -> str:
        return f"Tax at {self.percent.normalize():f}%"


class Invoice(WrittenOnce):
    """An invoice or, with negative amounts, a credit note. It keeps its own copy of all that it prints."""

    class State(models.TextChoices):
        DUE = "due"
        OVERDUE = "overdue"
        PAID = "paid"
        CREDITED = "credited"
        WRITTEN_OFF = "written_off", "Written off"
        REFUND_DUE = "refund_due", "Refund due"
        CREDIT_NOTE = "credit_note", "Credit note"

    number = models.CharField(max_length=40, unique=True)
    sequence = models.PositiveBigIntegerField(editable=False)
    payer = models.ForeignKey(Advertiser, models.PROTECT, related_name="invoices")
    contract = models.ForeignKey(
        Contract,
        models.PROTECT,
        null=True,
        related_name="invoices",
        help_text="Empty if it was written by hand, or covers several.",
    )
    corrects = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="credit_notes")
    is_cancellation = models.BooleanField(
        default=False, help_text="It reverses the invoice, to be billed again."
    )
    issued_on = models.DateField(db_index=True)
    payment_days = models.PositiveSmallIntegerField(null=True)
    due_on = models.DateField(null=True)
    period_start = models.DateField()
    period_end = models.DateField()

    seller = models.TextField()
    buyer = models.TextField()
    subject = models.CharField(max_length=400)
    po = models.CharField("PO number", max_length=100, blank=True)
    payment_details = models.TextField(blank=True)
    currency = models.CharField(max_length=3)
    locale = models.CharField(max_length=20)
    places = models.PositiveSmallIntegerField(default=2, help_text="That its amounts were rounded to.")
    commission = money_field(default=Decimal(0))
    net = money_field(help_text="After commission, before tax.")
    tax_percent = models.DecimalField(
        max_digits=6, decimal_places=3, null=True, help_text="Empty if its lines have several rates."
    )
    tax = money_field()
    total = money_field()
    token = models.CharField(max_length=50, default=token_urlsafe, unique=True, editable=False)

    objects = InvoiceQuerySet.as_manager()

    paid: Decimal
    credited: Decimal
    balance: Decimal

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["corrects", "sequence"], name="invoice_series")]

    def __str__(self) -> str:
        return f"{'Credit note' if self.corrects_id else 'Invoice'} {self.number}"

    @property
    def state(self) -> "Invoice.State":
        if self.corrects_id:
            return self.State.CREDIT_NOTE
        if self.balance > 0:
            is_late = self.due_on and self.due_on < Installation.current().today()
            return self.State.OVERDUE if is_late else self.State.DUE
        if self.balance < 0:
            return self.State.REFUND_DUE
        if self.written_off:
            return self.State.WRITTEN_OFF
        return self.State.PAID if self.paid else self.State.CREDITED

    @property
    def written_off(self) -> Decimal:
        return max(self.total - self.paid - self.credited - self.balance, Decimal(0))

    @property
    def is_brought_forward(self) -> bool:
        """An opening balance: another system issued it, and only what was still owed is known."""
        return self.sequence == 0

    @property
    def gross(self) -> Decimal:
        """Before commission and tax."""
        return self.net + self.commission

    @property
    def taxes(self) -> list[Tax]:
        by_rate = defaultdict(list)
        for line in self.lines.all():
            by_rate[line.tax_percent].append(line)
        return [
            Tax(
                percent,
                sum((line.amount for line in lines), Decimal(0)),
                sum((line.tax for line in lines), Decimal(0)),
            )
            for percent, lines in sorted(by_rate.items(), reverse=True)
        ]

    @property
    def terms(self) -> str:
        if self.payment_days is None:
            return ""
        return (
            f"{self.payment_days} day{'s' * (self.payment_days != 1)}" if self.payment_days else "On receipt"
        )

    @property
    def link(self) -> str:
        """To its PDF, for someone who has no login."""
        return absolute_url(reverse("portal:shared_invoice", args=[self.token]))

    @property
    def pay_link(self) -> str:
        return absolute_url(reverse("portal:pay_invoice", args=[self.token]))

    def contract_ids(self) -> list[int]:
        return sorted(set(self.lines.exclude(contract=None).values_list("contract", flat=True)))

    def written(self, amount: Decimal) -> str:
        """An amount as this invoice prints it, whatever the settings have become since."""
        return format_currency(amount, self.currency, locale=self.locale)


class InvoiceLine(WrittenOnce):
    class Kind(models.TextChoices):
        PLAYS = "plays"
        DAYS = "days"
        IMPRESSIONS = "impressions"
        AUCTION = "auction"  # plays that a bidder won
        INSTALMENT = "instalment"  # days that are billed in advance
        PRODUCTION = "production"
        INSTALLATION = "installation"
        CANCELLATION = "cancellation"
        OTHER = "other"
        ADJUSTMENT = "adjustment"  # to the price of plays or days that were billed before
        CREDIT = "credit"

    invoice = models.ForeignKey(Invoice, models.PROTECT, related_name="lines")
    contract = models.ForeignKey(Contract, models.PROTECT, null=True, related_name="invoice_lines")
    contract_line = models.ForeignKey(ContractLine, models.PROTECT, null=True, related_name="invoice_lines")
    charge = models.ForeignKey(Charge, models.PROTECT, null=True, related_name="invoice_lines")
    face = models.ForeignKey(Face, models.PROTECT, null=True, related_name="+")
    kind = models.CharField(max_length=15, choices=Kind)
    period_start = models.DateField()
    period_end = models.DateField()
    description = models.TextField()
    quantity = models.BigIntegerField(default=1)
    plays_by_creative = models.JSONField(default=dict, help_text="By the creative's id.")
    commission = money_field(default=Decimal(0))
    amount = money_field(help_text="After commission, before tax.")
    tax_percent = models.DecimalField(max_digits=6, decimal_places=3)
    tax = money_field(default=Decimal(0), help_text="Its share of the tax on all the lines at its rate.")

    objects = WrittenOnceQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.description

    @classmethod
    def of(cls, line: ContractLine, first: date, last: date, **fields: Any) -> Self:
        """Unsaved, for a contract line's media or production."""
        contract, is_production = line.contract, fields["kind"] == cls.Kind.PRODUCTION
        fields |= {"tax_percent": contract.tax_on_production if is_production else contract.tax_percent}
        return cls(
            contract=contract,
            contract_line=line,
            face=line.face,
            period_start=first,
            period_end=last,
            **fields,
        )

    @classmethod
    def for_charge(cls, charge: Charge, amount: Decimal) -> Self:
        same = {
            name: getattr(charge, name)
            for name in ("contract", "face_id", "kind", "description", "tax_percent")
        }
        return cls(charge=charge, period_start=charge.day, period_end=charge.day, amount=amount, **same)

    @property
    def gross(self) -> Decimal:
        return self.amount + self.commission

    @property
    def counted(self) -> str:
        units: dict[str, str] = {
            self.Kind.PLAYS: "play",
            self.Kind.AUCTION: "play",
            self.Kind.IMPRESSIONS: "impression",
            self.Kind.DAYS: "day",
            self.Kind.INSTALMENT: "day",
        }
        unit = units.get(self.kind)
        return f"{self.quantity:,} {unit}{'s' * (abs(self.quantity) != 1)}" if unit else ""


REVENUE_OF: dict[str, Account] = {
    InvoiceLine.Kind.PRODUCTION: Account.PRODUCTION_REVENUE,
    InvoiceLine.Kind.INSTALLATION: Account.PRODUCTION_REVENUE,
    InvoiceLine.Kind.CANCELLATION: Account.OTHER_REVENUE,
    InvoiceLine.Kind.OTHER: Account.OTHER_REVENUE,
}
"""For a charge, and a line that is written by hand."""
ACCOUNT_OF = REVENUE_OF | {InvoiceLine.Kind.AUCTION: Account.UNBILLED_REVENUE}
"""What a line that no contract covers is credited to. A won spot became revenue when it played."""
WRITTEN_KINDS = [(kind, InvoiceLine.Kind(kind).label) for kind in REVENUE_OF]


class Unsent(models.Model):
    """An invoice or credit note whose payer had no address. It waits until it is mailed or handed over."""

    invoice = models.OneToOneField(Invoice, models.CASCADE, primary_key=True, related_name="unsent")

    def __str__(self) -> str:
        return f"{self.invoice} is not sent"


auditlog.register(Invoice, exclude_fields=["token"])
auditlog.register(InvoiceSettings)

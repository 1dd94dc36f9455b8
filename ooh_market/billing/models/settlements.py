"""What settles an invoice: receipts, the payments that share them out, and write-offs."""

from decimal import Decimal
from typing import Any

from auditlog.registry import auditlog
from django.db import models
from django.db.models import Func
from django.db.models.functions import Coalesce

from ooh_market.advertisers.models import Advertiser
from ooh_market.billing.models.invoices import Invoice, Tax
from waypost.cards.models import CardPayment
from waypost.core.money import money_field
from waypost.ledger.balances import item_balance, item_balances
from waypost.ledger.models import AmountField, WrittenOnce, WrittenOnceQuerySet


class ReceiptQuerySet(models.QuerySet["Receipt"]):
    def with_unapplied(self) -> Any:
        """Adds `unapplied`: what stands to its payer's credit, on no invoice."""
        credit = Func(item_balance(Receipt), template="-%(expressions)s")
        return self.annotate(unapplied=Coalesce(credit, 0, output_field=AmountField()))

    def unidentified(self) -> Any:
        return self.filter(payer=None, is_set_aside=False)

    def not_fully_applied(self) -> Any:
        return self.with_unapplied().filter(
            pk__in=item_balances(Receipt).filter(balance__lt=0).values("item_id")
        )


class Receipt(models.Model):
    """One sum as it arrived. Once its payer is known, `Payment`s share it out among invoices."""

    class Source(models.TextChoices):
        HAND = "hand", "Entered by hand"
        BANK = "bank", "Bank file"
        CARD = "card"
        OPENING = "opening", "Opening balance"
        OVERPAID = "overpaid", "Overpaid invoice"  # brings no money: it is made of a negative payment

    day = models.DateField(db_index=True)
    amount = money_field()
    reference = models.CharField(max_length=500, blank=True)
    source = models.CharField(max_length=10, choices=Source)
    payer = models.ForeignKey(Advertiser, models.PROTECT, null=True, related_name="receipts")
    payer_as_written = models.CharField(max_length=200, blank=True, help_text="By the bank.")
    card_payment = models.OneToOneField(CardPayment, models.PROTECT, null=True, related_name="+")
    doubt = models.CharField(max_length=300, blank=True, help_text="Why it was left to a person.")
    suggestion = models.ForeignKey(Invoice, models.PROTECT, null=True, related_name="+")
    is_set_aside = models.BooleanField(default=False, help_text="It is no advertiser's payment, or a repeat.")

    objects = ReceiptQuerySet.as_manager()

    unapplied: Decimal

    class Meta:
        ordering = ["-day", "-id"]

    def __str__(self) -> str:
        return f"Receipt {self.pk}"

    @property
    def is_settled(self) -> bool:
        return self.is_set_aside or bool(self.payer_id and not self.unapplied)


class Payment(WrittenOnce):
    """Money for an invoice or, if negative, taken off it. With a receipt, no cash moves but the receipt's."""

    invoice = models.ForeignKey(Invoice, models.PROTECT, related_name="payments")
    receipt = models.ForeignKey(Receipt, models.PROTECT, null=True, related_name="payments")
    day = models.DateField()
    amount = money_field()
    reference = models.CharField(max_length=200, blank=True)

    objects = WrittenOnceQuerySet.as_manager()

    class Meta:
        ordering = ["day", "id"]

    def __str__(self) -> str:
        return f"{self.amount} on {self.day}"


class WriteOff(WrittenOnce):
    """What will not be collected on an invoice or, if negative, was paid or credited after all."""

    invoice = models.ForeignKey(Invoice, models.PROTECT, related_name="write_offs")
    day = models.DateField()
    amount = money_field(help_text="With its tax.")
    stored_taxes = models.JSONField("by tax rate", default=list, editable=False)
    reason = models.CharField(max_length=300)

    objects = WrittenOnceQuerySet.as_manager()

    class Meta:
        verbose_name = "write-off"
        ordering = ["day", "id"]

    def __str__(self) -> str:
        return f"Write-off on {self.invoice.number}"

    @property
    def taxes(self) -> list[Tax]:
        """Its amount, by the rates of its invoice."""
        stored = self.stored_taxes or [(0, self.amount, 0)]
        return [Tax(*map(Decimal, each)) for each in stored]

    @property
    def tax(self) -> Decimal:
        return sum((each.tax for each in self.taxes), Decimal(0))


for record in (Payment, Receipt, WriteOff):
    auditlog.register(record)

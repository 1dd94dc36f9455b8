"""Invoices, what settles them, and the billing run's caches."""

from ooh_market.billing.models.caches import CreditWatch, StoredPreview
from ooh_market.billing.models.invoices import (
    ACCOUNT_OF,
    REVENUE_OF,
    WRITTEN_KINDS,
    Invoice,
    InvoiceLine,
    InvoiceSettings,
    Unsent,
)
from ooh_market.billing.models.settlements import Payment, Receipt, WriteOff

__all__ = [
    "ACCOUNT_OF",
    "REVENUE_OF",
    "WRITTEN_KINDS",
    "CreditWatch",
    "Invoice",
    "InvoiceLine",
    "InvoiceSettings",
    "Payment",
    "Receipt",
    "StoredPreview",
    "Unsent",
    "WriteOff",
]

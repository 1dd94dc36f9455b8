"""The accountant's exports."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from django.db.models import F

from ooh_market.billing.models import Invoice, InvoiceLine
from waypost.files.registry import Export, register

# Each column, and where it comes from.
INVOICES = {
    "number": "number",
    "corrects": "corrects__number",
    "issued": "issued_on",
    "due": "due_on",
    "advertiser": "contract__advertiser__name",
    "contract": "contract__reference",
    **{
        name: name
        for name in ("period_start", "period_end", "currency", "net", "tax_percent", "tax", "total")
    },
}
LINES = {
    "number": "invoice__number",
    "issued": "invoice__issued_on",
    "face": "face__code",
    **{name: name for name in ("kind", "description", "quantity", "amount")},
    "tax_percent": "tax_percent",
    "currency": "invoice__currency",
    "contract": "contract__reference",
    **{name: name for name in ("commission", "tax")},
}


def _rows(records: Any, day_field: str, first: date | None, last: date | None) -> Any:
    return records.filter(**{f"{day_field}__range": (first or date.min, last or date.max)}).order_by("pk")


def invoice_rows(first: date | None, last: date | None) -> Iterator[tuple[Any, ...]]:
    invoices = _rows(Invoice.objects.with_balance(), "issued_on", first, last)
    copied = {f"_{column}": F(source) for column, source in INVOICES.items()}
    for invoice in invoices.annotate(**copied, payer_name=F("payer__name")).iterator():
        standing = (None, None) if invoice.corrects_id else (invoice.paid, invoice.balance)
        yield (
            *(getattr(invoice, name) for name in copied),
            *standing,
            invoice.state.value,
            invoice.payer_name,
            invoice.po,
        )


def line_rows(first: date | None, last: date | None) -> Iterator[tuple[Any, ...]]:
    return (
        _rows(InvoiceLine.objects, "invoice__issued_on", first, last).values_list(*LINES.values()).iterator()
    )


for name, columns, rows, description in [
    (
        "invoices",
        (*INVOICES, "paid", "balance", "state", "payer", "po"),
        invoice_rows,
        "Invoices and credit notes.",
    ),
    ("invoice_lines", (*LINES,), line_rows, "The lines of invoices and credit notes."),
]:
    register(Export(name, columns, rows, "ooh_market.view_invoice", description, sides=["media"]))

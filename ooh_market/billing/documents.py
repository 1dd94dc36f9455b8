"""An invoice as a PDF."""

from ooh_market.billing.models import Invoice, InvoiceLine
from waypost.core.pdf import Document


def invoice_pdf(invoice: Invoice) -> bytes:
    """Made of the invoice's own fields alone, so it never changes."""
    document = Document(str(invoice), sender=invoice.seller)
    lines = list(invoice.lines.all())
    is_by_hand = not any(line.contract_id for line in lines) and invoice.period_start == invoice.period_end
    facts = {
        "To": invoice.buyer,
        "PO number": invoice.po,
        "Issued": invoice.issued_on,
        "Due": "\n".join(str(each) for each in (invoice.due_on, invoice.terms) if each),
        "Period": "" if is_by_hand else f"{invoice.period_start} to {invoice.period_end}",
    }
    document.facts({label: value for label, value in facts.items() if value})
    document.heading(invoice.subject)
    columns = _columns(invoice, lines)
    gap = [""] * (len(columns) - 1)
    has_long_labels = invoice.commission or invoice.tax_percent is None
    document.table(
        ["Description", *columns],
        zip((line.description for line in lines), *columns.values(), strict=True),
        widths=[4, *[1.2] * len(columns)],
        numeric=range(1, len(columns) + 1),
        totals=[
            (label, *gap, amount) if has_long_labels else (*gap, label, amount)
            for label, amount in _sums(invoice)
        ],
    )
    if invoice.payment_details:
        document.heading("How to pay")
        document.text(invoice.payment_details)
    return document.render()


def _columns(invoice: Invoice, lines: list[InvoiceLine]) -> dict[str, list[str]]:
    """Those beside each line's description, by their headers. The last adds up to the first of the sums."""
    is_delivered = not any(line.kind == InvoiceLine.Kind.INSTALMENT for line in lines)
    columns = {"Delivered" if is_delivered else "Quantity": [line.counted for line in lines]}
    if not invoice.contract_id and not any(line.counted for line in lines):
        columns = {"": [""] * len(lines)}  # it still holds the labels of the sums
    if invoice.tax_percent is None:
        columns["Tax rate"] = [f"{line.tax_percent.normalize():f}%" for line in lines]
    columns["Gross" if invoice.commission else "Amount"] = [invoice.written(line.gross) for line in lines]
    return columns


def _sums(invoice: Invoice) -> list[tuple[str, str]]:
    sums, taxes = [("Before tax", invoice.net)], invoice.taxes
    if invoice.commission:
        sums = [("Gross", invoice.gross), ("Agency commission", -invoice.commission), ("Net", invoice.net)]
    for each in taxes:
        sums.append((each.label + (f" on {invoice.written(each.net)}" if taxes[1:] else ""), each.tax))
    return [(label, invoice.written(amount)) for label, amount in [*sums, ("Total", invoice.total)]]

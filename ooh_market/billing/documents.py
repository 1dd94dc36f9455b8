"""An invoice as a PDF."""

from ooh_market.billing.models import Invoice
from waypost.core.pdf import Document


def invoice_pdf(invoice: Invoice) -> bytes:
    """Made of the invoice's own fields alone, so it never changes."""
    document = Document(str(invoice), sender=invoice.seller)
    facts = {"To": invoice.buyer, "Issued": invoice.issued_on, "Due": invoice.due_on}
    facts["Period"] = f"{invoice.period_start} to {invoice.period_end}"
    document.facts({label: value for label, value in facts.items() if value})
    document.heading(invoice.subject)
    document.table(
        ["Description", "Delivered", "Amount"],
        [(line.description, line.counted, invoice.written(line.amount)) for line in invoice.lines.all()],
        widths=[4, 1.2, 1.2],
        numeric={1, 2},
        totals=[
            ("", "Before tax", invoice.written(invoice.net)),
            ("", invoice.tax_label, invoice.written(invoice.tax)),
            ("", "Total", invoice.written(invoice.total)),
        ],
    )
    if invoice.payment_details:
        document.heading("How to pay")
        document.text(invoice.payment_details)
    return document.render()

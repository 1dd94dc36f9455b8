"""A landlord's statement as a PDF."""

from ooh_market.rent.models import RentStatement
from waypost.core.money import format_money
from waypost.core.pdf import Document


def statement_pdf(statement: RentStatement) -> bytes:
    document, landlord = Document(str(statement)), statement.landlord
    facts = {
        "To": f"{landlord}\n{landlord.postal_address}".strip(),
        "Issued": statement.issued_on,
        "Rent through": statement.through,
        "Total": format_money(statement.total),
        "Paid": statement.paid_on and f"{statement.paid_on} {statement.reference}",
    }
    document.facts({label: value for label, value in facts.items() if value})
    for line in statement.lines.select_related("lease"):
        document.heading(str(line))
        document.note(line.basis)
        document.table(
            ["The lease year so far", "Amount"],
            [(name, format_money(amount)) for name, amount in line.workings],
            widths=[4, 1.2],
            numeric={1},
            totals=[("On this statement", format_money(line.amount))],
        )
    return document.render()

"""A buyer's statement as a PDF."""

from ooh_market.programmatic.models import BuyerStatement
from ooh_market.programmatic.statements import rows_by
from waypost.core.money import money_writer
from waypost.core.pdf import Document


def statement_pdf(statement: BuyerStatement) -> bytes:
    document, payer, money = Document(f"Statement: {statement}"), statement.buyer.payer, money_writer()
    facts = {
        "To": f"{payer}\n{payer.postal_address}".strip(),
        "Days": f"{statement.month} to {statement.last_day}",
        "Total before tax": money(statement.amount),
        "Invoices": ", ".join(each.number for each in statement.invoices.order_by("pk")),
    }
    document.facts({label: value for label, value in facts.items() if value})
    document.note(
        "Only plays that a screen reported are counted, on its local day. Each costs its CPM × its "
        "impressions ÷ 1,000, and the month's sum is rounded once."
    )
    for title, field in (("Deal", "deal"), ("Day", "day"), ("Screen", "face__code")):
        document.heading(f"By {title.lower()}")
        document.table(
            [title, "Plays", "Impressions", "CPM", "Amount"],
            [
                (
                    row.key or "Open auction",
                    f"{row.plays:,}",
                    f"{row.impressions:,}",
                    money(row.cpm),
                    money(row.amount),
                )
                for row in rows_by(statement, field)
            ],
            widths=[2, 1, 1.3, 1, 1.3],
            numeric={1, 2, 3, 4},
            totals=[
                ("Total", f"{statement.plays:,}", f"{statement.impressions:,}", "", money(statement.amount))
            ],
        )
    return document.render()

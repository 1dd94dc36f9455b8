from collections.abc import Iterator
from datetime import date
from typing import Any

from ooh_market.billing.models import Invoice, Receipt
from ooh_market.collecting import ageing, bank_files, opening
from ooh_market.imports.advertisers import ADVERTISER_HEADERS
from waypost.core.models import Installation
from waypost.files.cells import Choice, Date, Money, Text
from waypost.files.registry import Export, Field, Kind, register

SIGNED = Money(minimum=-(10**12) + 1)

register(
    Kind(
        "payments",
        Receipt,
        fields=(
            Field(
                "date",
                Date(),
                required=True,
                synonyms="booking date, posting date, posted date, transaction date, payment date, paid "
                "on, day, buchungstag, buchungsdatum, datum, fecha, value date, * date, date *",
                example="2026-05-04",
            ),
            Field(
                "amount",
                SIGNED,
                required=True,
                may_be_empty=True,  # where money that goes out has a column of its own
                synonyms="credit amount, amount credited, paid in, money in, credit, credits, deposit, "
                "deposits, received, amount received, amount paid, transaction amount, betrag, "
                "umsatz, montant, importe, bedrag, amount *, value",
                example="4500.00",
            ),
            Field(
                "reference",
                Text(),
                synonyms="payment reference, remittance *, verwendungszweck, description, transaction "
                "description, narrative, memo, details, particulars, ref, libelle, concepto, "
                "mededelingen, text",
                example="INV-00012 INV-00013",
            ),
            Field(
                "payer",
                Text(),
                synonyms="payer name, counterparty, counterparty name, name, from, sender, remitter, payee, "
                f"auftraggeber*, beguenstigter*, advertiser, {ADVERTISER_HEADERS}",
                example="Sample Coffee",
            ),
            Field("invoice", Text(), synonyms="invoice number, invoice no, number"),
            Field("currency", Text(), synonyms="ccy, wahrung, waehrung, devise"),
            Field(
                "direction",
                Choice(
                    ("in", "out"),
                    **{"in": "credit, cr, c, crdt, h, haben, bij", "out": "debit, dr, d, dbit, s, soll, af"},
                ),
                synonyms="debit credit, credit debit, dr cr, cr dr, credit debit indicator, soll haben, af "
                "bij",
            ),
        ),
        keeps_notes=True,  # banks spread a payer's words over several columns
        check=bank_files.check_lines,
        store=bank_files.store_lines,
        description="Your bank's statement. It is matched to invoices, and what is unsure waits.",
        api_area="billing",
    )
)
register(
    Export(
        "payments",
        bank_files.COLUMNS,
        bank_files.payment_rows,
        "ooh_market.view_invoice",
        "Payments and refunds.",
        sides=["media"],
    )
)

register(
    Kind(
        "opening_balances",
        Invoice,
        fields=(
            Field(
                "payer",
                Text(200),
                True,
                f"contact, contact name, advertiser, {ADVERTISER_HEADERS}, name",
                "Sample Coffee",
            ),
            Field(
                "balance",  # so that it beats a column of what the invoice was for
                SIGNED,
                required=True,
                synonyms="open balance, amount due, invoice amount due, outstanding, balance due, owed, "
                "amount, total",
                example="1250.00",
            ),
            Field(
                "number",
                Text(40),
                synonyms="invoice number, invoice no, invoice, num, no, reference",
                example="A-1042",
            ),
            Field("date", Date(), synonyms="invoice date, issued, issue date", example="2026-04-01"),
            Field("due", Date(), synonyms="due date, due on", example="2026-05-01"),
        ),
        store=opening.store_balances,
        export=opening.balance_rows,
        description="What each payer still owed in your old system, by invoice or as one sum.",
        api_area="billing",
    )
)


def ageing_rows(first: date | None, last: date | None) -> Iterator[tuple[Any, ...]]:
    for row in ageing.ageing(last or Installation.current().today()):
        yield row.name, *row.bands, row.unapplied, row.total


AGEING = ("payer", "not_due", "days_1_30", "days_31_60", "days_61_90", "days_over_90", "unapplied", "total")
register(
    Export(
        "ageing",
        AGEING,
        ageing_rows,
        "ooh_market.view_invoice",
        "What each payer owed on the last day.",
        sides=["media"],
    )
)

"""Invoices for Xero and QuickBooks Online, each with a journal of what they leave out.

The accountant matches receipts to those invoices from the bank's own feed, so neither file holds them.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from io import BytesIO
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from ooh_market.billing.models import ACCOUNT_OF, Invoice, InvoiceLine, Payment, Receipt, WriteOff
from ooh_market.collecting.models import Repayment
from waypost.core.models import Installation
from waypost.files.writing import csv_chunks
from waypost.ledger import journals
from waypost.ledger.journals import Rows, date_format, sides
from waypost.ledger.models import Account, ChartOfAccounts, type_of

XERO = (
    *("*ContactName", "*InvoiceNumber", "Reference", "*InvoiceDate", "*DueDate", "*Description", "*Quantity"),
    *("*UnitAmount", "*AccountCode", "*TaxType", "TaxAmount", "Currency"),
)
QUICKBOOKS = (
    *(
        "*InvoiceNo",
        "*Customer",
        "*InvoiceDate",
        "*DueDate",
        "Memo",
        "Item(Product/Service)",
        "ItemDescription",
    ),
    *("ItemQuantity", "ItemRate", "*ItemAmount", "ItemTaxCode", "ItemTaxAmount"),
)
# Opening balances are entered under an invoice's line.
NOT_IN_THE_JOURNAL = [type_of(each) for each in (Invoice, InvoiceLine, WriteOff, Payment, Receipt, Repayment)]


class Item(NamedTuple):
    """A line of an invoice or credit note, or a write-off, which both programs take as a credit note."""

    number: str
    payer: str
    reference: str
    day: date
    due: date
    description: str
    account: Account
    amount: Decimal
    tax_percent: Decimal
    tax: Decimal
    is_credit: bool


def items(first: date | None, last: date | None) -> Iterator[Item]:
    days = (first or date.min, last or date.max)
    lines = InvoiceLine.objects.filter(invoice__issued_on__range=days).exclude(invoice__sequence=0)
    for line in (
        lines.select_related("invoice__payer", "invoice__corrects").order_by("invoice", "pk").iterator()
    ):
        invoice = line.invoice
        yield Item(
            invoice.number,
            invoice.payer.name,
            invoice.corrects.number if invoice.corrects else invoice.po,
            invoice.issued_on,
            invoice.due_on or invoice.issued_on,
            " ".join(line.description.split()),
            _account_of(line),
            line.amount,
            line.tax_percent,
            line.tax,
            bool(invoice.corrects),
        )
    for each in WriteOff.objects.filter(day__range=days).select_related("invoice__payer").iterator():
        head = f"WO-{each.pk}", each.invoice.payer.name, each.invoice.number, each.day, each.day
        for part in each.taxes:
            yield Item(*head, each.reason, Account.BAD_DEBTS, -part.net, part.percent, -part.tax, True)


def _account_of(line: InvoiceLine) -> Account:
    if line.contract_line_id or line.charge_id:
        return Account.DEFERRED_REVENUE  # the journal makes revenue of it, as it is earned
    return Account.REVENUE_CREDITED if line.kind == InvoiceLine.Kind.CREDIT else ACCOUNT_OF[line.kind]


def xero_invoices(first: date | None, last: date | None) -> Rows:
    """Xero makes a credit note of whatever adds up to less than zero."""
    chart, written, currency = ChartOfAccounts.current(), date_format(), Installation.current().currency
    for each in items(first, last):
        head = each.payer, each.number, each.reference, f"{each.day:{written}}", f"{each.due:{written}}"
        coding = chart.code_of(each.account.value), chart.tax_name_of(each.tax_percent)
        yield *head, each.description, 1, each.amount, *coding, each.tax, currency


def xero_accruals(first: date | None, last: date | None) -> Rows:
    return journals.xero_rows(first, last, NOT_IN_THE_JOURNAL)


def quickbooks_invoices(first: date | None, last: date | None) -> Rows:
    """Each line's product is named after its account."""
    chart, written = ChartOfAccounts.current(), date_format()
    for each in (each for lines in _documents(first, last) if _is_plain(lines) for each in lines):
        head = each.number, each.payer, f"{each.day:{written}}", f"{each.due:{written}}", each.reference
        line = chart.name_of(each.account), each.description, 1, each.amount, each.amount
        yield *head, *line, chart.tax_name_of(each.tax_percent), each.tax


def quickbooks_accruals(first: date | None, last: date | None) -> Rows:
    """With the documents that its import of invoices does not take."""
    yield from journals.quickbooks_rows(first, last, NOT_IN_THE_JOURNAL)
    chart, written = ChartOfAccounts.current(), date_format()
    for lines in (lines for lines in _documents(first, last) if not _is_plain(lines)):
        head, tax = (lines[0].number, f"{lines[0].day:{written}}"), sum(each.tax for each in lines)
        total = sum((each.amount for each in lines), Decimal(tax))
        if total:  # QuickBooks' own account, which needs a customer's name
            yield *head, "Accounts Receivable (A/R)", *sides(total), lines[0].reference, lines[0].payer
        legs = [*((each.account, each.amount, each.description) for each in lines), (Account.TAX, tax, "Tax")]
        for account, amount, description in legs:
            if amount:
                yield *head, chart.name_of(account), *sides(-amount), description, None


def _documents(first: date | None, last: date | None) -> Iterator[list[Item]]:
    return (list(lines) for _, lines in groupby(items(first, last), itemgetter(0)))


def _is_plain(lines: list[Item]) -> bool:
    """QuickBooks imports neither credit notes nor negative lines."""
    return not any(each.is_credit or each.amount < 0 for each in lines)


@dataclass(frozen=True)
class File:
    name: str
    columns: tuple[str, ...]
    rows: Callable[[date | None, date | None], Rows]
    description: str
    number_column: int
    most_rows: int
    most_documents: int


FILES = {
    "xero": [
        File("xero_invoices", XERO, xero_invoices, "Invoices and credit notes, for Xero.", 1, 499, 499),
        File(
            "xero_accruals",
            journals.XERO,
            xero_accruals,
            "The journal to go with xero_invoices.",
            0,
            299,
            299,
        ),
    ],
    "quickbooks": [
        File(
            "quickbooks_invoices", QUICKBOOKS, quickbooks_invoices, "Invoices, for QuickBooks.", 0, 999, 100
        ),
        File(
            "quickbooks_accruals",
            journals.QUICKBOOKS,
            quickbooks_accruals,
            "The journals to go with quickbooks_invoices.",
            *(0, 999, 999),
        ),
    ],
}


def archive(program: str, first: date, last: date) -> bytes:
    """That program's files, each in as many parts as its limits on one import ask for."""
    content = BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as zipped:
        for file in FILES[program]:
            for number, part in enumerate(_parts(file, file.rows(first, last)), 1):
                zipped.writestr(f"{file.name}-{number}.csv", "".join(csv_chunks(file.columns, part)))
    return content.getvalue()


def _parts(file: File, rows: Rows) -> Iterator[list[tuple[Any, ...]]]:
    """A document is never cut."""
    part: list[tuple[Any, ...]] = []
    documents = 0
    for _, group in groupby(rows, itemgetter(file.number_column)):
        lines = list(group)
        if part and (len(part) + len(lines) > file.most_rows or documents == file.most_documents):
            yield part
            part, documents = [], 0
        part, documents = part + lines, documents + 1
    yield part

import csv
from collections import defaultdict
from dataclasses import replace
from decimal import Decimal
from io import BytesIO
from zipfile import ZipFile

import pytest

from ooh_market.accounting.bookkeeping import FILES
from ooh_market.billing.corrections import issue_credit_note
from ooh_market.billing.invoicing import issue_invoice
from ooh_market.billing.payments import write_off
from ooh_market.contracts.models import Contract
from tests.factories import day, make_contract, make_face
from tests.ooh_market.collecting.helpers import invoice
from waypost.core.models import Installation
from waypost.ledger import journals
from waypost.ledger.balances import trial_balance
from waypost.ledger.models import Account
from waypost.ledger.posting import Transfer, post

pytestmark = pytest.mark.django_db


def download(client, program):
    response = client.get("/admin/accountant/", {"program": program, "first": day(-60), "last": day(0)})
    archive = ZipFile(BytesIO(response.getvalue()))
    return {
        name: list(csv.DictReader(archive.read(name).decode().splitlines())) for name in archive.namelist()
    }


@pytest.mark.parametrize("program", FILES)
def test_invoices_and_journal_together_rebuild_the_ledger(owner_client, program):
    Installation(go_live=day(-30), tax_percent=Decimal("8.625")).save()
    contract = make_contract(make_face(), day(-9), day(18), price=2800, production_charge=300)
    Contract.objects.update(billing="advance", cycle="once", tax_percent=Decimal("8.625"))
    issue_credit_note(issue_invoice(contract, day(0)), Decimal(100), "Goodwill")
    write_off(invoice(50), Decimal(20), "Gone")

    books, labels = defaultdict(Decimal), {each.label: each for each in Account}
    labels["Accounts Receivable (A/R)"] = Account.RECEIVABLE
    for row in (row for rows in download(owner_client, program).values() for row in rows):
        if "*Amount" in row:
            books[row["*AccountCode"]] += Decimal(row["*Amount"])
        elif "*Debits" in row:
            books[labels[row["*AccountName"]]] += Decimal(row["*Debits"] or 0) - Decimal(row["*Credits"] or 0)
        else:
            net = Decimal(row.get("*UnitAmount") or row["*ItemAmount"])
            tax = Decimal(row.get("TaxAmount") or row["ItemTaxAmount"])
            assert program == "xero" or net > 0
            books[row.get("*AccountCode") or labels[row["Item(Product/Service)"]]] -= net
            books[Account.TAX] -= tax
            books[Account.RECEIVABLE] += net + tax
    assert {account: amount for account, amount in books.items() if amount} == trial_balance()
    assert len(trial_balance()) >= 6


def test_a_long_file_is_cut_between_invoices(owner_client, monkeypatch):
    monkeypatch.setitem(FILES, "quickbooks", [replace(FILES["quickbooks"][0], most_documents=2)])
    for _ in range(3):
        invoice(10)
    assert [len(rows) for rows in download(owner_client, "quickbooks").values()] == [2, 1]


def test_history_that_the_old_books_have_is_in_no_journal(owner_client):
    Installation(go_live=day(-2)).save()
    make_contract(make_face(), day(-9), day(-5), price=500, production_charge=30)
    for program in FILES:
        assert not any(download(owner_client, program).values())
    assert trial_balance()[Account.OPENING_BALANCES] == 530
    invoice(50)
    assert [row[-1] for row in journals.xero_rows(None, None)] == [50, -50]
    assert len(list(journals.quickbooks_rows(None, None))) == 2
    assert journals.journal_total(day(-60), day(0)) == 50


def test_of_rent_that_was_partly_paid_elsewhere_the_journal_has_the_rest():
    parts = (Account.OPENING_BALANCES, Decimal(70)), (Account.PAYABLE, Decimal(30))
    post(make_face(), "Rent", day(0), [Transfer(Account.RENT, *each) for each in parts])
    assert {row[3]: row[-1] for row in journals.xero_rows(None, None)} == {"rent": 30, "payable": -30}

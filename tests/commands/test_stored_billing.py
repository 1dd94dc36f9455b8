"""Databases that the releases made, with what each said of its own: see released/make_billing.py."""

import csv
import gzip
import json
import sqlite3
from collections import Counter
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest

from tests import schema

RELEASED = Path(__file__).parent / "released"
READ = """
import json
from datetime import date
from io import BytesIO
from pypdf import PdfReader
from ooh_market.billing.documents import invoice_pdf
from ooh_market.billing.drafts import draft_invoices
from ooh_market.billing.previews import credits_owed
from tests import schema
print(json.dumps({
    "schema": schema.describe(),
    "invoices": {
        each.number: {
            "figures": [f"{figure:.2f}" for figure in (each.total, each.paid, each.credited, each.balance)],
            "pdf": PdfReader(BytesIO(invoice_pdf(each))).pages[0].extract_text(),
        }
        for each in Invoice.objects.with_balance()
    },
    "billable": {
        each.contract.reference: f"{each.net:.2f}" for each in draft_invoices(date(2026, 4, 30)) if each.lines
    },
    "owed": {each.contract.reference: f"{each.net:.2f}" for each in credits_owed()},
}))
"""


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_an_upgrade_keeps_every_figure_and_shows_what_was_overbilled(db, new_site, release):
    site = new_site()
    site.folder.mkdir()
    with closing(sqlite3.connect(site.folder / "waypost.sqlite3")) as database:
        load(release, database)
    assert check_upgrade(site, release)["schema"] == schema.describe()


def load(release, database):
    database.executescript(gzip.decompress((RELEASED / f"billing-{release}.sql.gz").read_bytes()).decode())


def check_upgrade(site, release):
    before = json.loads((RELEASED / f"billing-{release}.json").read_text())
    after = json.loads(site.python(READ))
    assert after["billable"] == before["billable"]
    assert after["owed"] == {"OVERBILLED": "-100.00", "STOPPED": "-100.00"}
    assert after["invoices"].keys() == before["invoices"].keys()
    for number, was in before["invoices"].items():
        assert after["invoices"][number]["figures"] == was["figures"]
        assert Counter(after["invoices"][number]["pdf"].split()) == Counter(was["pdf"].split())

    accounts = Counter()
    for row in csv.DictReader(site.run("export_data", "journal").splitlines()):
        accounts[row["account"]] += Decimal(row["debit"]) - Decimal(row["credit"])
    invoices = [each["figures"] for number, each in before["invoices"].items() if number.startswith("INV")]
    assert accounts["cash"] == sum(Decimal(paid) for _, paid, _, _ in invoices)
    assert accounts["receivable"] == sum(Decimal(balance) for *_, balance in invoices)
    assert (accounts["deferred_revenue"], accounts["revenue_credited"]) == (-200, Decimal("33.33"))
    assert accounts.total() == 0
    return after

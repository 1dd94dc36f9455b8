"""Databases that the releases made, with what each said of its own: see released/make_billing.py."""

import csv
import gzip
import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from allauth.account.models import EmailAddress
from django.db import connection, connections
from django.db.migrations.loader import MigrationLoader

from ooh_market.contracts.models import Contract
from tests import schema
from waypost.core.models import Mail
from waypost.operations import databases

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
THEN = datetime(2026, 1, 1, tzinfo=UTC)
ASKED = "Change asked for. "


def test_a_command_upgrades_0_1_0_keeping_every_figure_and_showing_what_was_overbilled(db, new_site):
    site = new_site()
    site.folder.mkdir()
    with closing(sqlite3.connect(site.folder / "waypost.sqlite3")) as database:
        load("0.1.0", database)
    assert check_upgrade(site, "0.1.0")["schema"] == schema.describe()


@pytest.fixture(scope="session")
def upgraded(tmp_path_factory, django_db_blocker):
    """The database of 0.2.0, with things waiting in it, migrated beside the live one as a restore does."""
    path = tmp_path_factory.mktemp("upgraded") / "waypost.sqlite3"
    with closing(sqlite3.connect(path)) as database:
        load("0.2.0", database)
    with django_db_blocker.unblock(), databases.sqlite_file(path) as alias:
        loader = MigrationLoader(connections[alias])
        old = loader.project_state(list(loader.applied_migrations)).apps
        leave_things_waiting(lambda name: old.get_model(name).objects.using(alias))
        with connection.execute_wrapper(lambda _, sql, *__: pytest.fail(f"Sent to the live database: {sql}")):
            databases.migrate(alias)
    return path


def leave_things_waiting(table):
    table("core.Mail").create(recipients=["a@example.com", "b@example.com"], subject="Unsent", body="Text")
    table("core.Mail").create(recipients=["c@example.com"], subject="Sent", body="Text", sent_at=THEN)
    table("core.Mail").update(created_at=THEN)
    advertiser = table("ooh_market.Advertiser").create(name="Bakery")
    contract = table("ooh_market.Contract").create(reference="C", advertiser=advertiser, status="booked")
    for text in (f"{ASKED}Longer, please.", "Contract extended. F1", f"{ASKED}Stop in May."):
        table("ooh_market.ContractEvent").create(contract=contract, text=text)

    for name, role, password in [("joined", "sales", "x"), ("invited", "sales", "!"), ("guest", "", "x")]:
        user = table("accounts.User").create(email=f"{name}@example.com", role=role, password=password)
        table("account.EmailAddress").create(user=user, email=user.email)


def test_0_2_0_keeps_every_figure_and_shows_what_was_overbilled(db, new_site, upgraded):
    site = new_site()
    shutil.copytree(upgraded.parent, site.folder)
    assert check_upgrade(site, "0.2.0")["schema"] == schema.describe()


def test_the_outbox_unanswered_requests_and_invited_colleagues_are_carried_over(upgraded, django_db_blocker):
    with django_db_blocker.unblock(), databases.sqlite_file(upgraded) as alias:
        outbox = Mail.objects.using(alias)
        assert sorted(outbox.values_list("recipient", "subject", "state")) == [
            ("a@example.com", "Unsent", "waiting"),
            ("b@example.com", "Unsent", "waiting"),
            ("c@example.com", "Sent", "sent"),
        ]
        assert set(outbox.values_list("body", "created_at", "stale_at")) == {
            ("Text", THEN, THEN + timedelta(3))
        }
        assert Contract.objects.using(alias).get(reference="C").change_request == "Stop in May."
        confirmed = EmailAddress.objects.using(alias).filter(verified=True)
        assert [address.email for address in confirmed] == ["joined@example.com"]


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

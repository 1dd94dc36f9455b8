from datetime import date
from decimal import Decimal
from functools import partial
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from tests.factories import day, make_face
from waypost.errors import Conflict, Refusal
from waypost.files.exporting import export_table
from waypost.ledger.models import Account, DayTotal
from waypost.ledger.months import close_month, read_month, reopen_month
from waypost.ledger.posting import Transfer, post, restate, reverse

pytestmark = pytest.mark.django_db
MAY, JUNE = date(2024, 5, 1), date(2024, 6, 1)


def earned(amount):
    return [Transfer(Account.UNBILLED_REVENUE, Account.MEDIA_REVENUE, Decimal(amount))]


def test_what_arrives_late_is_entered_once_in_the_first_open_month():
    source = make_face()
    restate(source, "A", {date(2024, 5, 9): earned(100), JUNE: earned(7)})
    close_month(MAY)
    closed = read_month(MAY)

    corrected = {date(2024, 5, 9): earned(60), date(2024, 4, 2): earned(5), JUNE: earned(7)}
    late = restate(source, "A", corrected)
    assert [(each.day, each.arose_on) for each in late] == [
        (JUNE, date(2024, 4, 2)),
        (JUNE, date(2024, 5, 9)),
    ]
    assert restate(source, "A", corrected) == []
    entry = post(source, "B", MAY, earned(1))
    assert entry == post(source, "B", MAY, earned(1))
    assert entry.day == reverse(entry, MAY).day == JUNE
    assert read_month(MAY) == closed
    assert (read_month(JUNE).late_entries, read_month(JUNE).movements[0].closing) == (4, 72)

    reopen_month(MAY)
    assert restate(source, "A", corrected) == []
    assert post(source, "C", MAY, earned(1), step="again").day == MAY


def test_only_a_month_that_is_over_closes_and_only_the_last_reopens():
    with pytest.raises(Refusal, match="not over"):
        close_month(day(0))
    close_month(JUNE)
    close_month(MAY)
    with pytest.raises(Conflict):
        reopen_month(MAY)


def test_a_ledger_that_was_tampered_with_does_not_close():
    post(make_face(), "A", MAY, earned(100))
    DayTotal.objects.filter(account=Account.MEDIA_REVENUE).update(amount=Decimal(-99))
    with pytest.raises(Conflict, match="do not agree"):
        close_month(MAY)


def test_the_upgrade_adds_up_stored_legs_as_posting_does():
    source, old = make_face(), partial(Transfer, Account.OPENING_BALANCES, Account.MEDIA_REVENUE)
    restate(source, "A", {MAY: [*earned(100), old(Decimal(3))], JUNE: earned(-7)})
    close_month(MAY)
    post(source, "B", MAY, [old(Decimal(5)), Transfer(Account.RENT, Account.PAYABLE, Decimal(2))])
    posted = list(DayTotal.objects.order_by("pk").values())
    DayTotal.objects.update(debits=0, history=0, entries=0, late_entries=0)

    migration = import_module("waypost.ledger.migrations.0005_add_up_movements")
    migration.add_up_stored_legs(apps, SimpleNamespace(connection=connection))

    assert list(DayTotal.objects.order_by("pk").values()) == posted
    june = read_month(JUNE)
    assert (june.entries, june.late_entries, june.debits, june.credits) == (2, 1, 14, 14)


def test_journals_use_the_accountants_own_names(owner_client):
    post(make_face(), "A", MAY, earned(100))
    names = {"codes-media_revenue": "200", "names-media_revenue": "Sales", "tax_names": "0,0 % = No VAT"}
    assert "like this" in owner_client.post("/admin/chart-of-accounts/", {"tax_names": "VAT"}).text
    assert owner_client.post("/admin/chart-of-accounts/", names).status_code == 302

    def last_row(name):
        return list(export_table(name, MAY, date(2024, 5, 31))[1])[-1]

    assert last_row("monthly_journal") == ("2024-05", "total", None, 100, 100, None)
    assert last_row("xero_journal")[1:] == ("05/31/2024", "Media revenue", "200", "No VAT", -100)
    assert last_row("quickbooks_journal")[:5] == ("WP-20240501-31", "05/31/2024", "Sales", None, 100)
    assert "Close the month" in owner_client.get("/admin/months/2024/5/").text
    assert "May 2024" in owner_client.get("/admin/months/?page=99").text

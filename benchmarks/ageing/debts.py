"""Two years of invoices, written straight into the tables: first all unpaid, and then nine in ten paid."""

from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from typing import Any

from django.db import connection, transaction

from benchmarks.timing import timed
from benchmarks.web.pages import client_of
from ooh_market.advertisers.models import Advertiser
from ooh_market.billing.models import Invoice
from waypost.accounts.models import User
from waypost.core.models import Installation
from waypost.core.money import format_money
from waypost.core.sql import insert_values
from waypost.ledger.models import Account, Entry, Leg, type_of

INVOICES, PAYERS, DAYS, TOTAL = 100_000, 5000, 730, Decimal(1000)


def time_ageing() -> dict[str, float]:
    Installation(legal_name="Benchmark").save()
    today, invoices = Installation.current().today(), _invoices()
    staff = client_of(User.objects.create_user(email="owner@example.com", role="owner"))

    def seconds(day: date, unpaid: int | None = None) -> float:
        show = partial(staff.get, f"/admin/ageing/?last={day}")
        assert (format_money(TOTAL * unpaid) if unpaid else "All payers") in show().text
        return timed(show, 5).cpu

    _enter(invoices, Account.DEFERRED_REVENUE, TOTAL)
    figures = {"all_unpaid_seconds": seconds(today, INVOICES)}
    _enter([each for place, each in enumerate(invoices) if place % 10], Account.CASH, -TOTAL)
    return figures | {
        "a_tenth_unpaid_seconds": seconds(today, INVOICES // 10),
        "a_month_ago_seconds": seconds(today - timedelta(days=30)),
    }


@transaction.atomic
def _invoices() -> list[tuple[int, date]]:
    payers = Advertiser.objects.bulk_create(Advertiser(name=f"Payer {each}") for each in range(PAYERS))
    today, fields = Installation.current().today(), Invoice._meta.concrete_fields[1:]
    usual = Invoice(period_start=today, period_end=today, net=TOTAL, tax=0, total=TOTAL, seller="x" * 150)
    row = {each.attname: each.get_db_prep_save(getattr(usual, each.attname), connection) for each in fields}
    days = [today - timedelta(DAYS - DAYS * each // INVOICES) for each in range(INVOICES)]
    values: list[object] = []
    for place, day in enumerate(days):
        own = {"number": f"INV-{place}", "sequence": place + 1, "token": str(place), "issued_on": str(day)}
        own |= {"due_on": str(day + timedelta(30)), "payer_id": payers[place * 7 // 3 % PAYERS].pk}
        values += (row | own).values()
    insert_values(connection, list(fields), values)
    return list(zip(Invoice.objects.order_by("pk").values_list("pk", flat=True), days, strict=True))


@transaction.atomic
def _enter(invoices: list[tuple[int, date]], other: Account, amount: Decimal) -> None:
    entry = Entry.objects.create(day=invoices[0][1], source_type=other, source_id=1, label="All")
    fields: Any = [
        Leg._meta.get_field(name) for name in ("entry", "day", "account", "amount", "item_type", "item_id")
    ]
    values: list[Any] = []
    for pk, day in invoices:
        values += [entry.pk, str(day), Account.RECEIVABLE.value, int(amount * 1000), type_of(Invoice), pk]
        values += [entry.pk, str(day), other.value, int(-amount * 1000), "", None]
    insert_values(connection, fields, values)

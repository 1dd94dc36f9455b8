"""The only ways to write the ledger: `post` what happened, `reverse` it, or `restate` what accrues.

Each bears repeating. Each locks the books until its caller's transaction ends, so lock your own rows first.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.db.models import Model, QuerySet, Sum

from waypost.core.money import round_money
from waypost.core.sql import insert_values
from waypost.errors import Conflict, Refusal
from waypost.ledger.models import Account, Books, DayTotal, Entry, Leg, Party, type_of

OWED = (Account.RECEIVABLE, Account.PAYABLE)


@dataclass(frozen=True)
class Transfer:
    """Debits one account and credits another, so no entry can fail to balance. It may be negative."""

    debit: Account
    credit: Account
    amount: Decimal
    face_id: int | None = None
    item: Model | None = None
    """The document, such as an invoice, whose receivable or payable this opens or settles."""


class _Place(NamedTuple):
    """An entry has one leg for each."""

    account: str
    party_id: int | None
    face_id: int | None
    item_type: str
    item_id: int | None


_Legs = dict[_Place, Decimal]


def lock_books() -> Books:
    """One lock for all: postings are short, and locks on accounts or days would deadlock."""
    return Books.objects.select_for_update().get_or_create(pk=1)[0]


@transaction.atomic
def post(
    source: Model,
    label: str,
    day: date,
    transfers: Iterable[Transfer],
    *,
    party: Model | None = None,
    step: str = "posted",
    allow_fractions: bool = False,
) -> Entry:
    """Enter a document once or, if several things happen to it, once for each `step`.

    The label and the party's name are kept for good, so neither may name a private person. Fractions of the
    smallest unit are only for settling an old document that has them.
    """
    transfers = list(transfers)
    for each in transfers:
        if not allow_fractions and each.amount != round_money(each.amount):
            raise Refusal(f"{each.amount} is not a whole number of the currency's smallest unit.")
    lock_books()
    return _once(type_of(source), source.pk, label, step, day, _legs(transfers, _party_id(party)))


@transaction.atomic
def reverse(entry: Entry, day: date) -> Entry:
    """Undo what `post` entered."""
    lock_books()
    legs = {place: -amount for place, amount in _stored(entry.legs.all())[entry.day].items()}
    return _once(entry.source_type, entry.source_id, entry.label, f"reverses {entry.pk}", day, legs)


@transaction.atomic
def restate(
    source: Model, label: str, by_day: Mapping[date, Iterable[Transfer]], *, party: Model | None = None
) -> list[Entry]:
    """Given all that a source has accrued on each day, enter on each day what the ledger lacks or exceeds.

    Work it out under a lock on the source, or an older reading could undo a newer one.
    """
    lock_books()
    party_id, stored = _party_id(party), _stored(Leg.objects.of_source(source).filter(entry__step=""))
    changes = {}
    for day in sorted(by_day.keys() | stored.keys()):
        wanted, had = _legs(by_day.get(day, ()), party_id), stored[day]
        if legs := _nonzero({place: wanted.get(place, 0) - had.get(place, 0) for place in wanted | had}):
            changes[day] = legs
    return _write(type_of(source), source.pk, label, "", changes)


def _party_id(record: Model | None) -> int | None:
    if record is None:
        return None
    name = str(record)[:200]
    party, _ = Party.objects.get_or_create(
        record_type=type_of(record), record_id=record.pk, defaults={"name": name}
    )
    if party.name != name:
        Party.objects.filter(pk=party.pk).update(name=name)
    return party.pk


def _legs(transfers: Iterable[Transfer], party_id: int | None) -> _Legs:
    legs: _Legs = defaultdict(Decimal)
    for each in transfers:
        for account, amount in ((each.debit, each.amount), (each.credit, -each.amount)):
            # What is owed on a document is owed as a whole, not by face.
            if each.item is not None and account in OWED:
                legs[_Place(account.value, party_id, None, type_of(each.item), each.item.pk)] += amount
            else:
                legs[_Place(account.value, party_id, each.face_id, "", None)] += amount
    return _nonzero(legs)


def _nonzero(legs: Mapping[_Place, Any]) -> _Legs:
    return {place: amount for place, amount in legs.items() if amount}


def _stored(legs: QuerySet[Leg]) -> dict[date, _Legs]:
    by_day: dict[date, _Legs] = defaultdict(dict)
    for day, *place, amount in legs.values_list("day", *_Place._fields).annotate(Sum("amount")):
        by_day[day][_Place(*place)] = amount
    return by_day


def _once(source_type: str, source_id: int, label: str, step: str, day: date, legs: _Legs) -> Entry:
    assert step, "an empty step marks what is restated"
    earlier = Entry.objects.filter(source_type=source_type, source_id=source_id, step=step).first()
    if earlier is None:
        return _write(source_type, source_id, label, step, {day: legs})[0]
    if _stored(earlier.legs.all())[earlier.day] != legs:
        raise Conflict(f"{label} is in the ledger already, with other amounts.")
    return earlier


def _write(source_type: str, source_id: int, label: str, step: str, by_day: dict[date, _Legs]) -> list[Entry]:
    if not by_day:
        return []
    entries = Entry.objects.bulk_create(
        Entry(day=day, source_type=source_type, source_id=source_id, label=label[:200], step=step)
        for day in by_day
    )
    fields: list[Any] = [Leg._meta.get_field(name) for name in ("entry", "day", "amount", *_Place._fields)]
    values: list[Any] = []
    totals: dict[tuple[Any, str, str], int] = defaultdict(int)
    for entry in entries:
        day = connection.ops.adapt_datefield_value(entry.day)
        for place, amount in by_day[entry.day].items():
            thousandths = fields[2].get_prep_value(amount)
            values += [entry.pk, day, thousandths, *place]
            totals[day, place.account, source_type] += thousandths
    insert_values(connection, fields, values)
    table = DayTotal._meta.db_table
    with connection.cursor() as cursor:  # the ORM's upsert can replace a value, but not add to it
        cursor.executemany(
            f"INSERT INTO {table} (day, account, source_type, amount) VALUES (%s, %s, %s, %s) "
            "ON CONFLICT (day, account, source_type) "
            f"DO UPDATE SET amount = {table}.amount + excluded.amount",
            [(*key, amount) for key, amount in totals.items()],
        )
    return entries

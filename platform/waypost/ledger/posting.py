"""The only ways to write the ledger: `post` what happened, `reverse` it, or `restate` what accrues.

Each bears repeating. Each locks the books until its caller's transaction ends, so lock your own rows first.
What is dated in a closed month is entered on the first open day.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from operator import add
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.db.models import Max, Model, QuerySet, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone

from waypost.core.money import round_money
from waypost.core.sql import insert_values
from waypost.errors import Conflict, Refusal
from waypost.ledger.models import (
    NO_FACE,
    PROFIT_COLUMNS,
    Account,
    Books,
    DayTotal,
    Entry,
    FaceTotal,
    Leg,
    Party,
    type_of,
)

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
    since: date | None = None
    """History is entered a run of days at a time: from this one to the entry's, within one month."""


@dataclass(frozen=True)
class Accrued:
    """All that a source has earned or cost on each day."""

    source: Model
    label: str
    by_day: Mapping[date, Iterable[Transfer]]
    party: Model | None = None
    since: date = date.min
    """Earlier days are left as they stand."""


class _Place(NamedTuple):
    """An entry has one leg for each."""

    account: str
    party_id: int | None
    face_id: int | None
    item_type: str
    item_id: int | None
    since: date | None = None


_Legs = dict[_Place, Decimal]
_VALUES = {account: account.value for account in Account}  # an enum is slow to ask
_COLUMNS = tuple(dict.fromkeys(PROFIT_COLUMNS.values()))
_DAY_COLUMNS = ("amount", "debits", "history", "entries", "late_entries")


class _Draft(NamedTuple):
    source_type: str
    source_id: int
    label: str
    step: str
    day: date
    legs: _Legs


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
    books = lock_books()
    return _once(
        _Draft(type_of(source), source.pk, label, step, day, _legs(transfers, _party_id(party))), books
    )


@transaction.atomic
def reverse(entry: Entry, day: date) -> Entry:
    """Undo what `post` entered."""
    books = lock_books()
    legs = {place: -amount for place, amount in _stored(entry.legs.all())[entry.day].items()}
    return _once(
        _Draft(entry.source_type, entry.source_id, entry.label, f"reverses {entry.pk}", day, legs), books
    )


def restate(
    source: Model, label: str, by_day: Mapping[date, Iterable[Transfer]], *, party: Model | None = None
) -> list[Entry]:
    """Given all that a source has accrued on each day, enter on each day what the ledger lacks or exceeds.

    Work it out under a lock on the source, or an older reading could undo a newer one.
    """
    return list(restate_all([Accrued(source, label, by_day, party)]))


@transaction.atomic
def restate_all(sources: Sequence[Accrued]) -> QuerySet[Entry]:
    """`restate` a few hundred sources of one type at once."""
    if not sources:
        return Entry.objects.none()
    books, source_type = lock_books(), type_of(sources[0].source)
    entries = Entry.objects.filter(
        source_type=source_type,
        source_id__in=[each.source.pk for each in sources],
        step="",
        day__gte=min(each.since for each in sources),
    )
    stored: dict[int, dict[date, _Legs]] = defaultdict(lambda: defaultdict(dict))
    arisen = Leg.objects.filter(entry__in=entries).annotate(arose=Coalesce("entry__arose_on", "day"))
    sums = arisen.values_list("entry__source_id", "arose", *_Place._fields)
    for pk, day, *place, amount in sums.annotate(Sum("amount")):
        stored[pk][day][_Place(*place)] = amount
    parties, drafts = _party_ids({each.party for each in sources if each.party}), []
    for each in sources:
        party, its_days = parties.get(each.party), stored[each.source.pk]
        changes = {}
        for day in sorted(day for day in each.by_day.keys() | its_days.keys() if day >= each.since):
            legs = _legs(each.by_day.get(day, ()), party)
            if had := its_days.get(day):
                legs = _nonzero({place: legs.get(place, 0) - had.get(place, 0) for place in legs | had})
            if legs:
                changes[day] = legs
        drafts += [_Draft(source_type, each.source.pk, each.label, "", *change) for change in changes.items()]
    return _write(drafts, books)


def _party_ids(records: set[Model]) -> dict[Model | None, int | None]:
    """In one query, but for those that are new or renamed."""
    stored = Party.objects.filter(
        record_type__in={type_of(each) for each in records}, record_id__in=[each.pk for each in records]
    )
    known = {row[:3]: row[3] for row in stored.values_list("record_type", "record_id", "name", "pk")}
    return {each: known.get((type_of(each), each.pk, str(each))) or _party_id(each) for each in records}


@transaction.atomic
def merge_parties(duplicate: Model, into: Model) -> None:
    """Two records turn out to be one business. No amount changes: its legs come under one name."""
    lock_books()
    if party := Party.objects.filter(record_type=type_of(duplicate), record_id=duplicate.pk).first():
        Leg._base_manager.filter(party=party).update(party=_party_id(into))
        party.delete()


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
                legs[_Place(_VALUES[account], party_id, None, type_of(each.item), each.item.pk)] += amount
            else:
                legs[_Place(_VALUES[account], party_id, each.face_id, "", None, each.since)] += amount
    return _nonzero(legs)


def _nonzero(legs: Mapping[_Place, Any]) -> _Legs:
    return {place: amount for place, amount in legs.items() if amount}


def _stored(legs: QuerySet[Leg]) -> dict[date, _Legs]:
    by_day: dict[date, _Legs] = defaultdict(dict)
    for day, *place, amount in legs.values_list("day", *_Place._fields).annotate(Sum("amount")):
        by_day[day][_Place(*place)] = amount
    return by_day


def _once(draft: _Draft, books: Books) -> Entry:
    source_type, source_id, label, step, _, legs = draft
    assert step, "an empty step marks what is restated"
    earlier = Entry.objects.filter(source_type=source_type, source_id=source_id, step=step).first()
    if earlier is None:
        return _write([draft], books)[0]
    if _stored(earlier.legs.all())[earlier.day] != legs:
        raise Conflict(f"{label} is in the ledger already, with other amounts.")
    return earlier


def _write(drafts: list[_Draft], books: Books) -> QuerySet[Entry]:
    """The caller holds the books, so the entries after the last are these, in this order."""
    if not drafts:
        return Entry.objects.none()
    written = Entry.objects.filter(pk__gt=Entry.objects.aggregate(last=Max("pk"))["last"] or 0).order_by("pk")
    first_open = books.closed_through + timedelta(days=1) if books.closed_through else date.min
    stored_day = cache(connection.ops.adapt_datefield_value)
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    values: list[Any] = []
    days = [max(each.day, first_open) for each in drafts]
    for each, entered in zip(drafts, days, strict=True):
        values += [stored_day(entered), stored_day(each.day) if each.day < entered else None]
        values += [each.source_type, each.source_id, each.label[:200], each.step, now]
    names = ["day", "arose_on", "source_type", "source_id", "label", "step", "posted_at"]
    insert_values(connection, _fields(Entry, names), values)
    ids = list(written.values_list("pk", flat=True))

    fields, values = _fields(Leg, ["entry", "day", "amount", *_Place._fields]), []
    by_day: dict[tuple[Any, ...], list[int]] = defaultdict(lambda: [0] * len(_DAY_COLUMNS))
    by_face: dict[tuple[Any, ...], list[int]] = defaultdict(lambda: [0] * len(_COLUMNS))
    for pk, each, entered in zip(ids, drafts, days, strict=True):
        day, month = stored_day(entered), stored_day(entered.replace(day=1))
        accounts = {place.account for place in each.legs}
        is_history = Account.OPENING_BALANCES in accounts and Account.PAYABLE not in accounts
        for number, (place, amount) in enumerate(each.legs.items()):
            thousandths = fields[2].get_prep_value(amount)
            values += [pk, day, thousandths, *place]
            counts = (0, 0) if number else (1, each.day < entered)
            added = thousandths, max(thousandths, 0), thousandths * is_history, *counts
            totals = by_day[day, place.account, each.source_type]
            totals[:] = map(add, totals, added)
            if column := PROFIT_COLUMNS.get(place.account):
                by_face[place.face_id or NO_FACE, month][_COLUMNS.index(column)] += thousandths
    insert_values(connection, fields, values)
    _add_to(DayTotal, ("day", "account", "source_type"), _DAY_COLUMNS, by_day)
    _add_to(FaceTotal, ("face_id", "month"), _COLUMNS, by_face)
    return written.filter(pk__lte=ids[-1])


def _fields(model: type[Model], names: list[str]) -> list[Any]:
    return [model._meta.get_field(name) for name in names]


def _add_to(
    model: type[Model], keys: tuple[str, ...], sums: tuple[str, ...], rows: Mapping[Any, list[int]]
) -> None:
    """The ORM's upsert can replace a value, but not add to it."""
    table, columns = model._meta.db_table, (*keys, *sums)
    additions = ", ".join(f"{name} = {table}.{name} + excluded.{name}" for name in sums)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))}) "
            f"ON CONFLICT ({', '.join(keys)}) DO UPDATE SET {additions}",
            [(*key, *amounts) for key, amounts in rows.items()],
        )

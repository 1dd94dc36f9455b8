"""Setting rates and floors from a day on, or for some days. Nothing that is held or sold moves."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from django.db import transaction

from billboards.inventory.models import Face
from ooh_market.pricing.cards import MOST_FACES_NAMED
from ooh_market.pricing.models import DatedAmount, DatedRate, Floor
from ooh_market.pricing.rules import check_dates
from ooh_market.pricing.runs import DAY
from waypost.accounts.models import User
from waypost.core.batches import batched
from waypost.core.money import round_money
from waypost.core.sql import take_turn
from waypost.errors import Refusal

GREATEST_AMOUNT = 10**9


class Setting(NamedTuple):
    face: Face
    first: date
    last: date | None
    """None is until the face's next change."""
    amount: Decimal
    """For one slot and the face's rate period."""


def set_rates(settings: Sequence[Setting]) -> None:
    store(DatedRate, settings)


def set_floors(settings: Sequence[Setting], *, by: User | None) -> None:
    if not may_set_floors(by):
        raise Refusal("Only an owner can set a floor.")
    store(Floor, settings)


def may_set_floors(user: User | None) -> bool:
    """Whoever may also sells below them, and approves others' prices."""
    return bool(user and user.has_perm("ooh_market.change_floor"))


def lock_card() -> None:
    take_turn("rate card")


@transaction.atomic
def store(model: type[DatedAmount], settings: Sequence[Setting]) -> int:
    """Each takes the place of what was set for its days, or from its day. Gives how many changed anything."""
    lock_card()
    by_face = defaultdict(list)
    for setting in settings:
        check(setting)
        by_face[setting.face.pk].append(setting)
    changed, records = 0, model._default_manager
    for ids in batched(list(by_face), MOST_FACES_NAMED):
        earliest = min(setting.first for pk in ids for setting in by_face[pk])
        stored = list(records.filter(face__in=ids).exclude(last_day__lt=earliest).order_by())
        rows: dict[int, list[DatedAmount]] = {pk: [] for pk in ids}
        for row in stored:
            rows[row.face_id].append(row)
        for pk in ids:
            for face, first, last, amount in by_face[pk]:
                new = model(face=face, first_day=first, last_day=last, period=face.rate_period)
                new.amount = round_money(amount)
                if _values(new) not in map(_values, rows[pk]):
                    rows[pk] = [*_around(rows[pk], new), new]
                    changed += 1
        kept = [row for each in rows.values() for row in each]
        gone = list({row.pk for row in stored} - {row.pk for row in kept})
        for some in batched(gone, MOST_FACES_NAMED):
            records.filter(pk__in=some).delete()
        records.bulk_create([row for row in kept if not row.pk])
    return changed


def check(setting: Setting) -> None:
    check_dates(setting.face, setting.first, setting.last)
    if not 0 <= setting.amount < GREATEST_AMOUNT:
        raise Refusal(f"{setting.face.code} would be at {setting.amount:,.2f}, which cannot be a price.")


def _around(rows: Iterable[DatedAmount], new: DatedAmount) -> Iterator[DatedAmount]:
    """What is left of them beside the new one."""
    for row in rows:
        if not (row.last_day and new.last_day):
            if (row.first_day, row.last_day) != (new.first_day, new.last_day):
                yield row
        elif row.last_day < new.first_day or new.last_day < row.first_day:
            yield row
        else:
            same = {"face_id": row.face_id, "amount": row.amount, "period": row.period}
            for first, last in (row.first_day, new.first_day - DAY), (new.last_day + DAY, row.last_day):
                if first <= last:
                    yield type(row)(first_day=first, last_day=last, **same)


def _values(row: DatedAmount) -> tuple[object, ...]:
    return row.first_day, row.last_day, row.amount, row.period

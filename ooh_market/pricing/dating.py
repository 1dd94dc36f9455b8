"""Setting rates and floors from a day on, or for some days. Nothing that is held or sold moves."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from auditlog.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.db.models.signals import pre_save
from django.dispatch import Signal, receiver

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

amounts_stored = Signal()
"""Sent by `DatedRate` or `Floor` for rows that are made in bulk, and so send no `post_save`."""


class Setting(NamedTuple):
    face: Face
    first: date
    last: date | None
    """None is until the face's next change."""
    amount: Decimal
    """For one slot."""
    period: str = ""
    """By default, the face's rate period."""


def set_rates(settings: Sequence[Setting]) -> None:
    store(DatedRate, settings)


def set_floors(settings: Sequence[Setting], *, by: User | None) -> None:
    if not may_set_floors(by):
        raise Refusal("Only an owner can set a floor.")
    store(Floor, settings)


def may_set_floors(user: User | None) -> bool:
    """Whoever may also sells below them, and approves others' prices."""
    return bool(user and user.has_perm("ooh_market.change_floor"))


def may_see_floors(user: User) -> bool:
    """All staff may. A key needs a `floors` scope."""
    return user.has_perm("ooh_market.view_floor") or may_set_floors(user)


def lock_card() -> None:
    take_turn("rate card")


@transaction.atomic
def store(model: type[DatedAmount], settings: Sequence[Setting]) -> tuple[int, int]:
    """Each takes the place of what was set for its days, or from its day.

    Gives how many are new, and how many replaced something.
    """
    lock_card()
    by_face = defaultdict(list)
    for setting in settings:
        check(setting)
        by_face[setting.face.pk].append(setting)
    added, changed, records = 0, 0, model._default_manager
    for ids in batched(list(by_face), MOST_FACES_NAMED):
        earliest = min(setting.first for pk in ids for setting in by_face[pk])
        stored = list(records.filter(face__in=ids).exclude(last_day__lt=earliest).order_by())
        rows: dict[int, list[DatedAmount]] = {pk: [] for pk in ids}
        for row in stored:
            rows[row.face_id].append(row)
        for pk in ids:
            for face, first, last, amount, period in by_face[pk]:
                new = model(face=face, first_day=first, last_day=last, period=period or face.rate_period)
                new.amount = round_money(amount)
                if _values(new) not in map(_values, rows[pk]):
                    around = list(_around(rows[pk], new))
                    is_new = list(map(id, around)) == list(map(id, rows[pk]))
                    rows[pk], added, changed = [*around, new], added + is_new, changed + (not is_new)
        kept = [row for each in rows.values() for row in each]
        gone = list({row.pk for row in stored} - {row.pk for row in kept})
        for some in batched(gone, MOST_FACES_NAMED):
            records.filter(pk__in=some).prefetch_related("face").delete()
        _log(records.bulk_create([row for row in kept if not row.pk]))
    if added or changed:
        amounts_stored.send(model)
    return added, changed


@receiver(pre_save, sender=Face)
def follow_own_rate(instance: Face, raw: bool, update_fields: Any, **_: Any) -> None:
    """Whoever types or imports another rate for a face means it, so no earlier dated rate may hide it."""
    if raw or instance._state.adding or "rate" not in (update_fields or ["rate"]):
        return
    today = instance.today()
    begun = DatedRate.objects.filter(face=instance, last_day=None, first_day__lte=today)
    if not begun.exists() or Face.objects.filter(pk=instance.pk, rate=instance.rate).exists():
        return
    if instance.rate is None:
        begun.delete()
    else:
        set_rates([Setting(instance, today, None, Decimal(instance.rate))])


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
            same = {"face": new.face, "amount": row.amount, "period": row.period}
            for first, last in (row.first_day, new.first_day - DAY), (new.last_day + DAY, row.last_day):
                if first <= last:
                    yield type(row)(first_day=first, last_day=last, **same)


def _log(rows: Sequence[DatedAmount]) -> None:
    """The audit log hears nothing of rows that are made in bulk."""
    names = "first_day", "last_day", "amount", "period"
    entries = [
        LogEntry(
            content_type=ContentType.objects.get_for_model(row),
            object_pk=str(row.pk),
            object_id=row.pk,
            object_repr=str(row),
            action=LogEntry.Action.CREATE,
            changes={name: ["None", str(value)] for name, value in zip(names, _values(row), strict=True)},
        )
        for row in rows
    ]
    for entry in entries:
        pre_save.send(LogEntry, instance=entry)  # which is how it learns who is acting
    LogEntry.objects.bulk_create(entries)


def _values(row: DatedAmount) -> tuple[object, ...]:
    return row.first_day, row.last_day, row.amount, row.period

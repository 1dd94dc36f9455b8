"""Storing tables of leases, permits and costs. A lease or permit has a row for each of its faces."""

import re
from collections import defaultdict
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError

from ooh_market.sites.models import Cost, Landlord, Lease, Permit, today
from ooh_market.sites.restrictions import leases_changed
from waypost.core.batches import batched
from waypost.core.models import Installation
from waypost.core.money import round_money
from waypost.files.cells import fold, words
from waypost.files.report import counted
from waypost.files.storing import by_code, stored_by_code
from waypost.ledger.posting import Accrued, restate_all

if TYPE_CHECKING:
    from waypost.files.batches import Batch

Values = dict[str, Any]
Rows = dict[int, Values]
PERCENTS = ("share", "yearly_rise")
RENT_PERIODS = {
    "year": (1, r"\b(annu\w*|year\w*|yr|pa|p a)\b"),
    "quarter": (4, r"\bquarter"),
    "month": (12, r"\b(month\w*|mo|pcm)\b"),
    "week": (52, r"\bweek"),
}


def moved_in_on() -> date:
    return Installation.current().go_live or today()


def store_leases(batch: "Batch") -> None:
    landlords = by_code(Landlord, batch.frame["landlord"].tolist(), "name")
    moved_in, assumed = moved_in_on(), []
    factors = {"annual_rent": _periods_a_year(batch)} | {name: _to_percent(batch, name) for name in PERCENTS}

    def prepare(lease: Lease, terms: Values) -> None:
        for field in terms.keys() & factors.keys():
            terms[field] = round(Decimal(str(terms[field])) * factors[field], 3)
        name = terms["landlord"]
        terms["landlord"] = landlords.get(fold(name)) or landlords.setdefault(
            fold(name), Landlord.objects.create(name=name)
        )
        if not lease.pk and "paid_through" not in terms and terms["start"] < moved_in:
            terms["paid_through"] = moved_in
            assumed.append(lease)

    known = [landlord.pk for landlord in landlords.values()]
    _store_with_faces(batch, prepare)
    leases_changed.send(Lease)
    added = {landlord.pk for landlord in landlords.values()}.difference(known)
    for some in batched(added):  # those of rejected rows
        Landlord.objects.filter(pk__in=some, leases=None).delete()
    if stored := [lease for lease in assumed if lease.pk]:
        batch.note(
            f"Took the rent of {counted(len(stored), 'lease')} to be paid through {moved_in}. "
            "Give paid_through where it is not."
        )


def _periods_a_year(batch: "Batch") -> int:
    """Of the column that gives the rent. Its header says, or else the user does."""
    if not (column := batch.columns.get("annual_rent")):
        return 1
    named = [name for name, (_, pattern) in RENT_PERIODS.items() if re.search(pattern, words(column.header))]
    cause = f"What period is the rent in column “{column.header}” for?"
    period = (
        named[0] if len(named) == 1 else batch.answer("rent_period", cause, dict.fromkeys(RENT_PERIODS, ""))
    )
    times, _ = RENT_PERIODS[period or "year"]
    if times > 1:
        batch.note(f"Multiplied “{column.header}” by {times} for the annual rent.")
    return times


def _to_percent(batch: "Batch", name: str) -> int:
    """A spreadsheet keeps 20% as 0.2."""
    column = batch.columns.get(name)
    most = batch.frame[name].max() if column else 0
    if not (column and 0 < most < 1) or any("%" in (cell or "") for cell in column.cells().to_pylist()):
        return 1
    cause = f"Does {most:g} in column “{column.header}” mean {100 * most:g}% or {most:g}%?"
    choices = {"fraction": f"{100 * most:g}%", "percent": f"{most:g}%"}
    return 100 if batch.answer(name, cause, choices) == "fraction" else 1


def store_permits(batch: "Batch") -> None:
    _store_with_faces(batch, lambda permit, terms: None)


def _store_with_faces(batch: "Batch", prepare: Callable[[Any, Values], None]) -> None:
    """A file adds faces to a stored record, and takes none off."""
    model: Any = batch.importing.kind.model
    stored, link = stored_by_code(batch), model.faces.through
    own = model._meta.model_name or ""
    groups: dict[str, Rows] = defaultdict(dict)
    for row, values in batch.records():
        groups[fold(values["code"])][row] = values
    linked = set(link.objects.values_list(own, "face"))
    new, links = [], []
    for code, rows in groups.items():
        record = stored.get(code) or model()
        try:
            terms = _shared_terms(rows)
            prepare(record, terms)
            differs = _assign(record, terms)
        except ValidationError as error:
            for name, messages in error.message_dict.items():
                batch.reject(rows, name, messages[0])
            continue
        added = [values["face"] for values in rows.values() if (record.pk, values["face"].pk) not in linked]
        links += [(record, face) for face in added]
        batch.count(new=len(added), **{"changed" if differs else "unchanged": len(rows) - len(added)})
        if not record.pk:
            new.append(record)
        elif differs:
            record.save()
    model.objects.bulk_create(new, batch_size=500)
    link.objects.bulk_create([link(**{own: record}, face=face) for record, face in links], batch_size=500)


def _shared_terms(rows: Rows) -> Values:
    terms: Values = {}
    for values in rows.values():
        for name, value in values.items():
            first = terms.setdefault(name, value)
            if name != "face" and first != value and fold(str(first)) != fold(str(value)):
                message = f"rows with the code {terms['code']} must repeat its whole terms, but these differ"
                raise ValidationError({name: message})
    del terms["face"]
    return terms


def _assign(record: Lease | Permit, terms: Values) -> bool:
    if record.pk:
        del terms["code"]  # it keeps its first spelling
    differing = {name: value for name, value in terms.items() if getattr(record, name, None) != value}
    for name, value in differing.items():
        setattr(record, name, value)
    if differing:
        record.clean()
    return bool(differing)


def store_costs(batch: "Batch") -> None:
    """Each stored cost answers for one equal row. One with a reference also takes a corrected amount."""
    if batch.frame.empty:
        return
    days = batch.frame["date"].min(), batch.frame["date"].max()
    unmatched: dict[tuple[Any, ...], list[Cost]] = defaultdict(list)
    for cost in Cost.objects.filter(date__range=days).order_by("pk"):
        unmatched[_identity(cost)].append(cost)
    moved_in, others, new = moved_in_on(), [], []
    for row, values in batch.records():
        cost = Cost(paid_elsewhere=values["date"] < moved_in, **values)
        try:
            cost.clean()
        except ValidationError as error:
            batch.reject([row], "date", error.messages[0])
            continue
        alike = unmatched[_identity(cost)]
        if cost.amount != round_money(cost.amount):
            batch.reject([row], "amount", "the currency has no coin for this amount")
        elif same := next((each for each in alike if each.amount == cost.amount), None):
            alike.remove(same)
            batch.count(unchanged=1)
        else:
            others.append(cost)
    for cost in others:
        if cost.reference and (alike := unmatched[_identity(cost)]):
            corrected = alike.pop(0)
            corrected.amount = cost.amount
            corrected.save()
        else:
            new.append(cost)
    batch.count(new=len(new), changed=len(others) - len(new))
    for some in batched(Cost.objects.bulk_create(new, batch_size=500)):
        restate_all([Accrued(cost, str(cost), cost.by_day) for cost in some])


def _identity(cost: Cost) -> tuple[Any, ...]:
    return cost.face_id, cost.date, fold(cost.kind), fold(cost.reference)

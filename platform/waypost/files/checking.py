"""The checks that need the database: references, local times, and rows that repeat a key."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from waypost.core.models import Installation
from waypost.files import zones
from waypost.files.batches import Batch
from waypost.files.cells import Code, Reference, Time, fold
from waypost.files.doubts import ZONE
from waypost.files.mapping import point_columns
from waypost.files.notation.points import split_points
from waypost.files.parsing import OFFSET
from waypost.files.questions import Question
from waypost.files.registry import get_kind
from waypost.files.report import counted
from waypost.files.storing import by_code
from waypost.files.twins import stored_twins

Create = Callable[[Batch, str, Reference, list[str]], None]


def settle(batch: Batch, create: Create) -> None:
    """Leave in the frame only rows that can be stored, with ids for codes and times in UTC."""
    resolve_references(batch, create)
    check_times_and_repeats(batch)


def resolve_references(batch: Batch, create: Create) -> None:
    batch.drop_rejected()
    for field in batch.importing.kind.fields:
        if isinstance(field.cell, Reference) and field.name in batch.frame:
            _resolve(batch, field.name, field.cell, create)


def resolve_again(batch: Batch) -> int:
    """Renew the ids, once the records made for this import are rolled back or made anew.

    Drops the rows that name a record which does not exist, and counts them.
    """
    rows_before = len(batch.frame)
    for name, records in batch.related.items():
        if not records:
            continue
        stored = by_code(type(next(iter(records.values()))), [record.code for record in records.values()])
        ids = {old: stored[fold(each.code)].pk for old, each in records.items() if fold(each.code) in stored}
        found = batch.frame[name].map(ids).astype("Int64")
        batch.frame = batch.frame.assign(**{name: found})[found.notna() | batch.frame[name].isna()]
        batch.related[name] = {record.pk: record for record in stored.values()}
    return rows_before - len(batch.frame)


def check_times_and_repeats(batch: Batch) -> None:
    """The slow half of `settle`, which writes nothing."""
    batch.drop_rejected()
    for field in batch.importing.kind.fields:
        if isinstance(field.cell, Time) and OFFSET.format(field.name) in batch.frame:
            _localise(batch, field.name, field.cell)
    batch.frame = batch.frame.drop(columns=ZONE, errors="ignore")
    batch.drop_rejected()
    if (check := getattr(batch.importing.kind, "check", None)) and len(batch.frame):
        check(batch)
        batch.drop_rejected()
    if batch.unused:
        batch.note(f"Not used: {', '.join(batch.unused)}.")
    _merge_repeats(batch)
    batch.drop_rejected()


def places_of(batch: Batch, name: str, codes: list[str]) -> list[dict[str, str]]:
    """Where the table puts each of the records that a field names, if it has coordinates."""
    if batch.table is None or not (columns := point_columns(batch.table)):
        return []
    north, east = columns
    if north is east:
        north, east = split_points(north, "north"), split_points(east, "east")
    firsts = batch.frame[name][batch.frame[name].isin(codes)].drop_duplicates()
    positions = np.searchsorted(batch.table.row_numbers, firsts.index).tolist()
    return [
        {"code": code, "latitude": north[position], "longitude": east[position]}
        for code, position in zip(firsts, positions, strict=True)
    ]


def _resolve(batch: Batch, name: str, reference: Reference, create: Create) -> None:
    places, texts = pd.factorize(batch.frame[name])
    codes = texts.tolist()
    model = get_kind(reference.kind).model
    records = by_code(model, codes)
    missing = [code for code in codes if fold(code) not in records]
    if twins := stored_twins(batch, model, missing, codes):
        codes, missing = [twins.get(code, code) for code in codes], [c for c in missing if c not in twins]
        records = by_code(model, codes)
    if missing and reference.creatable and batch.importing.options.create_missing:
        create(batch, name, reference, missing)
        records = by_code(model, codes)
    ids = pd.array([getattr(records.get(fold(code)), "pk", None) for code in codes], "Int64")
    found = ids.take(places, allow_fill=True)
    other_way = f", or choose to create unknown {reference.kind} (in a command, --create-missing)"
    advice = f"import {reference.kind} first" + (other_way if reference.creatable else "")
    batch.reject_where(
        found.isna() & (places >= 0), name, f"no {model._meta.verbose_name} has this code; {advice}"
    )
    batch.frame = batch.frame.assign(**{name: found})
    batch.related[name] = {record.pk: record for record in records.values()}


def _localise(batch: Batch, name: str, cell: Time) -> None:
    frame = batch.frame.copy(deep=False)
    written, offsets = frame[name].to_numpy(), frame.pop(OFFSET.format(name)).to_numpy()
    passed_over = np.zeros(len(frame), bool)
    instants, is_local = written - offsets, np.isnat(offsets) & ~np.isnat(written)
    for zone, in_zone in _zones(batch, name, cell, is_local):
        if not len(rows := np.flatnonzero(is_local & in_zone)):
            continue
        places, distinct = pd.factorize(written[rows])
        one, other = (
            pd.DatetimeIndex(distinct)
            .tz_localize(zone, ambiguous=np.full(len(distinct), is_summer), nonexistent="NaT")
            .tz_convert(None)
            .to_numpy()
            for is_summer in (True, False)
        )
        first, second = np.minimum(one, other)[places], np.maximum(one, other)[places]
        instants[rows] = first
        batch.note(f"Read times without a zone as {zone}.")
        skipped = rows[np.isnat(first)]
        is_empty = _is_empty(batch, frame.iloc[skipped]) & cell.hourly
        passed_over[skipped[is_empty]] = True
        batch.reject(frame.index[skipped[~is_empty]], name, f"clocks in {zone} skipped this time")
        if (twice := first < second).any():
            again = _comes_again(batch, frame.iloc[rows[twice]])
            instants[rows[twice][again]] = second[twice][again]
            batch.note(
                f"{counted(int(twice.sum()), 'row')} named a time that came twice as clocks went "
                f"back. Took the first"
                + (", and the second where the file has it again." if again.any() else ".")
            )
    batch.frame = frame.assign(**{name: pd.DatetimeIndex(instants).tz_localize("UTC")})
    if passed_over.any():
        batch.frame = batch.frame[~passed_over]
        batch.note(
            f"Passed over {counted(int(passed_over.sum()), 'empty row')} in an hour that the clocks skipped, "
            f"such as row {frame.index[passed_over][0]}."
        )


def _is_empty(batch: Batch, rows: pd.DataFrame) -> np.ndarray:
    """Whether a row counts nothing, as those do that a counter writes to fill a day of 24 hours."""
    counts = [
        field.name for field in batch.importing.kind.fields if field.cell.is_summed and field.name in rows
    ]
    return (rows[counts].fillna(0) == 0).all(axis="columns").to_numpy(bool)


def _zones(batch: Batch, name: str, cell: Time, is_local: np.ndarray) -> list[tuple[str, np.ndarray]]:
    """Which rows are in each zone: the row's own, else the file's, else its face's."""
    named, others = [], np.ones(len(batch.frame), bool)
    if ZONE in batch.frame:
        stated = [zone for zone in batch.frame[ZONE].cat.categories if zone not in ("", zones.LOCAL)]
        named = [(zone, (batch.frame[ZONE] == zone).to_numpy()) for zone in stated]
        others = ~batch.frame[ZONE].isin(stated).to_numpy()
    if not (is_local & others).any():
        return named
    zone = zone_of_file(batch, name)
    rest = _local_zones(batch, cell) if zone in ("", zones.LOCAL) else {zone: others}
    return named + [(zone, rows & others) for zone, rows in rest.items()]


def zone_of_file(batch: Batch, name: str) -> str:
    """What the options or that field's header say. Empty if nothing does."""
    options = batch.importing.options
    header = batch.columns[name].header if name in batch.columns else ""
    if zone := options.zone or zones.zone_in_header(header) or options.values.get("timezone"):
        return zones.read_zone(zone)
    if short := zones.ABBREVIATION.search(header):
        batch.ask(
            Question(f"Column “{header}” says {short[0]}. Name the zone, like America/Chicago.", "zone")
        )
    return ""


def _local_zones(batch: Batch, cell: Time) -> dict[str, np.ndarray]:
    if cell.zone_of not in batch.related:
        return {Installation.current().timezone: np.ones(len(batch.frame), bool)}
    ids: dict[str, list[int]] = {}
    for record in batch.related[cell.zone_of].values():
        ids.setdefault(record.timezone, []).append(record.pk)
    return {zone: batch.frame[cell.zone_of].isin(each).to_numpy(bool) for zone, each in ids.items()}


def _comes_again(batch: Batch, rows: pd.DataFrame) -> np.ndarray:
    key = [name for name in batch.importing.kind.key if name in rows]
    stated = rows.columns.difference(_describing(batch) if set(rows) - {*key, *_describing(batch)} else [])
    return (rows.duplicated(key) & ~rows.duplicated(stated)).to_numpy() if key else np.zeros(len(rows), bool)


def _describing(batch: Batch) -> list[str]:
    return [field.name for field in batch.importing.kind.fields if field.only_describes]


def _merge_repeats(batch: Batch) -> None:
    kind, frame = batch.importing.kind, batch.frame
    key = [field for field in kind.fields if field.name in kind.key and field.name in frame]
    if not key or frame.empty:
        return
    keys = pd.DataFrame(
        {
            field.name: frame[field.name].str.upper() if type(field.cell) is Code else frame[field.name]
            for field in key
        }
    )
    if not (repeated := keys.duplicated(keep=False)).any():
        return
    group = keys[repeated].groupby(list(keys), dropna=False, sort=False).ngroup()
    rows = frame[repeated]
    merged = rows.groupby(group).transform("first")
    differs = pd.Series(False, rows.index)
    for name in rows.columns.difference([*keys, "notes", *_describing(batch)]):
        clash = rows[name].notna() & (rows[name] != merged[name]).fillna(False).astype(bool) & ~differs
        earliest = rows.index.to_series().groupby(group).transform("first")
        for number, (row, first) in enumerate(earliest[clash].items()):
            which = f"row {first}" if number < 5 else "an earlier row"
            batch.reject([row], key[0].name, f"{which} has the same {' and '.join(keys)}, but another {name}")
        differs |= clash
    firsts = rows.index[~group.duplicated()]
    spare = rows.index[group.duplicated() & ~differs]
    frame = frame.drop(spare)
    if len(spare):
        frame.loc[firsts] = rows[~differs].groupby(group).transform("first").loc[firsts]
        batch.note(
            f"Merged {counted(len(spare), 'row')} that repeated an earlier one, such as row {spare[0]}."
        )
    batch.frame = frame

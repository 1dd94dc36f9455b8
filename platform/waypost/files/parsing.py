"""From a table of texts to a batch of values. Nothing here writes to the database."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from waypost.errors import Refusal
from waypost.files import doubts
from waypost.files.batches import PROBLEM_HEADER, Batch, Importing
from waypost.files.cells import (
    Cell,
    Coordinate,
    Date,
    Duration,
    Number,
    Text,
    Time,
    fold,
    read_one,
)
from waypost.files.fields import Field
from waypost.files.mapping import COORDINATES, Mapping, is_named_after
from waypost.files.notation import points
from waypost.files.notation.dates import DateStyle, read_times
from waypost.files.notation.numbers import NumberStyle, read_numbers
from waypost.files.reading.grids import Grid
from waypost.files.reading.tables import Column, Table, without_dbase_type
from waypost.files.report import quoted

OFFSET = "{} offset"
"""The frame's column for the offsets that came with a time, until `checking` has applied them."""
CLOCK = r"(?i)\d[:hT]\d\d|\d ?[ap]\.?m|^\d{9,}"  # the last is Unix time
MOST_MIDNIGHTS = 2
"""Spreadsheets write a bare day with 00:00. More days than this, with no other hour, are taken to be such."""


@dataclass
class _Reading:
    values: pd.Series
    """One for each of the column's texts, like the arrays below."""
    empty: np.ndarray
    offsets: np.ndarray | None = None

    @property
    def failed(self) -> np.ndarray:
        return self.values.isna().to_numpy() & ~self.empty


def parse_table(importing: Importing, file: str, table: Table, grid: Grid, mapping: Mapping) -> Batch:
    """Guesses that turn out to be wrong are taken out of `mapping`."""
    kind, options = importing.kind, importing.options
    batch = Batch(importing, file, pd.DataFrame(index=table.row_numbers), table)
    batch.columns = {
        name: _joined([table.columns[each] for each in places]) for name, places in mapping.items()
    }
    for column in table.columns[table.width :]:
        message = "the row has more cells than the header; put quotes around a cell that holds the separator"
        batch.reject_where(column.filled(), "", message)

    def columns_of(*types: type[Cell]) -> list[Column]:
        names = [each.name for each in kind.fields if each.name in mapping and isinstance(each.cell, types)]
        samples = (grid.samples.get(mapping[name][0]) for name in names)
        return [*(batch.columns[name] for name in names), *filter(None, samples)]

    numbers = NumberStyle(columns_of(Number), grid.exact_numbers, options.locale, grid.notes)
    dates = DateStyle(columns_of(Date, Time), options.locale, grid.notes)
    one_cell = "latitude" in mapping and mapping["latitude"] == mapping.get("longitude")
    implied: dict[str, str] = {}
    asked = doubts.find_lookalikes(batch, table, mapping) if table.has_header else set()
    for field in (each for each in kind.fields if each.name in mapping):
        column = _explained(batch, field, batch.columns[field.name], numbers, dates)
        if one_cell and field.name in COORDINATES:
            column = points.split_points(column, "north" if field.name == "latitude" else "east")
        if isinstance(field.cell, Duration):
            column = doubts.with_unit(batch, field, column)
        reading = _read(column, field.cell, numbers, dates)
        if _is_wrong_guess(field, column, reading) and field.name not in options.mapping:
            grid.notes.append(f"Column “{column.header}” was not taken as {field.name}: no value in it fits.")
            del mapping[field.name], batch.columns[field.name]
            continue
        _fill(batch, field, column, reading)
        doubts.ask_about_words(batch, field, column, reading.failed)
        implied |= field.implies(column.header) if field.implies else {}

    for name, text in {**implied, **options.values}.items():
        if (given := kind.field(name)) and name not in mapping:
            column = Column(name, pa.array([text.strip()]), np.zeros(len(batch.frame), np.int32))
            reading = _read(column, given.cell, numbers, dates)
            if reading.failed.any():
                raise Refusal(f"{name} cannot be set to “{text}”: expected {given.cell.expected}.")
            if name not in options.values:
                grid.notes.append(f"Took {name} to be {text}, from the header.")
            batch.columns[name] = column
            _fill(batch, given, column, reading)
    if batch.frame.index.empty:
        grid.notes.append("It has a header, but no rows.")
    taken = {place for places in mapping.values() for place in places} | asked
    taken |= doubts.take_currencies(table, taken, numbers)
    _keep_notes(batch, table, taken | doubts.take_zones(batch, table, taken), grid)
    _check_points(batch)
    doubts.check_currency(batch, numbers)
    batch.add_to_totals("read", batch.frame)
    return batch


def check_frame(importing: Importing, file: str, frame: pd.DataFrame) -> Batch:
    """The checks on values, for a frame from a kind's own reader."""
    batch = Batch(importing, file, frame)
    for field in (each for each in importing.kind.fields if each.name in frame):
        values = frame[field.name]
        if field.required:
            batch.reject_where(values.isna(), field.name, f"expected {field.cell.expected}")
        if isinstance(field.cell, Number):
            outside = (values < field.cell.minimum) | (values > field.cell.maximum)
            batch.reject_where(outside.fillna(False), field.name, f"expected {field.cell.expected}")
    batch.add_to_totals("read", frame)
    return batch


def _explained(batch: Batch, field: Field, column: Column, numbers: NumberStyle, dates: DateStyle) -> Column:
    """With each word that has been explained replaced by its value."""
    if not (meanings := batch.importing.meanings.get(field.name)):
        return column
    texts = column.texts.to_pylist()
    for word, value in {text: meanings[fold(text)] for text in texts if fold(text) in meanings}.items():
        if _read(Column.of(column.header, pa.array([value])), field.cell, numbers, dates).failed.any():
            raise Refusal(f"{quoted(word)} cannot mean {quoted(value)}: expected {field.cell.expected}.")
        batch.ask(replace(doubts.word_question(field, column, word), answer=value))
        batch.note(f"Column “{column.header}”: read {quoted(word)} as {value or 'empty'}, as you said.")
    return replace(column, texts=pa.array([meanings.get(fold(text), text) for text in texts], pa.string()))


def _joined(columns: list[Column]) -> Column:
    """A day and a time of day, or any texts, as one."""
    if len(columns) == 1:
        return columns[0]
    first, *others = (column.cells() for column in columns)
    if pc.any(pc.match_substring_regex(first, r"^\d+[-./ ]\w+[-./ ]\d+")).as_py():
        first = pc.replace_substring_regex(first, r"[T ]00:00(:00)?$", "")
        others = [pc.replace_substring_regex(each, r"^(\d\d?)$|^$", r"\1:00") for each in others]
    header = " + ".join(column.header for column in columns)
    return Column.of(header, pc.binary_join_element_wise(first, *others, " "))


def _read(column: Column, cell: Cell, numbers: NumberStyle, dates: DateStyle) -> _Reading:
    blank = pc.is_in(pc.utf8_lower(column.texts), pa.array(["", *cell.no_value]))
    empty = blank.to_numpy(zero_copy_only=False)
    if isinstance(cell, Number):
        return _Reading(read_numbers(column, cell, numbers), empty)
    if isinstance(cell, Date | Time):
        times, offsets = read_times(column, dates)
        times[empty] = "NaT"
        if isinstance(cell, Time):
            _check_time_of_day(column, cell, times, dates.notes)
            return _Reading(pd.Series(times), empty, offsets)
        return _Reading(pd.Series(times.astype("datetime64[D]").tolist(), dtype=object), empty)
    values = [
        None if skip else read_one(cell, text, column.header)
        for text, skip in zip(column.texts.to_pylist(), empty, strict=True)
    ]
    return _Reading(pd.Series(values, dtype=cell.dtype), empty)


def _check_time_of_day(column: Column, cell: Time, times: np.ndarray, notes: list[str]) -> None:
    """A day's total must not pass for the hour after midnight."""
    known = np.unique(times[~np.isnat(times)])
    if not len(known) or np.any(known != known.astype("datetime64[D]")):
        return
    has_clock = pc.any(pc.match_substring_regex(column.texts, CLOCK)).as_py()
    if cell.hourly and (len(known) > MOST_MIDNIGHTS or not has_clock):
        raise Refusal(
            f"Column “{column.header}” gives days, but each row must be an hour or less. "
            "Export the figures by the hour, or put the day and the hour in one column."
        )
    if len(known) > 1:
        notes.append(f"Column “{column.header}” has no time of day but midnight.")


def _is_wrong_guess(field: Field, column: Column, reading: _Reading) -> bool:
    """A column headed “Type” may hold anything. One that holds amounts or dates is never let go."""
    may_drop = not (field.required or field.looks_like or isinstance(field.cell, Number | Date | Time | Text))
    nothing_fits = bool(reading.failed.any() and reading.values.isna().all())
    return may_drop and nothing_fits and not is_named_after(field, column.header)


def _fill(batch: Batch, field: Field, column: Column, reading: _Reading) -> None:
    batch.frame[field.name] = reading.values.take(column.codes).set_axis(batch.frame.index)
    if reading.offsets is not None:
        batch.frame[OFFSET.format(field.name)] = reading.offsets[column.codes]
    rows = batch.frame.index
    batch.reject(rows[reading.failed[column.codes]], field.name, f"expected {field.cell.expected}")
    if field.required and not field.may_be_empty:
        batch.reject(
            rows[reading.empty[column.codes]], field.name, f"it is empty, but {field.name} is required"
        )


def _keep_notes(batch: Batch, table: Table, taken: set[int], grid: Grid) -> None:
    spare: dict[str, Column] = {}
    for place, column in enumerate(table.columns[: table.width]):
        if place not in taken and column.header != PROBLEM_HEADER and column.filled().any():
            name = without_dbase_type(column.header)
            spare[f"{name} ({place + 1})" if name in spare else name] = column
    if not batch.importing.kind.keeps_notes:
        batch.unused = list(spare)
    elif spare:
        grid.notes.append(f"Kept as notes: {', '.join(spare)}.")
        rows = zip(*(column.cells().to_pylist() for column in spare.values()), strict=True)
        batch.frame["notes"] = [
            {name: text for name, text in zip(spare, row, strict=True) if text} for row in rows
        ]


def _check_points(batch: Batch) -> None:
    field = batch.importing.kind.field("latitude")
    if field and isinstance(field.cell, Coordinate) and any(name in batch.frame for name in COORDINATES):
        north, east = batch.frame.reindex(columns=COORDINATES).to_numpy(float).T
        unread = batch.frame.index.isin(list(batch.blamed("latitude") | batch.blamed("longitude")))
        for mask, name, message in points.faults(north, east):
            batch.reject(batch.frame.index[mask & ~unread], name, message)
            unread |= mask

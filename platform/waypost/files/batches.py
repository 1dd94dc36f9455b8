"""What a kind's `store` is given."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from waypost.errors import Refusal
from waypost.files.fields import Schema
from waypost.files.options import Options
from waypost.files.questions import Question
from waypost.files.reading.tables import Column, Table
from waypost.files.report import EXAMPLES, Report, Total
from waypost.files.writing import csv_chunks

PROBLEM_HEADER = "Import problem"


@dataclass
class Importing:
    """One import, of however many files."""

    kind: Schema
    options: Options
    report: Report
    meanings: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each field, the `fold`ed words that have been explained, now or earlier."""
    may: Callable[[str], bool] = lambda permission: True
    """Whether whoever imports has a permission, for columns that need more than the kind does."""
    pictures: dict[str, dict[str, bytes]] = field(default_factory=dict)
    """Those that came with the tables, as `photos.keep` files them."""
    is_in_parts: bool = False
    stored_ids: set[int] = field(default_factory=set)
    """For a `store` that must know the records which earlier files of this import gave."""
    undoing: ExitStack = field(default_factory=ExitStack)

    def ask(self, question: Question) -> None:
        """The import will stop and store nothing. Until then, go on with a guess or without those rows."""
        self.report.questions.setdefault(question.key, question)

    def answer(self, name: str, cause: str, choices: Mapping[str, str], file: str = "") -> str | None:
        """The choice given with `--answer NAME=CHOICE`. Without one, this asks and gives None."""
        given = self.options.answers.get(name, "").lower() or None
        if given and given not in choices:
            raise Refusal(f"“{given}” is no answer for {name}. Choose from {', '.join(choices)}.")
        self.ask(Question(cause, "answer", name, choices, file, given))
        return given

    def unless_saved(self, undo: Callable[[], object]) -> None:
        """Call `undo` if the import is refused or is a dry run: for files, which no transaction covers."""
        self.undoing.callback(undo)


@dataclass
class Batch:
    """The good rows of one table, or of one frame from a kind's own reader."""

    importing: Importing
    file: str
    frame: pd.DataFrame
    """Indexed by row number, with a column for each field that the file has. Empty cells are missing."""
    table: Table | None = None
    columns: dict[str, Column] = field(default_factory=dict)
    """Where each field was read from."""
    related: dict[str, dict[int, Any]] = field(default_factory=dict)
    """For each `Reference` field, its records by id."""
    unused: list[str] = field(default_factory=list)
    """Headers that no field took. They are reported after `check`, which may `heed` some."""
    tally: Counter[str] = field(default_factory=Counter)
    """For `store` to count in. A table's parts share it."""
    is_last: bool = True
    """False for all but the last of a table's parts."""
    _reasons: dict[int, str] = field(default_factory=dict)
    _blamed: dict[str, set[int]] = field(default_factory=dict)

    def records(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each row's number and plain values, without the empty ones, and with records for references."""
        frame = self.frame
        cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
        for row, values in zip(frame.index.tolist(), cells, strict=True):
            yield (
                row,
                {
                    name: self.related[name][value] if name in self.related else _plain(value)
                    for name, value in zip(frame.columns, values, strict=True)
                    if value is not None
                },
            )

    def reject(self, rows: Iterable[int], field_name: str, message: str) -> None:
        """Mark rows, by number, as bad. `frame` loses them at the next `drop_rejected`."""
        numbers = [int(row) for row in rows]
        if not numbers:
            return
        self.blamed(field_name).update(numbers)
        column = self.columns.get(field_name)
        header = column.header if column else field_name
        examples = [(row, self._text(row, field_name)) for row in numbers[:EXAMPLES]]
        report, known = self.importing.report, len(self._reasons)
        report.add_problem(self.file, header, message, len(numbers), examples)
        reason = f"{header}: {message}" if header else message
        for row in numbers:
            self._reasons[row] = f"{self._reasons[row]}; {reason}" if row in self._reasons else reason
        report.bad += len(self._reasons) - known

    def reject_where(self, mask: Any, field_name: str, message: str) -> None:
        """The same for a mask over `frame`. A row that is bad already is not blamed again."""
        rows = self.frame.index[np.asarray(mask, bool)]
        self.reject([row for row in rows.tolist() if row not in self._reasons], field_name, message)

    def blamed(self, field_name: str) -> set[int]:
        """The rows that were rejected for that field."""
        return self._blamed.setdefault(field_name, set())

    def drop_rejected(self) -> None:
        if not self._reasons:
            return
        if (name := self.importing.kind.together) in self.frame:
            groups = self.frame[name].str.upper()
            broken = groups.isin(groups[groups.index.isin(list(self._reasons))].dropna())
            self.reject_where(broken, name, f"another row with this {name} is bad")
        self.frame = self.frame[~self.frame.index.isin(list(self._reasons))]

    def count(self, *, new: int = 0, changed: int = 0, unchanged: int = 0) -> None:
        report = self.importing.report
        report.new += new
        report.changed += changed
        report.unchanged += unchanged

    def ask(self, question: Question) -> None:
        self.importing.ask(replace(question, file=self.file))

    def answer(self, name: str, cause: str, choices: Mapping[str, str]) -> str | None:
        return self.importing.answer(name, cause, choices, self.file)

    def add_to_totals(self, stage: Literal["read", "imported"], frame: pd.DataFrame) -> None:
        summed = [
            each.name for each in self.importing.kind.fields if each.cell.is_summed and each.name in frame
        ]
        if stage == "imported":  # a kind's check may have filled in what the file lacks
            summed = [name for name in summed if f"sum of {name}" in self.importing.report.totals]
        rows = frame[summed]
        if stage == "imported" and self._reasons:
            rows = rows[~rows.index.isin(list(self._reasons))]
        sums = {f"sum of {name}": sum_of(rows[name]) for name in summed}
        for name, amount in {"rows": len(rows), **sums}.items():
            total = self.importing.report.totals.setdefault(name, Total())
            setattr(total, stage, getattr(total, stage) + amount)

    def note(self, text: str) -> None:
        self.importing.report.note(f"{self.file}: {text}" if self.file else text)

    def heed(self, *headers: str) -> None:
        self.unused = [name for name in self.unused if name not in headers]

    def bad_rows_as_csv(self) -> str:
        """The rejected rows as they were written, each with its problem, to be fixed and imported."""
        if not self._reasons:
            return ""
        rows = sorted(self._reasons)
        reasons = [f"Row {row}: {self._reasons[row]}" for row in rows]
        if self.table is None:
            return "".join(csv_chunks([PROBLEM_HEADER], zip(reasons)))
        bad = self.table.taking(np.searchsorted(self.table.row_numbers, rows))
        columns = [column for column in bad.columns if column.header != PROBLEM_HEADER]
        headers = [*(column.header for column in columns), PROBLEM_HEADER] if bad.has_header else []
        cells = zip(*(column.cells().to_pylist() for column in columns), reasons, strict=True)
        return "".join(csv_chunks(headers, cells))

    def _text(self, row: int, field_name: str) -> str:
        if self.table and field_name in self.columns:
            return self.columns[field_name][int(np.searchsorted(self.table.row_numbers, row))]
        value = self.frame[field_name].get(row) if field_name in self.frame else None
        return str(value) if pd.api.types.is_scalar(value) and pd.notna(value) else ""


def sum_of(values: pd.Series) -> Any:
    """Exact: a `Decimal` of amounts, and an `int` of counts."""
    return values.dropna().sum() if values.dtype == object else int(values.sum())


def _plain(value: Any) -> Any:
    return value.to_pydatetime() if isinstance(value, pd.Timestamp) else value

"""What an import did, and what it could not read."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from waypost.errors import Refusal

EXAMPLES = 5
PROBLEMS_SHOWN = 30


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(value: str) -> str:
    shown = "".join(each if each.isprintable() else " " for each in value[:60])
    return f"“{shown}{'…' if len(value) > 60 else ''}”"


@dataclass
class Problem:
    """One fault, in however many rows. Rows are numbered as a spreadsheet shows them."""

    file: str
    column: str
    message: str
    count: int = 0
    examples: list[tuple[int, str]] = field(default_factory=list)
    """The first rows, each with its value."""

    @property
    def rows(self) -> str:
        shown = ", ".join(f"{row} ({quoted(value)})" if value else str(row) for row, value in self.examples)
        more = self.count - len(self.examples)
        return f"{'row' if self.count == 1 else 'rows'} {shown}" + (f" and {more:,} more" if more else "")

    def __str__(self) -> str:
        column = f"column {quoted(self.column)}" if self.column else ""
        return f"{', '.join(filter(None, [self.file, column, self.rows]))}: {self.message}"


@dataclass
class Layout:
    """How a table was understood."""

    file: str
    headers: list[str]
    sample: list[list[str]]
    sheets: list[str]
    mapping: dict[str, list[int]] = field(default_factory=dict)
    """Field to columns, numbered from 0."""


@dataclass
class Report:
    kind: str
    new: int = 0
    changed: int = 0
    unchanged: int = 0
    bad: int = 0
    saved: bool = False
    notes: list[str] = field(default_factory=list)
    """How whatever was open to doubt was read."""
    layouts: list[Layout] = field(default_factory=list)
    bad_rows: list[tuple[str, str]] = field(default_factory=list)
    """For each table with skipped rows, its name and those rows as CSV."""
    _problems: dict[tuple[str, str, str], Problem] = field(default_factory=dict)

    @property
    def problems(self) -> list[Problem]:
        return list(self._problems.values())

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def add_problem(
        self, file: str, column: str, message: str, count: int, examples: Sequence[tuple[int, str]]
    ) -> None:
        problem = self._problems.setdefault((file, column, message), Problem(file, column, message))
        problem.count += count
        problem.examples = [*problem.examples, *examples][:EXAMPLES]

    def problem_lines(self) -> list[str]:
        lines = [str(problem) for problem in self.problems[:PROBLEMS_SHOWN]]
        if more := len(self._problems) - len(lines):
            lines.append(f"…and {counted(more, 'other problem')}.")
        return lines

    def summary(self) -> str:
        counts = f"{self.new:,} new, {self.changed:,} changed, {self.unchanged:,} unchanged, {self.bad:,} bad"
        return f"{self.kind.capitalize()}: {counts}."

    def to_json(self) -> dict[str, Any]:
        plain = {
            name: getattr(self, name) for name in ("new", "changed", "unchanged", "bad", "saved", "notes")
        }
        return plain | {"problems": [asdict(each) | {"rows": each.rows} for each in self.problems[:200]]}


class BadRows(Refusal):
    """Nothing was imported. `report.problems` has the rows."""

    def __init__(self, report: Report) -> None:
        heading = f"Nothing was imported, because of {counted(report.bad, 'bad row')}:"
        super().__init__("\n  ".join([heading, *report.problem_lines()]))
        self.report = report

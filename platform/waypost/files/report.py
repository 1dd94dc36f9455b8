"""What an import did, and what it could not read."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from decimal import Decimal
from typing import Any

from waypost.errors import Refusal
from waypost.files.questions import Question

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
class Total:
    """A figure to check against the spreadsheet."""

    read: int | Decimal = 0
    imported: int | Decimal = 0
    """Without the rows that were bad, repeated or passed over."""

    def __str__(self) -> str:
        return f"{self.read:,}" + ("" if self.imported == self.read else f" read, {self.imported:,} imported")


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
    totals: dict[str, Total] = field(default_factory=dict)
    """The rows, and the sum of each amount or count."""
    questions: dict[str, Question] = field(default_factory=dict)
    """By `Question.key`. One answer serves every file, so each is asked once."""
    _problems: dict[tuple[str, str, str], Problem] = field(default_factory=dict)

    @property
    def problems(self) -> list[Problem]:
        return list(self._problems.values())

    @property
    def open_questions(self) -> list[Question]:
        return [question for question in self.questions.values() if question.answer is None]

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
        return f"{self.kind.replace('_', ' ').capitalize()}: {counts}."

    def control_totals(self) -> str:
        figures = (f"{name} {total}" for name, total in self.totals.items())
        return f"Control totals: {'; '.join(figures) or 'rows 0'}."

    def to_json(self) -> dict[str, Any]:
        plain = {
            name: getattr(self, name) for name in ("new", "changed", "unchanged", "bad", "saved", "notes")
        }
        return plain | {
            "problems": [asdict(each) | {"rows": each.rows} for each in self.problems[:200]],
            "questions": [asdict(each) for each in self.questions.values()],
            "totals": [
                {"name": name, "read": str(total.read), "imported": str(total.imported)}
                for name, total in self.totals.items()
            ],
        }


class Stopped(Refusal):
    """Nothing was imported. The report has the open questions and the bad rows."""

    def __init__(self, report: Report) -> None:
        questions = report.open_questions
        causes = [(report.bad, "bad row")] * isinstance(self, BadRows) + [(len(questions), "open question")]
        because = " and ".join(counted(number, noun) for number, noun in causes if number)
        lines = [*report.problem_lines(), *(line for question in questions for line in question.lines())]
        super().__init__("\n  ".join([f"Nothing was imported, because of {because}:", *lines]))
        self.report, self.details = report, report.to_json()


class BadRows(Stopped):
    """There may be open questions too."""

    code = "bad_rows"


class OpenQuestions(Stopped):
    """The rows are sound, but what they mean is in doubt."""

    code = "open_questions"

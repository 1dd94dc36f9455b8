"""What every format is first read as: rows of texts, with its header, totals and footnotes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

HEAD_ROWS = 60
"""The header is looked for among these."""

Recognise = Callable[[Sequence[str]], int]
"""How many of a row's cells are headers that the import knows."""


@dataclass
class Grid:
    rows: Iterable[Sequence[str]] = ()
    first_row: int = 1
    """0 where the header was made from the records' keys, so that the first record is row 1."""
    sheets: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    exact_numbers: set[str] = field(default_factory=set)
    """Texts that stand for typed numbers, whose point is a decimal point in any locale."""
    samples: dict[int, Any] = field(default_factory=dict)
    """If it is read in pieces: for each column's place, a `Column` of texts from all of them."""

    def text(self, value: Any) -> str:
        """A typed cell as text."""
        match value:
            case str():
                return value
            case None:
                return ""
            case bool():
                return str(value).lower()
            case float() if value.is_integer():
                return str(int(value))
            case float() | Decimal():
                self.exact_numbers.add(str(value))
            case date() | time():
                return value.isoformat()
            case timedelta() if value.seconds % 60:
                return f"{value.total_seconds():.0f} seconds"
            case timedelta():
                return f"{value.total_seconds() / 60:.0f} minutes"
        return str(value)

"""Which stored line an imported row stands for, and what it changes.

A row is compared with what the last import said, as well as with the line. So a value that only staff have
changed stays, one that only the file has changed is taken, and one that both have changed is a conflict.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from ooh_market.contracts.bases import PricedBy
from ooh_market.contracts.models import Contract, ContractLine, ImportedRow
from ooh_market.contracts.prices import set_agreed
from ooh_market.imports.rows import TERM

Values = dict[str, Any]
OF_A_LINE = ("face_id", "start", "end", "slots", "price", "price_period")
OF_A_CONTRACT = ("status", "billed_through", "agency", "commission", "po", "rep", "billing", "cycle")


@dataclass
class Entry:
    """One row of the file."""

    number: int
    row: Values
    known: ImportedRow | None = None
    """Unsaved if it stands for a line that no import has recorded."""
    changes: Values = field(default_factory=dict)
    """To make to the line. A new line takes all that the row gives."""

    @property
    def line(self) -> ContractLine | None:
        return self.known.line if self.known else None

    @property
    def given(self) -> Values:
        """An empty end is a value. Any other empty cell says nothing."""
        values = {name: self.row[name] for name in OF_A_LINE if name in self.row}
        return values | {"face_id": self.row["face"].pk, "end": self.row.get("end")}


# Lines have no code, so a row finds its own by face and dates. Surest first.
MATCHES: tuple[Callable[[ImportedRow, Values], bool], ...] = (
    lambda known, row: (
        (known.start, known.end) == (row["start"], row.get("end"))
        and (known.slots, known.price) == (row.get("slots", known.slots), row.get("price", known.price))
    ),
    lambda known, row: known.start == row["start"],
    lambda known, row: known.start <= row.get("end", date.max) and row["start"] <= (known.end or date.max),
)


def match_lines(stored: list[ImportedRow], entries: list[Entry]) -> list[ImportedRow]:
    """Give each entry its own, if it has one. Gives those that no row stands for."""
    spare: dict[int, list[ImportedRow]] = defaultdict(list)
    for known in stored:
        spare[known.face_id].append(known)
    for matches in MATCHES if stored else ():
        for entry in (each for each in entries if not each.known):
            on_face = spare[entry.row["face"].pk]
            place = next((at for at, known in enumerate(on_face) if matches(known, entry.row)), None)
            if place is not None:
                entry.known = on_face.pop(place)
    return [known for on_face in spare.values() for known in on_face]


def values_of(record: ContractLine | Contract | ImportedRow, names: Iterable[str]) -> Values:
    values = {name: _value_of(record, name) for name in names}
    return values | ({"price_period": TERM} if values.get("price_period") == "" else {})


def _value_of(record: ContractLine | Contract | ImportedRow, name: str) -> Any:
    """As a file would give it."""
    if name in ("agency", "rep"):
        return str(getattr(record, name) or "")
    is_commission = name == "commission" and isinstance(record, Contract)
    return getattr(record, "commission_percent" if is_commission else name)


def merge(given: Values, before: Values | None, now: Values) -> tuple[Values, list[str]]:
    """What the file changes, and the names among that which staff have changed too.

    `before` is what the last import gave. Where that is not known, any difference may be the staff's work.
    """
    changes = {
        name: value
        for name, value in given.items()
        if value != now[name] and (before is None or value != before[name])
    }
    return changes, [name for name in changes if before is None or now[name] != before[name]]


def update_line(line: ContractLine, row: Values, changes: Values) -> None:
    line.face, line.slots = row["face"], changes.get("slots", line.slots)
    start, end, price = (changes.get(name, getattr(line, name)) for name in ("start", "end", "price"))
    period = changes.get("price_period") or row.get("price_period")
    if period is None or (
        line.pk and "price_period" not in changes and period != (line.price_period or TERM)
    ):
        set_agreed(line, start, end, price)
    elif period == TERM and end:
        if line.price_period:
            line.priced_by, line.price_period, line.frozen = PricedBy.TERM, "", {}
            line.price = None
        set_agreed(line, start, end, price)
    else:  # a rate, which stays one when the line has an end
        line.price_period = "" if period == TERM else period
        set_agreed(line, start, None, price)
        line.end = end

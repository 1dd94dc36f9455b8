"""Lines have no code, so an imported row finds its own by face and dates."""

from collections import defaultdict
from collections.abc import Callable
from datetime import date
from typing import Any

from ooh_market.contracts.models import ContractLine
from ooh_market.contracts.prices import set_agreed

Row = tuple[int, dict[str, Any]]

# Surest first.
LINE_MATCHES: tuple[Callable[[ContractLine, dict[str, Any]], bool], ...] = (
    lambda line, row: (
        (line.start, line.end) == (row["start"], row.get("end"))
        and (line.slots, line.price) == (row.get("slots", line.slots), row.get("price", line.price))
    ),
    lambda line, row: line.start == row["start"],
    lambda line, row: line.start <= row.get("end", date.max) and row["start"] <= (line.end or date.max),
)


def match_lines(
    stored: list[ContractLine], rows: list[Row]
) -> tuple[dict[int, ContractLine], list[ContractLine]]:
    """The stored lines by row number, and those that no row stands for."""
    spare: dict[int, list[ContractLine]] = defaultdict(list)
    for line in stored:
        spare[line.face_id].append(line)
    matched: dict[int, ContractLine] = {}
    for matches in LINE_MATCHES:
        for number, row in rows:
            on_face = spare[row["face"].pk]
            if number not in matched and (
                found := next((each for each in on_face if matches(each, row)), None)
            ):
                on_face.remove(found)
                matched[number] = found

    return matched, [line for lines in spare.values() for line in lines]


def update_line(line: ContractLine, row: dict[str, Any]) -> bool:
    """Whether the row changed it."""
    before = line.start, line.end, line.slots, line.price
    line.slots = row.get("slots", line.slots)
    set_agreed(line, row["start"], row.get("end"), row.get("price"))
    return (line.start, line.end, line.slots, line.price) != before

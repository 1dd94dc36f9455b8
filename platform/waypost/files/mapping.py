"""Which column holds which field."""

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from waypost.errors import Refusal
from waypost.files.cells import Time, fold, words
from waypost.files.fields import Field, Schema, coordinates
from waypost.files.notation.points import holds_points
from waypost.files.options import Options
from waypost.files.questions import Question
from waypost.files.reading.grids import Recognise
from waypost.files.reading.tables import Column, Table, without_dbase_type

COORDINATES = ("latitude", "longitude")
POINT_NAMES = ("point", "coordinates", "location")
"""In `--map`, these stand for both coordinates."""
POINT_HEADER = re.compile(
    r"geo|point|punkt|coord|koord|wkt|location|position|gps|lat.*l[on]|l[on].*lat|shape"
)
DAY_HEADERS = ("date", "day", "datum", "fecha", "jour")
CLOCK_HEADERS = ("time", "hour", "start time", "hour of day", "uhrzeit", "zeit", "stunde", "heure", "hora")

Mapping = dict[str, list[int]]
Ask = Callable[[Question], None]


class Unmapped(Refusal):
    """A required field has no column."""


def recogniser(kind: Schema, options: Options) -> Recognise:
    known = {_squashed(name) for field in kind.fields for name in _names(field)}
    known |= {_squashed(name) for name in options.mapping.values() if not name.isdigit()}
    known -= {"", "x", "y"}
    return lambda row: len({_squashed(_bare(cell)) for cell in row[:200] if len(cell) < 100} & known)


def map_columns(kind: Schema, table: Table, options: Options, ask: Ask) -> Mapping:
    """What the user named, and then the best header for each other field."""
    named = dict(options.mapping)
    for alias in POINT_NAMES:
        if alias in named and not kind.field(alias):
            named |= dict.fromkeys(COORDINATES, named.pop(alias))
    mapping = {name: _find(wanted, table.headers) for name, wanted in named.items() if wanted}
    open_fields = [each for each in kind.fields if each.name not in named and each.name not in options.values]
    if table.has_header:
        _join_day_and_clock(open_fields, table, mapping)
        _guess(open_fields, table, mapping, ask)
    if kind.field("latitude"):
        _find_points(table, mapping, may_guess={*COORDINATES} <= {each.name for each in open_fields})
    return {field.name: mapping[field.name] for field in kind.fields if field.name in mapping}


def check_required(kind: Schema, table: Table, mapping: Mapping, options: Options) -> None:
    given = {*mapping, *options.values}
    if missing := [field.name for field in kind.fields if field.required and field.name not in given]:
        columns = ", ".join(f"“{header[:40]}”" for header in table.headers[:40])
        raise Unmapped(
            f"No column was found for {', '.join(missing)}. Choose one "
            f"(in a command, --map {missing[0]}=COLUMN). The columns are {columns}."
        )


def point_columns(table: Table) -> list[Column]:
    """The columns with latitude and longitude, which may be one and the same, or none."""
    mapping: Mapping = {}
    doubts: list[Question] = []  # nobody asked for coordinates, so these are no reason to stop
    _guess(list(coordinates()), table, mapping, doubts.append)
    _find_points(table, mapping, may_guess=True)
    return (
        [table.columns[mapping[name][0]] for name in COORDINATES] if len(mapping) == 2 and not doubts else []
    )


def is_named_after(field: Field, header: str) -> bool:
    return _squashed(_bare(header)) == _squashed(field.name)


def _find(wanted: str, headers: list[str]) -> list[int]:
    for spelled in (str, fold, lambda header: _squashed(without_dbase_type(header))):
        places = [place for place, header in enumerate(headers) if spelled(header) == spelled(wanted)]
        if len(places) > 1:
            numbers = " and ".join(str(place + 1) for place in places)
            raise Refusal(
                f"Columns {numbers} are both headed “{wanted}”. Name the one to read by its number."
            )
        if places and not (wanted.isdecimal() and int(wanted) <= len(headers)):
            return places
    if wanted.isdecimal() and 1 <= int(wanted) <= len(headers):
        return [int(wanted) - 1]
    if "+" in wanted:
        return [place for part in wanted.split("+") for place in _find(part.strip(), headers)]
    raise Unmapped(
        f"It has no column “{wanted}”. The columns are {', '.join(f'“{h}”' for h in headers[:40])}."
    )


def _guess(fields: list[Field], table: Table, mapping: Mapping, ask: Ask) -> None:
    fits = sorted(
        (rank, order, place)
        for order, field in enumerate(fields)
        for place, header in enumerate(table.headers)
        if (rank := _rank(field, header)) is not None
    )
    for rank, order, place in fits:
        name, taken = fields[order].name, {each for places in mapping.values() for each in places}
        # `--map name=code` leaves the column to the field that it is named after, too.
        if name in mapping or (place in taken and not (rank == (0, False) and fields[order].required)):
            continue
        rivals = [each for *fit, each in fits if fit == [rank, order] and each != place and each not in taken]
        rivals = [each for each in rivals if table.columns[each].filled().any()]
        if any(not table.columns[each].cells().equals(table.columns[place].cells()) for each in rivals):
            if not table.columns[place].filled().any():
                continue
            headers = " and ".join(f"{each + 1} (“{table.headers[each]}”)" for each in [place, *rivals])
            choices = {str(each + 1): table.headers[each] for each in [place, *rivals]}
            ask(Question(f"Columns {headers} could each be {name}.", "map", name, choices))
        mapping[name] = [place]


def _rank(field: Field, header: str) -> tuple[int, bool] | None:
    """Lower is better: an earlier synonym, and a match with nothing in brackets dropped."""
    spellings = words(without_dbase_type(header)), words(_bare(header))
    for rank, name in enumerate(_names(field)):
        for shortened, spelling in enumerate(spellings):
            if fnmatchcase(spelling, name) or spelling.replace(" ", "") == name.replace(" ", ""):
                return rank, bool(shortened)
    return None


def _join_day_and_clock(fields: list[Field], table: Table, mapping: Mapping) -> None:
    headers = [words(_bare(header)) for header in table.headers]
    days = [place for place, header in enumerate(headers) if header in DAY_HEADERS]
    days = [place for place in days if table.columns[place].matching(r"^[^:]*\d[^:]{4,}(00:00:00)?$").any()]
    clocks = [place for place, header in enumerate(headers) if header in CLOCK_HEADERS]
    clocks = [place for place in clocks if table.columns[place].matching(r"^\d\d?($|:| ?[ap]m)").any()]
    times = (each for each in fields if isinstance(each.cell, Time) and each.required)
    if days and clocks and (field := next(times, None)):
        mapping[field.name] = [days[0], clocks[0]]


def _find_points(table: Table, mapping: Mapping, *, may_guess: bool) -> None:
    mapped = [mapping[name] for name in COORDINATES if name in mapping]
    if len(mapped) == 2:
        return
    candidates = [places[0] for places in mapped]
    if may_guess:
        candidates += [
            place for place, header in enumerate(table.headers) if POINT_HEADER.search(words(header))
        ]
    for place in candidates:
        if holds_points(table.columns[place]):
            for name in [name for name, places in mapping.items() if places == [place]]:
                del mapping[name]
            mapping |= {name: [place] for name in COORDINATES}
            return


def _names(field: Field) -> Sequence[str]:
    return [words(name) for name in [field.name, *field.synonyms.split(",")] if name.strip()]


def _bare(header: str) -> str:
    """Without a unit in brackets, or the star that marks a required column."""
    return re.sub(r"\([^()]*\)|\[[^\[\]]*\]|\*", "", without_dbase_type(header)) or header


def _squashed(text: str) -> str:
    return words(text).replace(" ", "")

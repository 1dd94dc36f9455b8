"""What a field's cells may hold. Each type names the dtype that it has in `Batch.frame`."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.db import models

from waypost.files.notation.durations import read_duration
from waypost.files.zones import zone_named

NO_VALUE = ("n/a", "na", "#n/a", "n.a.", "null", "none", "nan", "-", "--", "–", "—")


def words(text: str) -> str:
    """A header or a choice as it is compared: `Größe_m2` and `poiLat` are `grosse m2` and `poi lat`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold()
    plain = "".join(each for each in unicodedata.normalize("NFKD", spaced) if not unicodedata.combining(each))
    return " ".join(re.findall(r"[^\W_]+|[*#]", plain))


def fold(code: str) -> str:
    """A code or a name as it is compared: `12B` and `12b ` are one."""
    return " ".join(code.upper().split())


class Cell:
    """Subclass it for a new type: `read` gets each distinct text once, and raises `ValueError`."""

    dtype = "object"
    no_value: tuple[str, ...] = NO_VALUE
    """What people write to leave the cell empty, in lower case."""
    is_summed = False
    """Its sum is among an import's control totals."""

    @property
    def expected(self) -> str:
        raise NotImplementedError

    def read(self, text: str, header: str) -> Any:
        raise NotImplementedError


def read_one(cell: Cell, text: str, header: str) -> Any:
    try:
        return cell.read(text, header)
    except ValueError:
        return None


@dataclass(frozen=True)
class Text(Cell):
    max_length: int = 100_000
    dtype = "string"
    no_value = ()

    @property
    def expected(self) -> str:
        return f"text of at most {self.max_length:,} characters"

    def read(self, text: str, header: str) -> str:
        if len(text) > self.max_length:
            raise ValueError
        return text


@dataclass(frozen=True)
class Code(Text):
    """Text that names a record, whatever its letter case."""

    max_length: int = 100

    def read(self, text: str, header: str) -> str:
        return super().read(" ".join(text.split()), header)


@dataclass(frozen=True, kw_only=True)
class Reference(Code):
    """The code of a record of another kind. The frame has its id (Int64), `Batch.related` the record."""

    kind: str
    creatable: bool = False
    """With `--create-missing`, unknown codes are imported as that kind, with the `--set` values it takes."""
    defaults: Mapping[str, str] = field(default_factory=dict)
    """For the records so created."""


@dataclass(frozen=True)
class Number(Cell):
    minimum: float = -1e12
    maximum: float = 1e12
    unit: str = ""
    """A pattern for what may follow the digits."""
    dtype = "float64"
    noun = "a number"

    @property
    def expected(self) -> str:
        return f"{self.noun} from {self.minimum:,.0f} to {self.maximum:,.0f}"

    def digits_of(self, text: str) -> str:
        return re.sub(rf"(?i)\s*({self.unit})$", "", text) if self.unit else text


@dataclass(frozen=True)
class Seconds(Number):
    """A short length of time: `10`, `10 s`, `0:10`, `00:00:10` or `10000 ms`."""

    unit: str = "s|secs?|seconds?"
    expected = "a length like 10, 10 s or 00:00:10"

    def digits_of(self, text: str) -> str:
        if clock := re.fullmatch(r"(?:(\d{1,4}):)?(\d\d?):([0-5]\d(?:[.,]\d+)?)", text):
            hours, minutes, seconds = (float(each.replace(",", ".")) for each in clock.groups("0"))
            return f"{3600 * hours + 60 * minutes + seconds:.4f}"
        if other := re.fullmatch(r"(\d{1,12}) ?(ms|min|minutes?)", text.lower()):
            return f"{int(other[1]) * (0.001 if other[2] == 'ms' else 60):.4f}"
        return super().digits_of(text)


@dataclass(frozen=True)
class Integer(Number):
    minimum: float = 0
    maximum: float = 2**31 - 1
    dtype = "Int64"
    noun = "a whole number"


class Count(Integer):
    is_summed = True


@dataclass(frozen=True)
class Money(Number):
    """`Decimal`s with two places."""

    minimum: float = 0
    maximum: float = 10**12 - 1
    dtype = "object"
    is_summed = True
    prefix: str = ""
    """A pattern for what may come before the amount."""
    no_value = (*NO_VALUE, "poa", "p.o.a.", "on request", "price on request", "auf anfrage", "sur demande")

    @property
    def expected(self) -> str:
        return "an amount like 1299.00" + (", not below zero" if self.minimum == 0 else "")


class Coordinate(Number):
    noun = "degrees"


@dataclass(frozen=True)
class Date(Cell):
    """`date`s. A time of day is dropped."""

    no_value: tuple[str, ...] = NO_VALUE
    expected: str = "a date like 2026-03-31"


@dataclass(frozen=True)
class Time(Cell):
    """`datetime64[us, UTC]`."""

    zone_of: str = ""
    """The `Reference` whose record has the `timezone` of times without one. By default, the installation."""
    hourly: bool = False
    """A row is about an hour at most, so a table with a row a day is refused."""
    expected: str = "a time like 2026-03-31 14:00 or 2026-03-31T14:00+02:00"


class Choice(Cell):
    """One of the values, or of the other spellings given for it between commas."""

    dtype = "string"

    def __init__(self, choices: type[models.TextChoices] | tuple[str, ...], **spellings: str) -> None:
        self.values = [str(value) for value in choices]
        self._meanings = {
            words(spelling): value
            for value in self.values
            for spelling in [value, *filter(None, spellings.get(value, "").split(","))]
        }

    @property
    def expected(self) -> str:
        return f"{', '.join(self.values[:-1])} or {self.values[-1]}"

    def read(self, text: str, header: str) -> str:
        if words(text) not in self._meanings:
            raise ValueError
        return self._meanings[words(text)]


class Flag(Cell):
    dtype = "boolean"
    expected = "yes or no"
    _choice = Choice(
        ("yes", "no"), yes="y, true, t, 1, 1.0, x, ja, oui, si", no="n, false, f, 0, 0.0, nein, non"
    )

    def read(self, text: str, header: str) -> bool:
        return self._choice.read(text, header) == "yes"


class Tags(Cell):
    """Lists of texts."""

    expected = "words between commas, semicolons or bars"
    no_value = ()

    def read(self, text: str, header: str) -> list[str]:
        return list(dict.fromkeys(filter(None, map(str.strip, re.split(r"[,;|\n]", text)))))


class Duration(Cell):
    """`timedelta`s. A bare number takes its unit from the header."""

    expected = "a duration with its unit, like 3 days or 6 hours"

    def read(self, text: str, header: str) -> timedelta:
        return read_duration(text, words(header))


class Zone(Cell):
    dtype = "string"
    expected = "a time zone like Europe/Berlin"

    def read(self, text: str, header: str) -> str:
        return zone_named(text)


@dataclass(frozen=True)
class Parsed(Cell):
    """Whatever a function makes of the text."""

    function: Callable[[str], Any]
    description: str

    @property
    def expected(self) -> str:
        return self.description

    def read(self, text: str, header: str) -> Any:
        return self.function(text)

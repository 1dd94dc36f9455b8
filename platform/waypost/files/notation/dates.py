"""Dates and times. The clock is split off in bulk, so that each distinct day is parsed only once."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache, cached_property
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from babel.dates import get_date_format, get_day_names, get_month_names
from dateutil import parser

from waypost.errors import Refusal
from waypost.files.reading.tables import Column

CLOCK = (
    r"(?i)^(?P<day>.*?)(?:(?:T|,? +(?:at |um |- )?|_)(?P<hour>\d\d?)"
    r"(?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?(?: ?(?P<half>[ap])\.?m\.?| Uhr)?"
    r"| ?(?P<bare_half>[ap])\.?m\.?)"
    r" ?(?P<utc>Z|UTC|GMT)? ?(?:(?P<sign>[-+])(?P<offset_hours>\d\d?):?(?P<offset_minutes>\d\d)?)?"
    r"(?P<year> \d{4})?)?$"
)
NUMERIC_DAY = re.compile(r"(?:[^\W\d]+\.?,? )?(\d\d?)([./-]) ?(\d\d?)\2 ?(\d\d|\d{4})\.?")
LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt")
NAME_WIDTHS: tuple[Literal["wide", "abbreviated"], ...] = ("wide", "abbreviated")
SPREADSHEET_EPOCH = np.datetime64("1899-12-30", "us")
YEARS = range(1900, 2200)
MICROSECONDS = 1_000_000


@dataclass
class DateStyle:
    """What one file shows of the order of day and month."""

    columns: Iterable[Column]
    locale: str
    notes: list[str]

    def is_day_first(self, example: str, separator: str) -> bool:
        shown = self._evidence
        if len(shown) > 1:
            raise Refusal(
                f"It has both “{shown[True]}” and “{shown[False]}”, so “{example}” could be read two ways. "
                "Write its dates one way, best like 2026-03-31."
            )
        if shown:
            return next(iter(shown))
        return separator == "." or self._pattern.index("d") < self._pattern.index("M")

    def explain(self, example: str, separator: str, day: date) -> None:
        by_locale = "as dates with dots are written" if separator == "." else f"by the locale {self.locale}"
        reason = next((f"as “{text}” shows" for text in self._evidence.values()), by_locale)
        order = "day" if self.is_day_first(example, separator) else "month"
        self.notes.append(f"Read dates {order} first, {reason}: “{example}” is {day.day} {day:%B %Y}.")

    @cached_property
    def _pattern(self) -> str:
        return get_date_format("short", self.locale).pattern

    @property
    def is_year_first(self) -> bool:
        return self._pattern.startswith("y")

    @cached_property
    def _evidence(self) -> dict[bool, str]:
        found: dict[bool, str] = {}
        for column in self.columns:
            for text in pc.unique(_split(column.texts)["day"]).to_pylist():
                if parts := NUMERIC_DAY.fullmatch(text):
                    low, high = sorted([int(parts[1]), int(parts[3])])
                    if 1 <= low <= 12 < high <= 31:
                        found.setdefault(int(parts[1]) > 12, text)
        return found


def read_times(column: Column, style: DateStyle) -> tuple[np.ndarray, np.ndarray]:
    """For each text, the time as written (NaT if unreadable) and its offset (NaT if none)."""
    times = np.full(len(column.texts), "NaT", "datetime64[us]")
    offsets = np.full(len(times), "NaT", "timedelta64[us]")
    is_number = pc.match_substring_regex(column.texts, r"^\d{1,16}([.,]\d+)?$")
    counted = is_number.to_numpy(zero_copy_only=False)
    if counted.any():
        times[counted], offsets[counted] = _from_numbers(column.texts.filter(is_number), column.header, style)
    if not counted.all():
        times[~counted], offsets[~counted] = _from_words(column.texts.filter(pc.invert(is_number)), style)
    times[(times < np.datetime64(str(YEARS.start))) | (times >= np.datetime64(str(YEARS.stop)))] = "NaT"
    return times, offsets


def _from_numbers(texts: pa.Array, header: str, style: DateStyle) -> tuple[np.ndarray, np.ndarray]:
    numbers = _floats(texts)
    times = np.full(len(numbers), "NaT", "datetime64[us]")
    serial = (numbers >= 20_000) & (numbers < 80_000)
    times[serial] = SPREADSHEET_EPOCH + np.round(numbers[serial] * 86_400).astype("timedelta64[s]")
    unix = np.zeros(len(numbers), bool)
    for low, high, scale in ((1e8, 5e9, MICROSECONDS), (5e11, 5e12, 1000), (5e14, 5e15, 1)):
        within = (numbers >= low) & (numbers < high)
        times[within] = np.round(numbers[within] * scale).astype("datetime64[us]")
        unix |= within
    for digits, layout in ((8, "%Y%m%d"), (12, "%Y%m%d%H%M"), (14, "%Y%m%d%H%M%S")):
        if (packed := (numbers >= 1.9 * 10 ** (digits - 1)) & (numbers < 2.2 * 10 ** (digits - 1))).any():
            times[packed] = pd.to_datetime(texts.filter(packed).to_pylist(), format=layout, errors="coerce")
    for rows, what, zone in ((serial, "spreadsheet dates", ""), (unix, "Unix times", " UTC")):
        if rows.any():
            first = int(rows.argmax())
            shown = f"“{texts[first]}” is {times[first].item():%Y-%m-%d %H:%M}{zone}"
            style.notes.append(f"Column “{header}”: read numbers as {what}: {shown}.")
    return times, np.where(unix, np.timedelta64(0, "us"), np.timedelta64("NaT", "us"))


def _from_words(texts: pa.Array, style: DateStyle) -> tuple[np.ndarray, np.ndarray]:
    parts = _split(texts)
    days = pc.dictionary_encode(parts["day"])
    midnights = np.array(_read_days(days.dictionary.to_pylist(), style), "datetime64[us]")[days.indices]
    hour, minute, second = (_floats(parts[name]) for name in ("hour", "minute", "second"))
    half = pc.utf8_lower(pc.binary_join_element_wise(parts["half"], parts["bare_half"], ""))
    morning, afternoon = _equals(half, "a"), _equals(half, "p")
    hour = np.where(morning & (hour == 12), 0, np.where(afternoon & (hour < 12), hour + 12, hour))
    seconds = hour * 3600 + minute * 60 + second
    offset = (_floats(parts["offset_hours"]) * 60 + _floats(parts["offset_minutes"])) * 60
    sound = (
        (seconds <= 86_400) & (minute < 60) & (second < 60) & ~(morning & (hour > 12)) & (offset <= 14 * 3600)
    )
    times = midnights + np.round(seconds * MICROSECONDS).astype("timedelta64[us]")
    times[~sound] = "NaT"
    offsets = (np.where(_equals(parts["sign"], "-"), -offset, offset) * MICROSECONDS).astype(
        "timedelta64[us]"
    )
    offsets[_equals(parts["sign"], "") & _equals(parts["utc"], "")] = "NaT"
    return times, offsets


def _read_days(texts: list[str], style: DateStyle) -> list[date | None]:
    days, explained = [], False
    for text in texts:
        day_first = year_first = in_doubt = False
        if numeric := NUMERIC_DAY.fullmatch(text):
            first, separator, second, year = numeric.groups()
            year_first = len(year) == 2 and separator != "." and style.is_year_first
            in_doubt = first.lstrip("0") != second.lstrip("0") and max(int(first), int(second)) <= 12
            day_first = in_doubt and not year_first and style.is_day_first(text, separator)
        days.append(day := _read_day(text, style.locale, day_first, year_first))
        if day and year_first and not explained:
            style.notes.append(f"Read dates year first, by the locale {style.locale}: “{text}” is {day}.")
            explained = True
        elif day and in_doubt and not explained:
            style.explain(text, separator, day)
            explained = True
    return days


def _read_day(text: str, locale: str, day_first: bool, year_first: bool) -> date | None:
    if len(text) > 60 or ":" in text:
        return None
    try:
        return date.fromisoformat(text)
    except ValueError:
        if re.match(r"\d{4}\D(1[3-9]|[23]\d)\D", text):  # dateutil would take the month for the day
            return None
    try:
        # Two defaults show whether dateutil had to make up a part.
        one, other = (
            parser.parse(
                re.sub(r"(?<=\d)\. ?(?=[^\W\d])|(?<=[^\W\d])\.|[年月日]", " ", text),
                _names(locale),
                default=default,
                dayfirst=day_first,
                yearfirst=year_first,
                ignoretz=True,
            )
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
        )
    except (ValueError, OverflowError):
        return None
    return one.date() if one == other and not (one.hour or one.minute) else None


@cache
def _names(locale: str) -> parser.parserinfo:
    """Months and weekdays in the installation's language and the commonest others."""
    languages = [(width, each) for each in (*LANGUAGES, locale) for width in NAME_WIDTHS]
    months = [
        tuple(
            {get_month_names(width, locale=each)[month].rstrip(".") for width, each in languages} | {*usual}
        )
        for month, usual in enumerate(parser.parserinfo.MONTHS, 1)
    ]
    weekdays = [
        (*usual, *(get_day_names("wide", locale=each)[day] for _, each in languages))
        for day, usual in enumerate(parser.parserinfo.WEEKDAYS)
    ]
    jump = [*parser.parserinfo.JUMP, "de", "er"]
    return type("Names", (parser.parserinfo,), {"MONTHS": months, "WEEKDAYS": weekdays, "JUMP": jump})()


def _split(texts: pa.Array) -> dict[str, pa.Array]:
    found = pc.extract_regex(pc.replace_substring_regex(texts, r"[\s\x{202f}]{2,}|[\n\x{202f}]", " "), CLOCK)
    parts = {
        field.name: array.fill_null("") for field, array in zip(found.type, found.flatten(), strict=True)
    }
    return parts | {"day": pc.binary_join_element_wise(parts["day"], parts["year"], "")}


def _floats(texts: pa.Array) -> np.ndarray:
    return pc.replace_substring(pc.utf8_lpad(texts, 1, "0"), ",", ".").cast(pa.float64()).to_numpy()


def _equals(texts: pa.Array, text: str) -> np.ndarray:
    return pc.equal(texts, text).to_numpy(zero_copy_only=False)

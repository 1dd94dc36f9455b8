"""What any kind's table may leave in doubt: columns, words, units and zones. Each is settled or asked."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from waypost.core.models import Installation
from waypost.files import zones
from waypost.files.batches import Batch
from waypost.files.cells import (
    NO_VALUE,
    Choice,
    Date,
    Flag,
    Number,
    Time,
    fold,
    read_one,
    words,
)
from waypost.files.fields import Field
from waypost.files.mapping import Mapping
from waypost.files.notation.durations import lacks_unit
from waypost.files.notation.numbers import NumberStyle, is_sign_of
from waypost.files.questions import Question
from waypost.files.reading.tables import Column, Table
from waypost.files.report import quoted

ZONE = "zone of the row"
"""The frame's column for the zones that a column of the file gave, until `checking` has applied them."""
ZONE_HEADER = re.compile(r"(\w+ )?(time ?zone|tz|zeitzone|utc offset|gmt offset)( name| id)?|zone")
CURRENCY_HEADER = re.compile(r"(\w+ )?(currency|ccy|curr|wahrung|devise|moneda)( code)?")
MOST_WORDS_ASKED = 20


def find_lookalikes(batch: Batch, table: Table, mapping: Mapping) -> set[int]:
    """Take the unused columns that plainly hold a field that matters. Gives those that it asks about."""
    options, asked = batch.importing.options, set[int]()
    for field in batch.importing.kind.fields:
        if not field.looks_like or field.name in {*mapping, *options.mapping, *options.values}:
            continue
        taken = {place for places in mapping.values() for place in places}
        alike = {
            place: column
            for place, column in enumerate(table.columns[: table.width])
            if place not in taken
            and re.search(field.looks_like, words(column.header))
            and _might_hold(batch, field, column)
        }
        # Known words prove what a column is. Numbers could be anything.
        if len(alike) == 1 and isinstance(field.cell, Choice):
            mapping[field.name], batch.columns[field.name] = [*alike], next(iter(alike.values()))
        elif alike:
            headers = [column.header for column in alike.values()]
            cause = f"No column is known to be {field.name}, but {' or '.join(map(quoted, headers))} may be."
            choices = {**dict.fromkeys(headers, ""), "": f"the file has no {field.name}"}
            batch.ask(Question(cause, "map", field.name, choices))
            asked |= alike.keys()
    return asked


def _might_hold(batch: Batch, field: Field, column: Column) -> bool:
    texts = [text for text in column.texts[:200].to_pylist() if text]
    if isinstance(field.cell, Number):
        return (
            sum(bool(re.fullmatch(r"\D{0,4}\d[\d.,' /:]*\D{0,8}", text)) for text in texts) > len(texts) / 2
        )
    if isinstance(field.cell, Date | Time):
        return any(re.search(r"\d", text) for text in texts)
    known = batch.importing.meanings.get(field.name, {})
    return any(fold(text) in known or read_one(field.cell, text, column.header) is not None for text in texts)


def ask_about_words(batch: Batch, field: Field, column: Column, failed: np.ndarray) -> None:
    """Their rows are bad until the words are explained, so they can be skipped as well."""
    if isinstance(field.cell, Choice | Flag) and not batch.importing.options.skip_bad_rows:
        for word in column.texts.filter(failed)[:MOST_WORDS_ASKED].to_pylist():
            question = word_question(field, column, word)
            if failed[np.array(column.texts) != ""].all() and not field.required:
                hint = f"If the column holds something else, leave it out (--map {field.name}=)."
                question = replace(question, cause=f"{question.cause} {hint}")
            batch.ask(question)


def word_question(field: Field, column: Column, word: str) -> Question:
    values = field.cell.values if isinstance(field.cell, Choice) else []
    cause = f"What {field.label.lower()} is {quoted(word)}, in column “{column.header}”?"
    return Question(cause, "value", f"{field.name}:{fold(word)}", dict.fromkeys(values, ""))


def with_unit(batch: Batch, field: Field, column: Column) -> Column:
    """The column, under a header that names the unit of its bare numbers."""
    bare = next((text for text in column.texts.to_pylist() if lacks_unit(text, words(column.header))), None)
    if bare is None:
        return column
    cause = f"What unit is {quoted(bare)} in, in column “{column.header}”?"
    unit = batch.answer(field.name, cause, dict.fromkeys(("minutes", "hours", "days"), ""))
    return replace(column, header=f"{column.header} ({unit or 'minutes'})")


def take_currencies(table: Table, taken: set[int], numbers: NumberStyle) -> set[int]:
    """Read the columns that name the currency of each row's amounts, and give their places."""
    places = set()
    for place, column in enumerate(table.columns[: table.width] if numbers.currencies else ()):
        if place not in taken and CURRENCY_HEADER.fullmatch(words(column.header)):
            signs = {text.upper() for text in column.texts.to_pylist() if text.lower() not in ("", *NO_VALUE)}
            numbers.currencies[column.header] = signs
            places.add(place)
    return places


def check_currency(batch: Batch, numbers: NumberStyle) -> None:
    """Nothing is converted, so amounts in another currency would be wrong on every invoice."""
    currency = Installation.current().currency
    for header, signs in numbers.currencies.items():
        if foreign := sorted(sign for sign in signs if not is_sign_of(currency, sign, numbers.locale)):
            found = f"Column “{header}” has amounts in {', '.join(foreign)}"
            # Until someone has saved the settings, the currency is only a default, and the file knows better.
            if len(signs) > 1 or Installation.objects.exists():
                cause = f"{found}, but the installation's currency is {currency}. Convert them, or confirm."
                batch.answer("currency", cause, {"same": f"take the figures as {currency}, as they stand"})
            batch.note(
                f"{found}: took them as {currency}, the installation's currency, without converting them."
            )


def take_zones(batch: Batch, table: Table, taken: set[int]) -> set[int]:
    """Read the column that gives each row's zone, if there is one, and give its place."""
    if not any(isinstance(field.cell, Time) for field in batch.importing.kind.fields):
        return set()
    for place, column in enumerate(table.columns[: table.width]):
        if place in taken or not ZONE_HEADER.fullmatch(words(column.header)) or not column.filled().any():
            continue
        names, unknown = [], ""
        for text in column.texts.to_pylist():
            try:
                names.append(text and zones.read_zone(text if text[0] != "0" else f"+{text}"))
            except ValueError:
                names.append("")
                unknown = text
        if words(column.header) == "zone" and not any(names):  # a part of town
            continue
        if unknown and not batch.importing.options.zone:
            batch.ask(Question(f"{quoted(unknown)}, in column “{column.header}”, is no known zone.", "zone"))
        batch.frame[ZONE] = pd.Categorical(names).take(column.codes)
        return {place}
    return set()

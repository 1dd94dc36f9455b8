"""Temperatures are stored in Celsius. A file's unit comes from an option, its header or its values."""

from typing import TYPE_CHECKING

from babel.core import get_global
from django.db import models

from waypost.core.models import Installation
from waypost.errors import Refusal
from waypost.files.cells import words

if TYPE_CHECKING:
    from waypost.files.batches import Batch

UNITS = {"celsius": "c", "fahrenheit": "f", "kelvin": "k"}
HOTTEST, COLDEST = 57, -90  # the records for air, in Celsius
HOT_IN_CELSIUS = 45
"""A reading above this is a heat wave in Celsius, and a mild day in Fahrenheit."""
FAHRENHEIT_COUNTRIES = {"US", "PR", "GU", "VI", "BS", "BZ", "KY", "LR", "PW", "FM", "MH"}


def to_celsius(batch: "Batch") -> None:
    if "temperature" not in batch.frame or batch.frame["temperature"].isna().all():
        return
    readings = batch.frame["temperature"]
    unit = _unit(batch)
    if unit == "kelvin":
        if (readings == 0).any():
            batch.note("Took 0 K to be no reading.")
        readings = (readings.where(readings != 0) - 273.15).round(2)
    elif unit == "fahrenheit":
        readings = ((readings - 32) / 1.8).round(2)
    if unit:
        batch.note(
            f"Read temperatures as {unit.title()}" + ("." if unit == "celsius" else ", and converted them.")
        )
        message = f"no air is this hot or cold in {unit.title()}"
        batch.reject_where((readings > HOTTEST) | (readings < COLDEST), "temperature", message)
    batch.frame = batch.frame.assign(temperature=readings)


def _unit(batch: "Batch") -> str | None:
    """None where it had to ask."""
    if "temperature" not in batch.importing.options.answers and (unit := _named(batch) or _shown(batch)):
        return unit
    column, readings = batch.columns["temperature"], batch.frame["temperature"]
    cause = (
        f"What unit is column “{column.header}” in? It runs from {readings.min():g} to {readings.max():g}."
    )
    return batch.answer("temperature", cause, dict.fromkeys(UNITS, ""))


def _named(batch: "Batch") -> str | None:
    column = batch.columns["temperature"]
    header = set(words(column.header).split())
    named = [
        unit
        for unit, letter in UNITS.items()
        if header & {unit, letter, f"deg{letter}"} or column.matching(f"{letter}$").any()
    ]
    if len(named) > 1:
        raise Refusal(
            f"Column “{column.header}” has both {named[0].title()} and {named[1].title()}. Use one."
        )
    return named[0] if named else None


def _shown(batch: "Batch") -> str | None:
    """The unit that the values leave no doubt of."""
    rows = batch.frame[batch.frame["temperature"].notna()]
    readings, months = rows["temperature"], rows["time"].dt.month
    if readings.median() > 180:
        return "kelvin"
    if (readings > HOTTEST).mean() > 0.1:  # fewer may be a faulty sensor's
        return "fahrenheit"
    if _is_stored_already(batch):
        return "celsius"
    if not _is_where_fahrenheit_is_used(batch):
        return "celsius" if (readings > HOT_IN_CELSIUS).mean() <= 0.1 else None
    # Those countries are all north of the equator.
    summer, winter = readings[months.between(6, 8)], readings[(months >= 11) | (months <= 3)]
    if len(summer) and summer.median() < 35:
        return "celsius"
    return "fahrenheit" if len(winter) and winter.median() > 38 else None


def _is_stored_already(batch: "Batch") -> bool:
    """As an export of this installation is."""
    rows = batch.frame[["time", "temperature"]].dropna().head(20)
    model: type[models.Model] = batch.importing.kind.model
    stored = model._default_manager.filter(time__in=rows["time"].tolist()).values_list("time", "temperature")
    return set(rows.itertuples(index=False, name=None)) <= set(stored)


def _is_where_fahrenheit_is_used(batch: "Batch") -> bool:
    zones = {face.timezone for face in batch.related.get("face", {}).values()}
    countries = get_global("zone_territories")
    return any(
        countries.get(zone) in FAHRENHEIT_COUNTRIES for zone in zones or [Installation.current().timezone]
    )

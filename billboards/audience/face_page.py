"""A face's outlook, shaped for its page."""

from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd

from billboards.audience.impressions import grp_of_slot, impressions_of_slot
from billboards.audience.outlook import last_counted_day, outlook, sources
from billboards.inventory.models import Face

TEAL, ORANGE, BAND = "#0f766e", "#c2410c", "rgb(15 118 110 / 15%)"
WEEK = timedelta(days=7)


def face_context(face: Face, first: date) -> dict[str, Any]:
    if not (source := sources([face])[face.pk]):
        return {}
    week = outlook(face, first, first + timedelta(days=6))
    open_hours = week[week["is_open"]]
    people = float(open_hours["forecast"].sum())
    context = {
        "source": source,
        "earlier": first - WEEK,
        "later": first + WEEK,
        "people": people,
        "impressions": impressions_of_slot(face, people),
        "face_impressions": impressions_of_slot(face, people) * face.slots,
        "grp": grp_of_slot(face, people),
        "busiest": f"{open_hours['forecast'].idxmax():%a %H:%M}",
        "has_interval": week["low"].notna().any(),
        "chart": _chart(face, week),
        "map_hours": face.open_hours,
        "map": _heat_map(open_hours),
        "hours": [_hour(face, row) for row in open_hours.itertuples() if row.Index.date() == first],
    }
    if latest := last_counted_day(face):
        context["record"] = _record(face, outlook(face, latest - timedelta(days=13), latest))
    return context


def _chart(face: Face, table: pd.DataFrame) -> dict[str, Any]:
    def line(column: str, label: str, colour: str, **style: Any) -> dict[str, Any]:
        values = [None if np.isnan(value) else round(value, 1) for value in table[column].tolist()]
        return {"label": label, "data": values, "colour": colour, **style}

    lines = [
        line("counted", "Counted", ORANGE, borderWidth=1.25),
        line("forecast", "Forecast", TEAL),
        line("low", "Low", BAND, borderWidth=0),
        line("high", "High", BAND, borderWidth=0, fill="-1"),
    ]
    top = float(np.nanmax(table[["forecast", "high", "counted"]].to_numpy())) * 1.05 or 1
    shared = {"min": 0, "ticks": {"includeBounds": False}}
    scales: dict[str, Any] = {
        "x": {"ticks": {"maxTicksLimit": 7, "maxRotation": 0}},
        "y": shared | {"max": top, "title": {"display": True, "text": "People an hour"}},
    }
    if face.population:
        scales["grp"] = shared | {
            "axis": "y",
            "position": "right",
            "max": grp_of_slot(face, top),
            "grid": {"display": False},
            "title": {"display": True, "text": "GRP, one slot"},
        }
    return {
        "labels": [[f"{hour:%a} {hour.day}", f"{hour:%H:%M}"] for hour in table.index],
        "datasets": [
            each | {"yAxisID": "y"} for each in lines if any(value is not None for value in each["data"])
        ],
        "options": {"scales": scales},
    }


def _heat_map(table: pd.DataFrame) -> list[dict[str, Any]]:
    grid = table["forecast"].groupby([table.index.date, table.index.hour]).mean().unstack()
    peak = table["forecast"].max() or 1
    return [
        {
            "day": day,
            "cells": [
                None if np.isnan(people) else {"people": people, "heat": f"{people / peak:.2f}"}
                for people in row.tolist()
            ],
        }
        for day, row in grid.iterrows()
    ]


def _hour(face: Face, row: Any) -> dict[str, Any]:
    known = {
        name: value
        for name in ("forecast", "low", "high", "counted")
        if not np.isnan(value := getattr(row, name))
    }
    points = {
        f"{name}_grp": grp_of_slot(face, known[name]) for name in ("forecast", "counted") if name in known
    }
    return {"time": f"{row.Index:%H:%M}"} | known | points


def _record(face: Face, table: pd.DataFrame) -> dict[str, Any]:
    counted = table.dropna(subset="counted")
    misses = counted["forecast"] - counted["counted"]
    total = counted["counted"].sum()
    return {
        "chart": _chart(face, table),
        "last": table.index[-1].date(),
        "is_unseen": counted["is_unseen"].any(),
        "miss": float(misses.abs().mean()),
        "total_gap": f"{misses.sum() / total:+z.1%}" if total else "",
    }

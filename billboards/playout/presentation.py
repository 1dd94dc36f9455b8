"""A timeline, as its template needs it."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from billboards.audience.impressions import grp
from billboards.planning.timeline import Timeline


def timeline_context(timeline: Timeline) -> dict[str, Any]:
    day, lines, audience = timeline.day, timeline.lines(), timeline.audience()
    hourly = None if timeline.values is None else (timeline.plays() * timeline.values).sum(axis=0).tolist()
    points = [grp(day.rules.face, each) for each in hourly or [None] * len(audience)]
    labels = [f"{hour:02}" for hour in day.clock_hours]
    datasets: list[dict[str, Any]] = [
        {
            "label": "Forecast audience",
            "data": [each and round(each) for each in audience],
            "order": 2,
            "colour": "#5eead4",
        }
    ]
    scales: dict[str, Any] = {
        "y": {"title": {"display": True, "text": "People"}},
        "x": {"ticks": {"maxTicksLimit": 25, "maxRotation": 0}},
    }
    if any(points):
        datasets.append({"type": "line", "label": "GRP of the ads", "data": points, "yAxisID": "grp"})
        scales["grp"] = {
            "position": "right",
            "beginAtZero": True,
            "grid": {"display": False},
            "title": {"display": True, "text": "GRP"},
        }
    now = timezone.now()
    return {
        "hours": [
            (label, start <= now < start + timedelta(hours=1))
            for label, start in zip(labels, timeline.hours, strict=True)
        ],
        "lines": [(line, _percent(line.gain)) for line in lines],
        "spare": timeline.spare().tolist(),
        "spots_an_hour": max(3600 // day.grid.spot_seconds, 1),
        "audience": audience,
        "points": points,
        "plays": sum(line.plays for line in lines),
        "impressions": hourly and sum(hourly),
        "grp": grp(day.rules.face, sum(hourly)) if hourly else None,
        "gain": _percent(timeline.gain()),
        "chart": any(audience)
        and {"type": "bar", "labels": labels, "datasets": datasets, "options": {"scales": scales}},
    }


def _percent(gain: float | None) -> str:
    return "—" if gain is None else f"{gain:+z.1%}"

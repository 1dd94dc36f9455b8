from datetime import UTC, datetime, time, timedelta
from itertools import count

import numpy as np

from billboards.creatives.models import Creative
from billboards.inventory.models import Face
from billboards.planning.weeks import reschedule
from billboards.playout.decisions import spots_on_air
from tests.factories import day, make_advertiser, make_contract

_numbers = count(1)
HOUR = timedelta(hours=1)


def make_creative(**fields):
    defaults = {"status": "approved", "file": "creatives/a.png", "content_type": "image/png"}
    return Creative.objects.create(
        **{"code": f"C{next(_numbers)}", "width": 160, "height": 90} | defaults | fields
    )


def sell(face, slots=1, *, flexible=False, category="", start=None, end=None, artwork=True, **line):
    """A flight with approved artwork, by default from yesterday for two weeks."""
    advertiser = line.pop("advertiser", None) or make_advertiser(industry=category)
    dates = start or day(-1), end or (start or day(-1)) + timedelta(days=14)
    contract = make_contract(face, *dates, advertiser, slots=slots, is_flexible=flexible, **line)
    flight = contract.lines.get().flight
    if artwork:
        flight.creatives.add(make_creative(owner=flight.owner))
    return flight


def at(days_ahead, hour=0, minute=0, second=0):
    """Counted from the real today, whatever `set_clock` has done."""
    return datetime.combine(datetime.now(UTC).date() + timedelta(days_ahead), time(hour, minute, second), UTC)


def set_clock(monkeypatch, moment):
    monkeypatch.setattr("django.utils.timezone.now", lambda: moment)


def plan(*faces):
    reschedule(list(Face.objects.filter(pk__in=[face.pk for face in faces])))


def hourly_plays(face, flight, days_ahead=1):
    spots = decide(face, at(days_ahead), at(days_ahead + 1))
    return np.bincount([spot.start.hour for spot in spots if spot.flight_id == flight.pk], minlength=24)


def forecast_peaks(monkeypatch, peaks):
    """A forecast in which each category's audience peaks at its own UTC hour."""

    def forecast(faces, hours, ads):
        distance = np.array([(hours.hour - peaks.get(category, 12) + 12) % 24 - 12 for _, category in ads])
        return np.tile(100 + 900 * np.exp(-((distance / 4) ** 2)), (len(faces), 1, 1))

    monkeypatch.setattr("billboards.planning.audiences.forecast_audience", forecast)


def decide(face, start, end):
    return spots_on_air([face], start, end)[face.pk]

"""A simulated network of screens: its bookings, rules and audiences, and the figures of its schedule."""

import resource
import sys
import time
from collections.abc import Sequence
from datetime import timedelta
from unittest.mock import patch

import numpy as np
import pandas as pd
from django.utils import timezone

from billboards.inventory.models import Face
from billboards.occupancy.booking import occupy
from billboards.occupancy.models import Flight, Reservation
from billboards.scheduling.models import CategoryBan, FrequencyCap, Schedule
from billboards.scheduling.planning import reschedule, week_problems
from billboards.scheduling.solver import relax
from billboards.scheduling.staleness import stale_screens

SCREENS, CAMPAIGNS, CATEGORIES = 1000, 200, 25
SCREENS_BOUNDED = 120
EVENINGS = [{"start": "16:00", "end": "23:30", "weekdays": list(range(7))}]


def schedule_network() -> dict[str, float]:
    _book(np.random.default_rng(0))
    with patch("billboards.scheduling.audiences.forecast_audience", _audience):
        now, started, cpu_started = timezone.now(), time.perf_counter(), time.process_time()
        reschedule(list(stale_screens()))
        seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        weeks = week_problems(list(Face.objects.all()[:SCREENS_BOUNDED]), now)

    # Only what the scheduler can move counts: fixed shares would flatter both ratios.
    whole = bound = even = 0.0
    for week in weeks:
        problems = [problem for problem, _ in week[1:]]  # today is partly over
        for problem, best in zip(problems, relax(problems, share_gain=False), strict=True):
            flexible = problem.day.is_flexible
            whole += problem.impressions(problem.on_air)[flexible].sum()
            bound += problem.impressions(best)[flexible].sum()
            even += problem.impressions(problem.day.rotation)[flexible].sum()
    return {
        "schedule_vs_bound": whole / bound,
        "schedule_vs_rotation": whole / even,
        "schedule_seconds": seconds,
        "schedule_cpu_seconds": cpu_seconds,
        "schedule_peak_gigabytes": peak / 1e9,
        "schedule_flights": Flight.objects.count(),
        "schedule_screens_with_conflicts": Schedule.objects.exclude(problems=[]).count(),
        "schedule_screens_unsolved": Schedule.objects.filter(problems__icontains="solver failed").count(),
    }


def _book(random: np.random.Generator) -> None:
    """Loops of six or eight slots, from two-thirds sold to sold out; four campaigns in five are flexible."""
    faces = Face.objects.bulk_create(
        Face(
            code=f"S{number:04}",
            kind="digital",
            slots=slots,
            spot_seconds=seconds,
            opens_at=6 * (number % 3 == 0),
        )
        for number in range(SCREENS)
        for slots, seconds in [(6, 10) if number % 2 else (8, 8)]
    )
    yesterday = timezone.now().date() - timedelta(days=1)
    flights = [
        Flight(
            reservation=Reservation(
                face=face,
                kind=Reservation.Kind.CONTRACT,
                label=f"Campaign {campaign}",
                start=yesterday,
                end=yesterday + timedelta(days=4 if campaign % 9 == 0 else 9),
                slots=1,
                windows=EVENINGS if campaign % 11 == 0 else [],
            ),
            owner=f"owner:{campaign}",
            campaign=f"campaign:{campaign}",
            category=str(campaign % CATEGORIES),
            is_flexible=campaign % 5 != campaign // CATEGORIES % 5,
        )
        for face in faces
        for campaign in random.choice(CAMPAIGNS, face.slots - random.integers(3), replace=False).tolist()
    ]
    occupy([flight.reservation for flight in flights])
    Flight.objects.bulk_create(flights)
    CategoryBan.objects.create(category="1", from_hour=7, until_hour=10)
    FrequencyCap.objects.bulk_create(
        FrequencyCap(campaign=f"campaign:{campaign}", plays_an_hour=120)
        for campaign in range(0, CAMPAIGNS, 4)
    )


def _audience(
    faces: Sequence[Face], hours: pd.DatetimeIndex, ads: Sequence[tuple[int | None, str]]
) -> np.ndarray:
    """Each screen has a busy time of day, each category does up to 30% better at its own, and hours vary."""
    clock = hours.hour.to_numpy()

    def wave(peaks: list[int]) -> np.ndarray:
        return np.cos((clock - np.array(peaks)[:, None]) * np.pi / 12)

    ids = np.array([face.pk for face in faces])[:, None]
    unevenness = 1 + 0.15 * np.sin(ids * 12.9898 + (clock + 24 * hours.day.to_numpy()) ** 2 * 78.233)
    by_screen = (200 + 50 * (ids % 20)) * np.exp(wave([11 + face.pk % 8 for face in faces])) * unevenness
    return by_screen[:, None] * (1 + 0.3 * wave([int(category) for _, category in ads]))

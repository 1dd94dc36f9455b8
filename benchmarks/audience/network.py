"""A simulated network of screens: its bookings, rules and audiences, and the figures of its schedule."""

import resource
import sys
import time
from datetime import timedelta
from itertools import groupby, repeat

import numpy as np
import pandas as pd
from django.db import connection, transaction
from django.utils import timezone

from billboards.audience.live import live_forecaster
from billboards.audience.models import AudienceCount
from billboards.creatives.models import Creative
from billboards.inventory.models import Face
from billboards.occupancy.booking import occupy
from billboards.occupancy.models import Flight, Reservation
from billboards.planning.models import Schedule
from billboards.planning.solver import relax
from billboards.planning.weeks import week_problems
from billboards.rules.models import CategoryBan, FrequencyCap
from waypost.jobs.models import Job
from waypost.jobs.queue import enqueue
from waypost.jobs.runs import Run

SCREENS, CAMPAIGNS, CATEGORIES = 1000, 200, 25
SCREENS_BOUNDED = 120
COUNTED_HOURS = 3 * 168
EVENINGS = [{"start": "16:00", "end": "23:30", "weekdays": list(range(7))}]


def set_up() -> None:
    """Book the screens, count their audiences and train the model that will forecast them."""
    random = np.random.default_rng(0)
    _book(random)
    _count(random)
    _run("train", model="audience", variant="default")


def schedule_network() -> dict[str, float]:
    """The worker's own job, from a cold start: it reads, forecasts, solves and stores."""
    now, started, cpu_started = timezone.now(), time.perf_counter(), time.process_time()
    _run("schedule_screens")
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    if live_forecaster() is None:
        raise RuntimeError("The model did not go live, so its forecasts were not timed.")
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
    creatives = {
        f"campaign:{campaign}": Creative.objects.create(
            code=f"C{campaign}",
            owner=f"owner:{campaign}",
            category=str(campaign % CATEGORIES),
            status=Creative.Status.APPROVED,
            file="creatives/still.png",
            content_type="image/png",
        )
        for campaign in range(CAMPAIGNS)
    }
    link = Flight.creatives.through
    link.objects.bulk_create(link(flight=flight, creative=creatives[flight.campaign]) for flight in flights)
    CategoryBan.objects.create(category="1", from_hour=7, until_hour=10)
    FrequencyCap.objects.bulk_create(
        FrequencyCap(campaign=f"campaign:{campaign}", plays_an_hour=120)
        for campaign in range(0, CAMPAIGNS, 4)
    )


def _count(random: np.random.Generator) -> None:
    """Each screen has a busy time of day, each category does up to 30% better at its own, and hours vary."""
    hours = pd.date_range(end=timezone.now(), periods=COUNTED_HOURS, freq="h").floor("h")
    times = [connection.ops.adapt_datetimefield_value(hour) for hour in hours.to_pydatetime()]

    def wave(peak: np.ndarray | int) -> np.ndarray:
        return np.cos((hours.hour.to_numpy() - peak) * np.pi / 12)

    ads = Flight.objects.values_list("reservation__face", "creatives", "category")
    with transaction.atomic(), connection.cursor() as cursor:
        for face, on_face in groupby(ads.order_by("reservation__face", "pk"), lambda ad: ad[0]):
            _, creatives, categories = random.choice(np.array(list(on_face), int), len(hours)).T
            usual = (200 + 50 * (face % 20)) * np.exp(wave(11 + face % 8))
            unevenness = np.resize(random.uniform(0.85, 1.15, 168), len(hours))
            people = random.poisson(usual * unevenness * (1 + 0.3 * wave(categories)))
            cursor.executemany(
                f"INSERT INTO {AudienceCount._meta.db_table} "
                "(face_id, time, count, creative_id, weather, event) VALUES (%s, %s, %s, %s, '', '')",
                list(zip(repeat(face), times, people.tolist(), creatives.tolist())),
            )


def _run(kind: str, **arguments: str) -> None:
    job = enqueue(kind, **arguments)
    if run := Run.claim(job.pk):
        run.execute()
    job.refresh_from_db()
    if job.status != Job.Status.SUCCEEDED:
        raise RuntimeError(f"The job {kind} did not succeed. {job.error}")

"""Plans the coming week for the screens whose schedules are out of date."""

from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, timedelta
from itertools import groupby

import numpy as np
from django.db import transaction
from django.utils import timezone

from billboards.delivery.models import TriggerWait
from billboards.delivery.pacing import extra_plays, paces
from billboards.inventory.models import Face
from billboards.occupancy.models import Flight
from billboards.occupancy.spans import merged, within
from billboards.occupancy.windows import days_between
from billboards.planning.audiences import impressions_a_play
from billboards.planning.models import DayPlan, Schedule
from billboards.planning.plans import Plan, read_plans
from billboards.planning.problems import (
    missed_pins,
    missing_forecasts,
    screen_problems,
    shortfalls,
    unplayable_artwork,
)
from billboards.planning.programme import Unsolved
from billboards.planning.solver import Problem, solve
from billboards.rules.days import Day
from billboards.rules.reading import read_rules

DAYS_AHEAD = 7
DAYS_FORECAST = 2  # triggers are expected to have a forecast for today and tomorrow
SCREENS_A_BATCH = 40
WORTH_MOVING = 1.0005  # below this gain, even rotation looks better and loses nothing


def reschedule(faces: Sequence[Face], progress: Callable[[float, str], None] = lambda *_: None) -> None:
    """Solve and store these screens' next seven days. Pass the faces as freshly read."""
    for done in range(0, len(faces), SCREENS_A_BATCH):
        progress(done / len(faces), f"Planned {done} of {len(faces)} screens")
        _reschedule(faces[done : done + SCREENS_A_BATCH])


def week_problems(faces: Sequence[Face], now: datetime) -> list[list[tuple[Problem, Plan]]]:
    """Each screen's days, each with its stored plan."""
    todays = [now.astimezone(face.zone).date() for face in faces]
    rest = timedelta(days=DAYS_AHEAD - 1)
    span = min(todays), max(todays) + rest
    plans = read_plans(faces, *span)
    days = [
        Day(rules, each)
        for rules, today in zip(read_rules(faces, *span), todays, strict=True)
        for each in days_between(today, today + rest)
    ]
    posed = []
    for day, hourly in zip(days, impressions_a_play(days), strict=True):
        plan = plans.get((day.rules.face.pk, day.date), Plan())
        values = None if hourly is None else hourly[:, day.hour]
        posed.append((Problem(day, values, plan.sold_plays(day), day.period_starts < now.timestamp()), plan))
    return [list(week) for _, week in groupby(posed, lambda pair: pair[0].day.rules.face.pk)]


def _reschedule(faces: Sequence[Face]) -> None:
    now = timezone.now()
    weeks = week_problems(faces, now)
    days = [problem.day for week in weeks for problem, _ in week]
    record_waits(days, now)
    catch_up = _catch_up(days)
    schedules, plans = [], []
    for face, week in zip(faces, weeks, strict=True):
        problems, planned, even = screen_problems(face), 0.0, 0.0
        problems += unplayable_artwork([problem.day for problem, _ in week])
        try:
            solutions = solve([problem for problem, _ in week])
        except Unsolved as error:  # one screen must not hold up the rest
            solutions = [problem.on_air for problem, _ in week]
            problems.append(f"The solver failed, so the week was not planned anew: {error}")
        for (problem, stored), solved in zip(week, solutions, strict=True):
            day = problem.day
            plays, faults, is_good = _choose(problem, stored, solved)
            plan = Plan.of(day, plays, catch_up[day.date], is_good=is_good)
            plans.append(DayPlan(face=face, day=day.date, content=plan.to_json()))
            if (day.date - week[0][0].day.date).days < DAYS_FORECAST:
                faults += missing_forecasts(day)
            problems += [f"{day.date:%a} {day.date.day} {day.date:%b}: {fault}" for fault in faults]
            planned += problem.impressions(plays).sum()
            even += problem.impressions(day.rotation).sum()
        midnight = datetime.fromtimestamp(week[0][0].day.grid.end, UTC)
        gain = planned / even - 1 if even else None
        schedules.append(
            Schedule(
                face=face,
                made_at=now,
                made_for=face.schedule_changed_at,
                expires_at=midnight,
                gain=gain,
                problems=problems,
            )
        )
    with transaction.atomic():
        DayPlan.objects.bulk_create(
            plans, update_conflicts=True, unique_fields=["face", "day"], update_fields=["content"]
        )
        Schedule.objects.bulk_create(
            schedules,
            update_conflicts=True,
            unique_fields=["face"],
            update_fields=["made_at", "made_for", "expires_at", "gain", "problems"],
        )


def _choose(problem: Problem, stored: Plan, solved: np.ndarray) -> tuple[np.ndarray, list[str], bool]:
    """The plays to put on air, the rules that cannot hold, and whether they come from a plan that met all."""
    day = problem.day
    even = np.where(problem.is_past, problem.on_air, day.rotation)
    faults = _faults(problem, solved)
    gains = problem.impressions(solved).sum() > WORTH_MOVING * problem.impressions(even).sum()
    if gains and not faults:
        return solved, [], True
    for steady in (even, problem.on_air) if faults else (even,):
        if (steady.sum(axis=1) <= problem.quotas).all() and not _faults(problem, steady):
            return steady, [], True
    if not faults:
        return solved, [], True
    is_whole = all(stored.covers(day, row) for row in np.flatnonzero(day.is_flexible).tolist())
    if stored.is_good and is_whole:
        return problem.on_air, _faults(problem, problem.on_air), True
    return solved, faults, False


def _faults(problem: Problem, plays: np.ndarray) -> list[str]:
    day = problem.day
    is_whole = plays.sum(axis=1) >= problem.quotas
    floors = [
        f"{day.ads[row].label} reaches fewer people than in even rotation, to make way for the other rules."
        for row in np.flatnonzero(problem.below_floor(plays) & is_whole)
    ]
    short = shortfalls(day, plays, problem.quotas, _reached(problem, plays))
    return short + missed_pins(day, plays, problem.is_past) + floors


def _reached(problem: Problem, plays: np.ndarray) -> np.ndarray:
    """Each ad's forecast audience over that of its whole share in even rotation."""
    sold = problem.impressions(problem.day.share)
    return np.divide(problem.impressions(plays), sold, out=np.full(len(sold), np.nan), where=sold > 0)


def _catch_up(days: Sequence[Day]) -> dict[date, dict[int, int]]:
    face_of = {ad.flight_id: day.rules.face for day in days for ad in day.ads}
    flights = list(Flight.objects.filter(pk__in=face_of).select_related("reservation"))
    for flight in flights:
        flight.reservation.face = face_of[flight.pk]
    dates = sorted({day.date for day in days})
    behind = [pace for pace in paces(flights).values() if pace.behind]
    return {each: extra_plays(behind, each) for each in dates}


def record_waits(days: Sequence[Day], now: datetime) -> None:
    """Note when flights wait for their triggers, so that delivery promises them nothing for that time.

    Only the time to come is rewritten: a later forecast or trigger does not change what was promised.
    """
    rows = TriggerWait.objects.filter(
        flight__in={ad.flight_id for day in days for ad in day.ads}, day__in={day.date for day in days}
    )
    stored = {(row.flight_id, row.day): row.spans for row in rows}
    moment, changed = int(now.timestamp()), []
    for day in days:
        past, coming = [(day.grid.start, moment)], [(moment, day.grid.end)]
        for ad in day.ads:
            before = merged(stored.get((ad.flight_id, day.date), []))
            spans = merged(within(before, past) + within(day.waits(ad), coming))
            if spans != before:
                changed.append(TriggerWait(flight_id=ad.flight_id, day=day.date, spans=spans))
    TriggerWait.objects.bulk_create(
        changed, update_conflicts=True, unique_fields=["flight", "day"], update_fields=["spans"]
    )

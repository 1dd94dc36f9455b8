"""Moves flexible shares to the hours that suit them, with HiGHS.

Days are independent, and are solved as the blocks of one programme because a call costs more than a small
solve. The linear optimum is rounded to whole plays by a second solve between each value's floor and ceiling.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from billboards.planning.programme import Programme
from billboards.rules.days import Day

# What is given up last when the rules cannot all hold, in plays at the day's best hour.
SOLD_PLAY, PINNED_PLAY, FLOOR, ABOVE_FLOOR = 1000, 200, 40, 10
MARGIN = 2  # plays' worth above each floor, for rounding to spend
FAIRNESS = 0.05  # what raising the smallest gain is worth, against raising the total
EVEN_STEPS = (1, 0.25, 0.25, 0.5, 1, np.inf)  # with no forecast, each step past an even share is worth less


@dataclass(frozen=True)
class Problem:
    day: Day
    values: np.ndarray | None
    """The forecast impressions of one play in each cell; None where there is no forecast."""
    on_air: np.ndarray
    """What would play with no new plan."""
    is_past: np.ndarray
    """The periods that have started, which keep what is on air."""
    held: tuple[int, ...] = ()
    """Flexible ads that are not to be moved."""

    @cached_property
    def movable(self) -> np.ndarray:
        movable = self.day.is_flexible[:, None] & ~self.is_past
        movable[list(self.held)] = False
        return movable

    @cached_property
    def settled(self) -> np.ndarray:
        return (self.on_air if self.is_past.any() else self.day.rotation) * ~self.movable

    @cached_property
    def quotas(self) -> np.ndarray:
        """The plays due to each ad. Those that today's past hours have lost are for pacing to catch up."""
        within_reach = np.where(self.is_past, self.on_air, self.day.share).sum(axis=1)
        return np.minimum(self.day.share.sum(axis=1), np.maximum(within_reach, self.on_air.sum(axis=1)))

    @cached_property
    def floors(self) -> np.ndarray:
        """The least impressions that each ad may get. Once a day begins, rotation's may be out of reach."""
        floors = self.impressions(self.day.rotation)
        return np.minimum(floors, self.impressions(self.on_air)) if self.is_past.any() else floors

    def impressions(self, plays: np.ndarray) -> np.ndarray:
        return np.zeros(len(plays)) if self.values is None else (plays * self.values).sum(axis=1)

    def below_floor(self, plays: np.ndarray) -> np.ndarray:
        return self.impressions(plays) < self.floors * (1 - 1e-12)


class _Block:
    """One day's part of a programme: the plays to add to `base`, up to `room` in each cell."""

    def __init__(self, programme: Programme, problem: Problem, base: np.ndarray, room: np.ndarray) -> None:
        self.programme, self.problem, self.base = programme, problem, base
        day, cells = problem.day, np.flatnonzero(room)
        self.scale = 1.0 if problem.values is None else problem.values.max(initial=0) or 1.0
        steps = self._steps(cells, room.ravel()[cells])
        self.cells = np.tile(cells, len(steps))
        self.variables = np.concatenate(
            [programme.variables(SOLD_PLAY + worth, upper) for worth, upper in steps]
        )
        self.ad, period = np.divmod(self.cells, len(day.loops))

        limits, place = day.limits, np.full(room.size, -1)
        place[cells] = np.arange(len(cells))
        free = place[limits.cells] >= 0
        rows = programme.rows(limits.left(base))[limits.rows[free]]
        for variables in self.variables.reshape(len(steps), -1):
            programme.put(rows, variables[place[limits.cells[free]]])
        unplayed = np.maximum(problem.quotas - base.sum(axis=1), 0)
        programme.put(programme.rows(unplayed)[self.ad], self.variables)
        for (ad, hour), least in day.pins.items():
            pinned = self.variables[(self.ad == ad) & (day.hour[period] == hour)]
            met = programme.variables(
                np.array([PINNED_PLAY]), max(least - base[ad, day.hour == hour].sum(), 0)
            )
            row = programme.rows(np.zeros(1))
            programme.put(row, met)
            programme.put(row.repeat(len(pinned)), pinned, -1)

    def _steps(self, cells: np.ndarray, room: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        if self.problem.values is not None:
            return [(self.problem.values.ravel()[cells] / self.scale, room)]
        share, base = self.problem.day.share.ravel()[cells], self.base.ravel()[cells]
        reach = np.clip(np.ceil(np.cumsum(EVEN_STEPS)[:, None] * share) - base, 0, room)
        return [
            (np.full(len(cells), -step / 10), upper)
            for step, upper in enumerate(np.diff(reach, axis=0, prepend=0))
        ]

    def hold_floors(self, *, share_gain: bool) -> None:
        """No ad gets less than even rotation would give it."""
        programme, problem = self.programme, self.problem
        if problem.values is None or not len(self.cells):
            return
        ads = np.flatnonzero(np.bincount(self.ad))
        floors = problem.floors[ads] / self.scale
        rows = programme.rows(problem.impressions(self.base)[ads] / self.scale - floors)
        programme.put(
            rows[ads.searchsorted(self.ad)], self.variables, -problem.values.ravel()[self.cells] / self.scale
        )
        programme.put(rows, programme.variables(np.full(len(ads), -FLOOR)), -1)
        if share_gain:
            programme.put(rows, programme.variables(np.full(len(ads), ABOVE_FLOOR), MARGIN))
            least_gain = programme.variables(np.array([FAIRNESS * len(ads)]), 10 * floors.mean())
            programme.put(rows, least_gain.repeat(len(ads)), floors / max(floors.mean(), 1))

    def plays(self, solution: np.ndarray) -> np.ndarray:
        added = np.bincount(self.cells, solution[self.variables], self.base.size)
        return self.base + added.reshape(self.base.shape)


def solve(problems: Sequence[Problem]) -> list[np.ndarray]:
    """Whole plays for each day, as (ads, periods)."""
    return [_mend(problem, plays) for problem, plays in zip(problems, _rounded(problems), strict=True)]


def _mend(problem: Problem, plays: np.ndarray) -> np.ndarray:
    """Rounding can leave an ad that has nothing to gain just under its floor: solve again without it."""
    pinned = {ad for ad, _ in problem.day.pins}
    if not (losers := set(np.flatnonzero(problem.below_floor(plays)).tolist()) - pinned - set(problem.held)):
        return plays
    [again] = solve([replace(problem, held=(*problem.held, *losers))])
    return again if again.sum() >= plays.sum() else plays


def _rounded(problems: Sequence[Problem]) -> list[np.ndarray]:
    programme, blocks = Programme(), []
    for problem, plays in zip(problems, relax(problems), strict=True):
        base = np.floor(plays + 1e-6).astype(int)
        blocks.append(_Block(programme, problem, base, (plays - base > 1e-6).astype(int)))
    solution = programme.solve(whole=True)
    return [block.plays(solution).round().astype(int) for block in blocks]


def relax(problems: Sequence[Problem], *, share_gain: bool = True) -> list[np.ndarray]:
    """The linear optimum. Without `share_gain` it is a bound that no schedule of whole plays can pass."""
    programme, blocks = Programme(), []
    for problem in problems:
        blocks.append(
            _Block(
                programme,
                problem,
                problem.settled,
                problem.day.limits.room(problem.settled) * problem.movable,
            )
        )
        blocks[-1].hold_floors(share_gain=share_gain)
    solution = programme.solve(whole=False)
    return [block.plays(solution) for block in blocks]

"""How much can be promised, and who plays where. Arrays in, arrays out.

`trust` is the part of a forecast that is counted on. The rest is the margin for quiet days and dark screens.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from billboards.guarantees.flows import Demand, Pools, Supply

MOST_OF_A_LOOP = 1 / 3
TIGHTNESS, PACES = (0.4, 0.7), (1.25, 2.0)
"""As the part of its room that is asked for rises, so does a campaign's pace, in times the even rate."""
LAST_DAYS = 3
"""In these, a tight campaign takes all that it still needs as soon as it can."""
URGENT_DAYS = 14
"""Campaigns that end within so many days are served in the order of their ends."""
COUNTS_DUE_DAYS = 2
"""Until then, plays on a screen with a counter may still turn out to have reached fewer people."""
FALLS = (0.9, 0.765)
"""Today's idle time goes to whoever would end short if later audiences fell to these parts, in turn."""
CUSHION, MOST_CUSHION = 0.15, 0.01
"""On its last day a campaign gets this part more of what is not counted yet, up to this part of its goal."""
TRUSTS = np.arange(5, 101, 5) / 100


class Shortfall(NamedTuple):
    impressions: float
    wanted: float

    def exceeds(self, other: "Shortfall") -> bool:
        """By more than the flows' rounding."""
        return bool(self.impressions > other.impressions + 0.5 + 1e-7 * max(self.wanted, other.wanted))


class Allocation(NamedTuple):
    shares: list[np.ndarray]
    """Each demand's, in each of its cells."""
    placed: np.ndarray
    """The impressions that each gets from the trusted part of the forecast."""


def shortfall(supply: Supply, demands: Sequence[Demand], trust: float) -> Shortfall:
    """What all of them together must go without, however they are arranged."""
    pools, wanted = Pools(supply, demands), _wanted(demands) / trust
    return Shortfall((wanted.sum() - pools.fill(pools.nothing, wanted).sum()) * trust, wanted.sum())


class Headroom:
    """What a newcomer can have without taking anything from the others."""

    def __init__(self, supply: Supply, others: Sequence[Demand], newcomer: Demand) -> None:
        self._pools, self._wanted = Pools(supply, [*others, newcomer]), _wanted(others)

    def most(self, trust: float) -> float:
        pools, wanted = self._pools, self._wanted / trust
        theirs = pools.fill(pools.nothing, np.append(wanted, 0))
        return float(
            pools.totals(pools.fill(theirs, np.append(pools.totals(theirs)[:-1], np.inf)))[-1] * trust
        )

    def bearable_fall(self, goal: float) -> float:
        """How far audiences can fall below the forecast, in steps of 5%, with the goal still delivered."""
        low, high = 0, len(TRUSTS) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if self.most(TRUSTS[middle]) >= goal else (middle + 1, high)
        return round(1 - float(TRUSTS[low]), 2)


def allocate(supply: Supply, demands: Sequence[Demand], is_today: np.ndarray, trust: float) -> Allocation:
    """Give each its pace for today, and spread the rest over its other days and screens.

    `is_today` is (screens, days). Those that end first choose first, and are the last to go short.
    """
    today = np.broadcast_to(is_today[:, :, None], supply.free.shape)
    pools, wanted = Pools(supply, demands, apart=today), _wanted(demands) / trust
    days_left, now = np.array([demand.days_left for demand in demands]), pools.of_arcs(today)
    paced, urgency, flow = (
        _due_today(pools, wanted, now, days_left),
        days_left.clip(0, URGENT_DAYS),
        pools.nothing,
    )
    # Nobody gets a margin until all have their needs. A long campaign could not use the time that it frees.
    for part, days in product((trust, 1), np.unique(urgency)):
        due = np.where(urgency == days, wanted * part, 0)
        flow = pools.spread(flow, np.minimum(paced, due), now)
        flow = pools.fill(pools.spread(flow, due, ~now), due)
    flow = _braced(pools, flow, wanted, today)
    return Allocation(pools.shares(flow), pools.totals(flow) * trust)


def with_cushion(left: float, goal: float, uncounted: float, days_left: int) -> float:
    """What to plan for. `uncounted` has played but has no count yet, and the last day cannot wait for one."""
    cushion = min(CUSHION * max(left + uncounted, 0), MOST_CUSHION * goal)
    return left + cushion if days_left == 0 else left


def _braced(pools: Pools, flow: np.ndarray, wanted: np.ndarray, today: np.ndarray) -> np.ndarray:
    """Bring forward what a fall in audiences would leave no room for. Time that is idle today is lost."""
    now = pools.of_arcs(today)
    for fall in FALLS:
        fallen = np.where(today, 1, fall)
        flow = pools.scaled(fallen).fill(flow * pools.of_arcs(fallen), wanted) / pools.of_arcs(fallen)
    # The later days are still planned for the audience that is expected.
    needed = (wanted - pools.totals(flow * now)).clip(0) / np.maximum(pools.totals(flow * ~now), 1e-9)
    return pools.fill(flow * np.where(now, 1, needed.clip(max=1)[pools.demand]), wanted)


def _due_today(pools: Pools, wanted: np.ndarray, now: np.ndarray, days_left: np.ndarray) -> np.ndarray:
    """A campaign with room to spare runs nearly evenly. One without gets ahead, against a bad last week."""
    reach = np.maximum(pools.totals(pools.limit), 1e-9)
    even = pools.limit * (wanted / reach)[pools.demand]
    crowding = np.bincount(pools.pool, even)[pools.pool] / pools.room[pools.pool]
    tightness = np.maximum(wanted, pools.totals(pools.limit * crowding)) / reach
    pace = np.interp(tightness, TIGHTNESS, PACES)
    hurry = np.interp(tightness, TIGHTNESS, (0, 1)) * (days_left < LAST_DAYS)
    return np.maximum(pace * pools.totals(even * now), hurry * wanted)


def _wanted(demands: Sequence[Demand]) -> np.ndarray:
    return np.array([max(demand.impressions, 0) for demand in demands], float)

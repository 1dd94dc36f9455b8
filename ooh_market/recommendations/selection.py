"""The best set of faces that a budget buys, as an integer programme."""

import numpy as np

from billboards.planning.programme import Programme, Unsolved
from waypost.errors import Refusal

SOLVER_SECONDS = 0.8
GOOD_ENOUGH = 1e-3
"""HiGHS stops once no set can be better by more than this share."""
MOST_RIVALS = 256
SEARCH: dict[str, str | float] = {
    "time_limit": SOLVER_SECONDS,
    "mip_rel_gap": GOOD_ENOUGH,
    "presolve": "off",
    "mip_heuristic_run_feasibility_jump": False,  # buying nothing is feasible, so it would only cost time
}


def choose(
    values: np.ndarray, costs: np.ndarray, budget: int, most: int, places: np.ndarray | None = None
) -> np.ndarray:
    """The rows of at most `most` faces, whose whole-number costs sum to the budget at most.

    With `places`, reaching one more place outweighs any values. A face in place -1 reaches none.
    """
    rows = np.flatnonzero(costs <= budget)
    if not len(rows) or most < 1:
        return rows[:0]
    rows = rows[~_outdone(values[rows], costs[rows], budget, None if places is None else places[rows])]
    values, costs = values[rows] / (values[rows].max() or 1), costs[rows]
    dearest = max(costs.max(), 1)
    # A face that adds nothing is not worth its price; of equal sets, the cheaper is better.
    programme = Programme()
    taken = programme.variables(values - 1e-6 * costs / dearest, 1)
    spending, counting = programme.rows(np.array([(budget + 0.5) / dearest, most]))
    programme.put(np.full(len(rows), spending), taken, costs / dearest)
    programme.put(np.full(len(rows), counting), taken)
    if places is not None:
        reaching = np.flatnonzero(places[rows] >= 0)
        names, place = np.unique(places[rows][reaching], return_inverse=True)
        only_by_a_face = programme.rows(np.zeros(len(names)))
        reached = programme.variables(np.full(len(names), 1 + np.sort(values)[-most:].sum()), 1)
        programme.put(only_by_a_face, reached)
        programme.put(only_by_a_face[place], taken[reaching], -1)
    try:
        chosen = np.flatnonzero(programme.solve(whole=True, **SEARCH)[taken] > 0.5)
    except Unsolved:
        raise Refusal("No plan was found in time. Try again, or choose one area.") from None
    chosen = chosen[np.argsort(-values[chosen], kind="stable")]
    # The solver works to a tolerance, and a budget has none.
    return rows[chosen[costs[chosen].cumsum() <= budget]]


def _outdone(values: np.ndarray, costs: np.ndarray, budget: int, places: np.ndarray | None) -> np.ndarray:
    """The faces that the solver need not see.

    A rival is worth no less, costs no more and is in the same place. Some best set takes a face only with
    all of its rivals, so it leaves out one that the budget cannot buy with them.
    """
    if places is not None:
        outdone = np.zeros(len(values), bool)
        for rows in (np.flatnonzero(places == place) for place in np.unique(places)):
            outdone[rows] = _outdone(values[rows], costs[rows], budget, None)
        return outdone
    ranks = np.lexsort((costs, -values)).argsort()  # so that equal faces are not each other's rivals
    rivals = np.argsort(-values / np.maximum(costs, 1))[:MOST_RIVALS]
    is_rival = (ranks[rivals] < ranks[:, None]) & (costs[rivals] <= costs[:, None])
    return costs + is_rival @ costs[rivals] > budget

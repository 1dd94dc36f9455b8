"""A linear programme that is put together from arrays, and solved by HiGHS.

SciPy has the same solver, but copies a programme in and out a number at a time, which doubles a small solve.
"""

import numpy as np
from highspy import Highs, HighsModelStatus

WHOLE_WITHIN = 1e-6
USUAL_SEARCH: dict[str, str | float] = {"presolve": "on", "mip_rel_gap": 1e-6}


class Unsolved(Exception):
    """HiGHS gave up, as it may for numerical reasons."""


class Programme:
    """Maximise `worth` over variables from 0 to `upper`, with each row's sum at or under its `most`."""

    def __init__(self) -> None:
        self.worth: list[np.ndarray] = []
        self.upper: list[np.ndarray] = []
        self.most: list[np.ndarray] = []
        self.entries: list[tuple[np.ndarray, ...]] = []
        self.width = self.height = 0

    def variables(self, worth: np.ndarray, upper: np.ndarray | float = np.inf) -> np.ndarray:
        self.worth.append(worth)
        self.upper.append(np.zeros(len(worth)) + upper)
        self.width += len(worth)
        return np.arange(self.width - len(worth), self.width)

    def rows(self, most: np.ndarray) -> np.ndarray:
        self.most.append(most)
        self.height += len(most)
        return np.arange(self.height - len(most), self.height)

    def put(self, rows: np.ndarray, variables: np.ndarray, factors: np.ndarray | float = 1.0) -> None:
        """Each pair of a row and a variable may be put only once."""
        self.entries.append((np.zeros(len(rows)) + factors, rows, variables))

    def solve(self, *, whole: bool, **search: str | float) -> np.ndarray:
        """`search` are HiGHS's options for whole numbers. At a `time_limit`, the best so far stands."""
        if not self.width:
            return np.zeros(0)
        with Highs() as highs:
            highs.silent()
            self._load(highs)
            best = _optimum(highs, presolve="off")
            # The linear optimum is often whole already, and a search for one takes ten times as long.
            if whole and abs(best - best.round()).max() > WHOLE_WITHIN:
                highs.setInteger(range(self.width))
                best = _optimum(highs, **USUAL_SEARCH | search)
            return best

    def _load(self, highs: Highs) -> None:
        worth, upper, most = map(np.concatenate, (self.worth, self.upper, self.most))
        factors, rows, variables = map(np.concatenate, zip(*self.entries, strict=True))
        order = variables.argsort(kind="stable")
        columns = variables[order].searchsorted(np.arange(self.width)), rows[order], factors[order]
        no_entries = np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0)
        highs.addRows(self.height, np.full(self.height, -np.inf), most, 0, *no_entries)
        highs.addCols(self.width, -worth, np.zeros(self.width), upper, len(factors), *columns)


def _optimum(highs: Highs, **options: str | float) -> np.ndarray:
    for name, value in options.items():
        highs.setOptionValue(name, value)
    highs.run()
    status = highs.getModelStatus()
    is_cut_short = status == HighsModelStatus.kTimeLimit and highs.getSolution().value_valid
    if status != HighsModelStatus.kOptimal and not is_cut_short:  # all zeros is always feasible
        raise Unsolved(highs.modelStatusToString(status))
    return np.array(highs.getSolution().col_value)

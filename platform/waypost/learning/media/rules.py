"""The rankers that need no network. Each gives a score for every face."""

from collections.abc import Callable

import numpy as np

from waypost.learning.media.ledger import Ledger
from waypost.learning.media.terms import DRIVE, Situation

Ranker = Callable[[Situation], np.ndarray]


def popularity(situation: Situation) -> np.ndarray:
    return situation.market.bookings


def industry_popularity(situation: Situation) -> np.ndarray:
    return _standing(situation.industry, situation.market.bookings)


def repeat(situation: Situation) -> np.ndarray:
    """Its own faces, the latest first; then its industry's; then whatever is popular, near or much seen."""
    return _standing(-situation.days_since, situation.industry, sum(appeal(situation).values(), np.zeros(1)))


def appeal(situation: Situation) -> dict[str, np.ndarray]:
    """The repeat rule's last resort, by cause."""
    bookings = situation.market.bookings
    return {
        "popular": bookings / (bookings.max(initial=0) + 3),
        "near_door": 2 * DRIVE / (DRIVE + situation.kilometres_from_door),
        "reach": 0.3 * situation.market.faces.reach,
    }


RULES: dict[str, Ranker] = {
    "repeat": repeat,
    "industry_popularity": industry_popularity,
    "popularity": popularity,
}


def fit_cf_if(ledger: Ledger, factors: int, ridge: float, confidence: float = 10, sweeps: int = 8) -> Ranker:
    """Hu, Koren and Volinsky's alternating least squares. A buyer is solved afresh each time it asks."""
    from scipy.sparse import csr_array

    shape = len(ledger.buyers), len(ledger.faces)
    counts = csr_array((np.ones(len(ledger)), (ledger.buyer, ledger.face)), shape)
    by_face = counts.T.tocsr()

    def solver(fixed: np.ndarray) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
        gram = fixed.T @ fixed + ridge * np.eye(factors)

        def solve(columns: np.ndarray, bookings: np.ndarray) -> np.ndarray:
            """(rows, factors), for rows that have equally many columns."""
            seen, extra = fixed[columns], confidence * np.log1p(bookings)[:, None]
            return np.linalg.solve(gram + (seen.mT * extra) @ seen, ((1 + extra) @ seen).mT)[..., 0]

        return solve

    def sweep(matrix: csr_array, fixed: np.ndarray) -> np.ndarray:
        solve, sizes = solver(fixed), np.diff(matrix.indptr)
        solved = np.zeros((len(sizes), factors))
        for size in np.unique(sizes[sizes > 0]):
            places = matrix.indptr[:-1][sizes == size, None] + np.arange(size)
            solved[sizes == size] = solve(matrix.indices[places], matrix.data[places])
        return solved

    faces = np.random.default_rng(0).normal(0, 0.1, (shape[1], factors))
    for _ in range(sweeps):
        faces = sweep(by_face, sweep(counts, faces))
    solve_buyer = solver(faces)

    def rank(situation: Situation) -> np.ndarray:
        [taste] = solve_buyer(situation.history[None], situation.own[situation.history][None])
        return _standing(faces @ taste, situation.market.bookings)

    return rank


def _standing(*keys: np.ndarray) -> np.ndarray:
    """From 0 up, by the first key and then by the next. Faces that tie on every key stay tied."""
    table = np.array(keys[::-1])
    order = np.lexsort(table)
    standing = np.zeros(len(order))
    standing[order[1:]] = (table[:, order[1:]] != table[:, order[:-1]]).any(axis=0).cumsum()
    return standing

"""Which trips play where: Thompson sampling of scans a play.

A screen's rate for a trip starts from the trip's rate on all screens, and that starts from how the trip
site's visitors respond to it. So the site decides at first, and scans take over as they come in.
"""

import numpy as np

PRIOR_SCANS = 8.0  # how many real scans weigh as much as what was believed before them
FIRST_GUESS_PLAYS_A_SCAN = 500


def rank(
    response: np.ndarray,
    plays: np.ndarray,
    scans: np.ndarray,
    random: np.random.Generator,
    need: np.ndarray | float = 1.0,
) -> list[list[int]]:
    """Each screen's trips, best first.

    `response` is (trips,), as is `need`, which is what a scan is worth for each. `plays` and `scans` are
    (screens, trips).
    """
    usual_rate = (scans.sum() + 1) / (plays.sum() + FIRST_GUESS_PLAYS_A_SCAN)
    trip_rate = (scans.sum(0) + PRIOR_SCANS) / (plays.sum(0) + PRIOR_SCANS / (usual_rate * response))
    sampled = random.gamma(scans + PRIOR_SCANS) / (plays + PRIOR_SCANS / trip_rate)
    return np.argsort(-sampled * need).tolist()

"""The default form's tables, starting weights and settings."""

from dataclasses import dataclass

import numpy as np

from waypost.learning.trips.features import CATEGORY

EVERYONE, GROUP, OWN, AFTER_LAST, WITH_RECENT, LIKE_LAST, NEAR_LAST = range(7)
FIRST_CLICK, SAME_VISIT, LATER_VISIT = range(3)
"""Each moment has weights of its own: the last click says more a minute later than a year later."""

STARTING_WEIGHTS = np.array(
    [
        # trip, duration, category, lowest price, highest price, destination
        [0.9, 0.05, 0.1, 0.05, 0.05, 0.1],  # everyone's clicks
        [0.3, 0.1, 0.3, 0.1, 0.1, 0.2],  # the group's
        [0.0, 0.2, 0.9, 0.2, 0.1, 0.4],  # the visitor's own
        [0.4, 0.0, 0.0, 0.0, 0.0, 0.0],  # what others clicked straight after the last click
        [0.6, 0.0, 0.0, 0.0, 0.0, 0.0],  # what others clicked along with the last ten
        [0.0, 0.05, 0.3, 0.05, 0.0, 0.1],  # sharing a value with the last click
        [0.2, 0.0, 0.0, 0.0, 0.0, 0.0],  # nearness to the last click
    ]
)
LEAST_WEIGHTS = np.zeros_like(STARTING_WEIGHTS)
"""A served list follows the visitor's taste already, so choices within it understate that taste. Left
to those alone, a visit's weights sink until three clicks on diving trips bring no diving into the box."""
LEAST_WEIGHTS[OWN] = 0, 0.2, 1.4, 0.2, 0.1, 0.4
LEAST_WEIGHTS[LIKE_LAST, CATEGORY] = 0.4


@dataclass(frozen=True)
class Settings:
    prior_clicks: tuple[float, ...] = (2, 8, 1, 2, 2)
    """m, for each of the five tables."""
    memory: float = 0.95
    """What a visitor's signal is worth beside their next one, as a sign of their taste."""
    recency: float = 0.85
    """The same, as a pointer to what others clicked along with it."""
    attention_decay: float = 0.7
    """Position k is looked at 1 / k^decay as often as the first."""
    step: float = 0.2
    noise: float = 0.6
    own_share_of_main: float = 0.15
    visit_seconds: float = 8 * 3600


SHIPPED = Settings()

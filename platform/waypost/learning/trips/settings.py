"""The default form's tables, starting weights and settings."""

from dataclasses import dataclass

import numpy as np

from waypost.learning.trips.features import CATEGORY

EVERYONE, GROUP, OWN, AFTER_LAST, WITH_RECENT, LIKE_LAST, NEAR_LAST, LUCK = range(8)
FIRST_CLICK, SAME_VISIT, LATER_VISIT = MOMENTS = range(3)
"""Each moment has weights of its own: the last click says more a minute later than a year later."""

STARTING_WEIGHTS = np.zeros((3, LUCK, 6))
STARTING_WEIGHTS[[FIRST_CLICK, LATER_VISIT], :AFTER_LAST] = [
    # trip, duration, category, lowest price, highest price, destination
    [1.0, 0.6, 0.9, 0.5, 0.2, 0.7],  # everyone's clicks
    [0.1, 1.0, 1.5, 0.8, 0.3, 1.2],  # the group's
    [0.0, 0.35, 0.9, 0.3, 0.1, 0.5],  # the visitor's own
]
STARTING_WEIGHTS[SAME_VISIT] = [
    [0.9, 0.05, 0.1, 0.05, 0.05, 0.1],
    [0.3, 0.1, 0.3, 0.1, 0.1, 0.2],
    [0.0, 0.2, 0.9, 0.2, 0.1, 0.4],
    [0.4, 0.0, 0.0, 0.0, 0.0, 0.0],  # what others clicked straight after the last click
    [0.6, 0.0, 0.0, 0.0, 0.0, 0.0],  # what others clicked along with the last ten
    [0.0, 0.05, 0.3, 0.05, 0.0, 0.1],  # sharing a value with the last click
    [0.2, 0.0, 0.0, 0.0, 0.0, 0.0],  # nearness to the last click
]
LEAST_WEIGHTS = np.zeros((LUCK, 6))
"""A served list follows the visitor's taste already, so choices within it understate that taste. Left
to those alone, a visit's weights sink until three clicks on diving trips bring no diving into the box."""
LEAST_WEIGHTS[OWN] = 0, 0.2, 1.4, 0.2, 0.1, 0.4
LEAST_WEIGHTS[LIKE_LAST, CATEGORY] = 0.4


@dataclass(frozen=True)
class Settings:
    prior_clicks: tuple[float, ...] = (8, 14, 1, 2, 2)
    """m, for each of the five tables."""
    memory: float = 0.95
    """What a visitor's signal is worth beside their next one, as a sign of their taste."""
    recency: float = 0.85
    """The same, as a pointer to what others clicked along with it."""
    attention_decay: float = 0.7
    """Position k is looked at 1 / k^decay as often as the first."""
    click_chance: float = 0.25
    """That of a list's first trip, for a visitor with no taste for or against it."""
    step: float = 0.2
    served_step: float = 0.02
    """A choice among a few trips that the weights themselves picked says little about the weights."""
    noise: float = 0.7
    """The spread of a trip's luck, before it has any clicks."""
    curiosity: tuple[float, ...] = (1.2, 1.3, 1.0, 0.6, 1.2)
    """The spread of each feature's luck in the main list, which so finds tastes that the box then serves."""
    habit_luck: float = 0.5
    """The luck of a kind that the visitor keeps opening, in those spreads."""
    kind_shares: tuple[float, float] = (0.4, 0.6)
    """How much of a list one category may fill: before the visitor has shown a taste, and after."""
    opened_penalty: float = 8
    """What a trip loses in the main list once the visitor has opened it."""
    visit_seconds: float = 8 * 3600

    def attention(self, list_length: int) -> np.ndarray:
        return np.arange(1.0, list_length + 1) ** -self.attention_decay


SHIPPED = Settings()

"""What a board observes in the paper, and its trained actor, in numpy."""

from dataclasses import dataclass

import numpy as np

from waypost.learning.switching.game import Situation


def observe(situation: Situation, panel: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """S1 and S3, which are the same for all boards, as one vector; and S2, as (boards, panel)."""
    would_buy = 1 - situation.market.unsold(situation.views + 1)[panel]
    shared = np.concatenate([situation.positions[panel].ravel(), would_buy.ravel()])
    return shared.astype(np.float32), situation.chances[:, panel]


@dataclass(frozen=True)
class PaperPolicy:
    """It knows only the boards, products and vehicles that it was trained on, in their order."""

    weights: dict[str, np.ndarray]
    panel: np.ndarray
    """The vehicles that it observes."""

    def logits(self, situation: Situation) -> np.ndarray:
        """(boards, products)"""
        weights, (shared, own) = self.weights, observe(situation, self.panel)
        hidden = (shared @ weights["shared"]).reshape(len(own), 1, -1) + own[:, None] @ weights["own"]
        hidden = np.maximum(hidden + weights["first_bias"], 0) @ weights["second"] + weights["second_bias"]
        return (np.maximum(hidden, 0) @ weights["last"] + weights["last_bias"])[:, 0]

    def __call__(self, situation: Situation) -> np.ndarray:
        return self.logits(situation).argmax(axis=1)

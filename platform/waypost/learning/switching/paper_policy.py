"""What a board observes in the paper, and its trained actor."""

from dataclasses import dataclass

import numpy as np

from waypost.learning.switching.game import Situation
from waypost.learning.switching.networks import Inputs, Networks


def observe(situation: Situation, panel: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """S1 and S3, which are the same for all boards, as one vector; and S2, as (boards, panel)."""
    would_buy = 1 - situation.market.unsold(situation.views + 1)[panel]
    shared = np.concatenate([situation.positions[panel].ravel(), would_buy.ravel()])
    return shared.astype(np.float32), situation.chances[:, panel]


@dataclass(frozen=True)
class PaperPolicy:
    """It knows only the boards, products and vehicles that it was trained on, in their order."""

    actors: Networks
    panel: np.ndarray
    """The vehicles that it observes."""

    def logits(self, situation: Situation) -> np.ndarray:
        """(boards, products)"""
        shared, own = observe(situation, self.panel)
        return self.actors.forward(Inputs(shared[None], own[:, None])).outputs[:, 0]

    def __call__(self, situation: Situation) -> np.ndarray:
        return self.logits(situation).argmax(axis=1)

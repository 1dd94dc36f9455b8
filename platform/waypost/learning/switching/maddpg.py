"""The paper's MADDPG: an actor and a critic for each board (algorithms 1 and 2, equations 10 and 11).

Every array that belongs to boards has them as its first axis, so all their networks run as one product.
"""

from dataclasses import dataclass, fields

import numpy as np
from scipy.special import softmax

from waypost.learning.switching.descent import Descent
from waypost.learning.switching.networks import Inputs, Networks


@dataclass(frozen=True)
class Settings:
    centralised: bool = True
    """Without it, a critic sees only its own board's action: independent DDPG."""
    infers_policies: bool = True
    """Each board predicts the others' next actions from what they did, and is not told their policies."""
    hidden: int = 64
    batch: int = 64
    updates: int = 1000
    updates_a_slice: float = 0.25
    transitions_kept: int = 5000
    panel: int = 150
    discount: float = 0.95
    target_rate: float = 0.01
    learning_rate: float = 1e-3
    logit_penalty: float = 1e-3
    entropy_bonus: float = 1e-3


@dataclass(frozen=True)
class Batch:
    shared: np.ndarray
    """(batch, S1 and S3)"""
    own: np.ndarray
    """(boards, batch, S2)"""
    actions: np.ndarray
    """(boards, batch, products), one-hot"""
    rewards: np.ndarray
    """(boards, batch)"""
    next_shared: np.ndarray
    next_own: np.ndarray
    goes_on: np.ndarray
    """(batch,): zero at an episode's end"""

    @classmethod
    def of(cls, transitions: list[tuple[np.ndarray, ...]]) -> "Batch":
        columns = zip(fields(cls), zip(*transitions, strict=True), strict=True)
        by_board = ("own", "actions", "rewards", "next_own")
        return cls(*(np.stack(values, axis=int(field.name in by_board)) for field, values in columns))


class Maddpg:
    def __init__(
        self, boards: int, products: int, shared: int, own: int, settings: Settings, seed: int = 0
    ) -> None:
        self.settings, self.random = settings, np.random.default_rng(seed)

        def networks(actions: int, outputs: int) -> Descent:
            start = Networks.draw(self.random, boards, (shared, own, actions), settings.hidden, outputs)
            return Descent(start, settings.learning_rate, settings.target_rate)

        self.actors = networks(0, products)
        self.critics = networks(products * (boards if settings.centralised else 1), 1)
        # All boards would fit the same model of a given board from the same replay, so it is fitted once.
        self.guesses = networks(0, products) if settings.infers_policies else None

    def targets(self, batch: Batch) -> np.ndarray:
        """Equation 10's y, as (boards, batch)."""
        observed, critics = Inputs(batch.next_shared, batch.next_own), self.critics.target
        own = _best(self.actors.target.forward(observed).outputs)
        others = _best(self.guesses.target.forward(observed).outputs) if self.guesses else own
        read = critics.read(observed._replace(actions=self._joint(others)))
        if self.guesses:
            read += (own - others) @ self._own_action_weights(critics)
        next_values = critics.forward_from(read).outputs[..., 0]
        return batch.rewards + self.settings.discount * batch.goes_on * next_values

    def update(self, batch: Batch) -> float:
        """Algorithm 2, for all boards. Gives the critics' mean loss."""
        targets, observed = self.targets(batch), Inputs(batch.shared, batch.own)
        taken = observed._replace(actions=self._joint(batch.actions))
        judged, acted = self.critics.live.forward(taken), self.actors.live.forward(observed)
        self.actors.step(observed, acted, self._actor_slopes(batch, acted.outputs, judged.read))
        errors = judged.outputs - targets[..., None]
        self.critics.step(taken, judged, errors * (2 / len(batch.shared)))
        if self.guesses:
            guessed = self.guesses.live.forward(observed)
            self.guesses.step(observed, guessed, self._inference_slopes(batch, guessed.outputs))
        return float(np.square(errors).mean())

    def _joint(self, actions: np.ndarray) -> np.ndarray:
        """What the critics read of the boards' actions."""
        return np.hstack(tuple(actions)) if self.settings.centralised else actions

    def _own_action_weights(self, critics: Networks) -> np.ndarray:
        """(boards, products, hidden): they correct a critic's first layer for its board's other actions."""
        if not self.settings.centralised:
            return critics.actions
        boards, _, hidden = critics.actions.shape
        return critics.actions.reshape(boards * boards, -1, hidden)[:: boards + 1]

    def _actor_slopes(self, batch: Batch, logits: np.ndarray, read: np.ndarray) -> np.ndarray:
        """Equation 11: the loss's gradient at the logits, through the critic.

        The critic judges a one-hot Gumbel sample, and the gradient goes back through that sample's softmax.
        """
        _, rows, products = logits.shape
        critics, own_weights = self.critics.live, self._own_action_weights(self.critics.live)
        noisy = logits + self.random.gumbel(size=logits.shape).astype(np.float32)
        judged = critics.forward_from(read + (_best(noisy) - batch.actions) @ own_weights)
        at_read, _ = critics.backward(judged, np.full_like(judged.outputs, -1 / rows))
        slopes = _through_softmax(softmax(noisy, axis=2), at_read @ own_weights.mT)
        return slopes + logits * (2 * self.settings.logit_penalty / (rows * products))

    def _inference_slopes(self, batch: Batch, logits: np.ndarray) -> np.ndarray:
        """Lowe et al. 2017: the likelihood of the actions taken, with a bonus for entropy."""
        chances = softmax(logits, axis=2)
        entropy_slopes = _through_softmax(chances, -logits)
        return (chances - batch.actions - self.settings.entropy_bonus * entropy_slopes) / len(batch.shared)


def _best(logits: np.ndarray) -> np.ndarray:
    return np.eye(logits.shape[2], dtype=np.float32).take(logits.argmax(axis=2), axis=0)


def _through_softmax(chances: np.ndarray, at_chances: np.ndarray) -> np.ndarray:
    return chances * (at_chances - np.vecdot(chances, at_chances)[..., None])

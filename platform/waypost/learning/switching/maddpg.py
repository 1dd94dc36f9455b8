"""The paper's MADDPG: an actor and a critic for each board (algorithms 1 and 2, equations 10 and 11).

Every tensor that belongs to boards has them as its first axis, so all their networks run as one product.
"""

from copy import deepcopy
from dataclasses import dataclass, fields

import torch
from torch import Tensor, nn
from torch.nn.functional import gumbel_softmax

from waypost.learning.switching.networks import Networks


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
    shared: Tensor
    """(batch, S1 and S3)"""
    own: Tensor
    """(boards, batch, S2)"""
    actions: Tensor
    """(boards, batch, products), one-hot"""
    rewards: Tensor
    """(boards, batch)"""
    next_shared: Tensor
    next_own: Tensor
    goes_on: Tensor
    """(batch,): zero at an episode's end"""

    @classmethod
    def of(cls, transitions: list[tuple[Tensor, ...]]) -> "Batch":
        columns = zip(fields(cls), zip(*transitions, strict=True), strict=True)
        by_board = ("own", "actions", "rewards", "next_own")
        return cls(*(torch.stack(values, dim=int(field.name in by_board)) for field, values in columns))


class Maddpg:
    def __init__(self, boards: int, products: int, shared: int, own: int, settings: Settings) -> None:
        self.settings = settings
        actions = products * (boards if settings.centralised else 1)
        self.actors = Networks(boards, shared, own, 0, settings.hidden, products)
        self.critics = Networks(boards, shared, own, actions, settings.hidden, 1)
        self.live = nn.ModuleDict({"actors": self.actors, "critics": self.critics})
        if settings.infers_policies:
            # All boards would fit the same model of a given board from the same replay, so it is fitted once.
            self.guesses = self.live["guesses"] = Networks(boards, shared, own, 0, settings.hidden, products)
        self.target = deepcopy(self.live).requires_grad_(False)
        pairs = zip(self.target.parameters(), self.live.parameters(), strict=True)
        self._pairs = [(target, live.detach()) for target, live in pairs]
        for weights in self.live.parameters():
            weights.grad = torch.zeros_like(weights)
        self.optimiser = torch.optim.Adam(self.live.parameters(), settings.learning_rate, fused=True)

    def joint(self, own: Tensor, others: Tensor) -> Tensor:
        """The actions that each board's critic reads: its own from `own`, and the rest from `others`."""
        if not self.settings.centralised:
            return own
        joint = others.transpose(0, 1).flatten(1).expand(len(own), -1, -1)
        if own is not others:
            joint = joint.clone()
            joint.unflatten(2, (len(own), -1)).diagonal(dim1=0, dim2=2).copy_(own.permute(1, 2, 0))
        return joint

    @torch.no_grad()
    def targets(self, batch: Batch) -> Tensor:
        """Equation 10's y, as (boards, batch)."""
        observed = batch.next_shared, batch.next_own
        own = others = _best(self.target["actors"](*observed))
        if self.settings.infers_policies:
            others = _best(self.target["guesses"](*observed))
        next_values = self.target["critics"](*observed, self.joint(own, others)).squeeze(2)
        return batch.rewards + self.settings.discount * batch.goes_on * next_values

    @torch.no_grad()
    def update(self, batch: Batch) -> float:
        """Algorithm 2, for all boards. Gives the critics' mean loss."""
        observed, taken = (batch.shared, batch.own), self.joint(batch.actions, batch.actions)
        judged = self.critics.run(self.critics.read(*observed, taken))
        errors = judged.outputs - self.targets(batch).unsqueeze(2)
        self.critics.set_gradients(judged, errors * (2 / len(batch.shared)), *observed, taken)

        acted = self.actors.run(self.actors.read(*observed))
        self.actors.set_gradients(acted, self._actor_slopes(batch, acted.outputs, judged.read), *observed)
        if self.settings.infers_policies:
            guessed = self.guesses.run(self.guesses.read(*observed))
            self.guesses.set_gradients(guessed, self._inference_slopes(batch, guessed.outputs), *observed)

        self.optimiser.step()
        for target, live in self._pairs:
            target.lerp_(live, self.settings.target_rate)
        return errors.square().mean().item()

    def _actor_slopes(self, batch: Batch, logits: Tensor, read: Tensor) -> Tensor:
        """Equation 11: the loss's gradient at the logits, through the critic and a relaxed sample.

        Each board changes only its own action, so its critic's first layer is corrected for that alone.
        """
        boards, rows, products = logits.shape
        own_weights: Tensor = self.critics.actions
        if self.settings.centralised:
            own_weights = own_weights.view(boards, boards, products, -1).diagonal().permute(2, 0, 1)
        with torch.enable_grad():
            logits = logits.detach().requires_grad_()
            tried = gumbel_softmax(logits, hard=True)
        judged = self.critics.run(torch.baddbmm(read, tried - batch.actions, own_weights))
        at_read, _ = self.critics.slopes(judged, torch.full_like(judged.outputs, -1 / rows))
        [slopes] = torch.autograd.grad(tried, logits, at_read @ own_weights.mT)
        return slopes.add_(logits, alpha=2 * self.settings.logit_penalty / (rows * products))

    @torch.enable_grad()
    def _inference_slopes(self, batch: Batch, logits: Tensor) -> Tensor:
        """Lowe et al. 2017: the likelihood of the actions taken, with a bonus for entropy."""
        logits = logits.detach().requires_grad_()
        log_chances = logits.log_softmax(dim=2)
        entropy = -(log_chances.exp() * log_chances).sum(dim=2)
        likelihood = (log_chances * batch.actions).sum(dim=2)
        loss = -(likelihood + self.settings.entropy_bonus * entropy).mean(dim=1).sum()
        return torch.autograd.grad(loss, logits)[0]


def _best(logits: Tensor) -> Tensor:
    return torch.zeros_like(logits).scatter_(2, logits.argmax(dim=2, keepdim=True), 1)

"""The paper's MADDPG: an actor and a critic for each board (algorithms 1 and 2, equations 10 and 11).

Every tensor that belongs to boards has them as its first axis, so all their networks run as one product.
"""

from copy import deepcopy
from dataclasses import dataclass, fields

import torch
from torch import Tensor, nn
from torch.nn.functional import gumbel_softmax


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


class Networks(nn.Module):
    """Three fully connected layers for each board. The first is split by what it reads."""

    def __init__(self, boards: int, shared: int, own: int, actions: int, hidden: int, outputs: int) -> None:
        super().__init__()
        inputs = shared + own + actions
        self.shared = _weights(inputs, shared, boards * hidden)
        self.own = _weights(inputs, boards, own, hidden)
        self.actions = _weights(inputs, boards, actions, hidden)
        self.first_bias = _weights(inputs, boards, 1, hidden)
        self.second = _weights(hidden, boards, hidden, hidden)
        self.second_bias = _weights(hidden, boards, 1, hidden)
        self.last = _weights(hidden, boards, hidden, outputs)
        self.last_bias = _weights(hidden, boards, 1, outputs)

    def read(self, shared: Tensor, own: Tensor) -> Tensor:
        """The observation's part of the first layer."""
        common = (shared @ self.shared).view(len(shared), len(own), -1).transpose(0, 1)
        return torch.baddbmm(self.first_bias, own, self.own).add_(common)

    def finish(self, read: Tensor, actions: Tensor | None = None) -> Tensor:
        hidden = read if actions is None else torch.baddbmm(read, actions, self.actions)
        hidden = torch.baddbmm(self.second_bias, hidden.relu_(), self.second)
        return torch.baddbmm(self.last_bias, hidden.relu_(), self.last)

    def forward(self, shared: Tensor, own: Tensor, actions: Tensor | None = None) -> Tensor:
        return self.finish(self.read(shared, own), actions)


def _weights(fan_in: int, *shape: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(shape).uniform_(-1, 1) / fan_in**0.5)


class Maddpg:
    def __init__(self, boards: int, products: int, shared: int, own: int, settings: Settings) -> None:
        self.settings = settings
        actions = products * (boards if settings.centralised else 1)
        self.live = nn.ModuleDict(
            {
                "actors": Networks(boards, shared, own, 0, settings.hidden, products),
                "critics": Networks(boards, shared, own, actions, settings.hidden, 1),
            }
        )
        if settings.infers_policies:
            # All boards would fit the same model of a given board from the same replay, so it is fitted once.
            self.live["guesses"] = Networks(boards, shared, own, 0, settings.hidden, products)
        self.target = deepcopy(self.live).requires_grad_(False)
        pairs = zip(self.target.parameters(), self.live.parameters(), strict=True)
        self._pairs = [(target, live.detach()) for target, live in pairs]
        self.optimiser = torch.optim.Adam(self.live.parameters(), settings.learning_rate, fused=True)

    def joint(self, own: Tensor, others: Tensor) -> Tensor:
        """The actions that each board's critic reads: its own from `own`, and the rest from `others`."""
        if not self.settings.centralised:
            return own
        joint = others.transpose(0, 1).repeat(len(own), 1, 1, 1)  # (critics, batch, boards, products)
        joint.diagonal(dim1=0, dim2=2).copy_(own.permute(1, 2, 0))
        return joint.flatten(2)

    @torch.no_grad()
    def targets(self, batch: Batch) -> Tensor:
        """Equation 10's y, as (boards, batch)."""
        observed = batch.next_shared, batch.next_own
        own = others = _best(self.target["actors"](*observed))
        if self.settings.infers_policies:
            others = _best(self.target["guesses"](*observed))
        next_values = self.target["critics"](*observed, self.joint(own, others)).squeeze(2)
        return batch.rewards + self.settings.discount * batch.goes_on * next_values

    def inference_loss(self, batch: Batch) -> Tensor:
        """Lowe et al. 2017: the likelihood of the actions taken, with a bonus for entropy."""
        log_chances = self.live["guesses"](batch.shared, batch.own).log_softmax(dim=2)
        entropy = -(log_chances.exp() * log_chances).sum(dim=2)
        likelihood = (log_chances * batch.actions).sum(dim=2)
        return -(likelihood + self.settings.entropy_bonus * entropy).mean(dim=1).sum()

    def update(self, batch: Batch) -> float:
        """Algorithm 2, for all boards. Gives the critics' mean loss."""
        actors, critics = self.live["actors"], self.live["critics"]
        assert isinstance(critics, Networks)
        self.optimiser.zero_grad()

        read = critics.read(batch.shared, batch.own)
        values = critics.finish(read, self.joint(batch.actions, batch.actions)).squeeze(2)
        critic_losses = (values - self.targets(batch)).square().mean(dim=1)
        critic_losses.sum().backward()

        # Equation 11: through the critic and a relaxed sample, into the actor alone.
        logits = actors(batch.shared, batch.own)
        tried = self.joint(gumbel_softmax(logits, hard=True), batch.actions)
        penalty = self.settings.logit_penalty * logits.square().mean(dim=2, keepdim=True)
        actor_loss = (penalty - critics.finish(read.detach(), tried)).mean(dim=1).sum()
        actor_loss.backward(inputs=list(actors.parameters()))

        if self.settings.infers_policies:
            self.inference_loss(batch).backward()
        self.optimiser.step()
        for target, live in self._pairs:
            target.lerp_(live, self.settings.target_rate)
        return critic_losses.mean().item()


def _best(logits: Tensor) -> Tensor:
    return torch.zeros_like(logits).scatter_(2, logits.argmax(dim=2, keepdim=True), 1)

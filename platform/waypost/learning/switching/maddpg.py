"""The paper's MADDPG, in torch: an actor and a critic for each board (equations 10 and 11).

Every tensor has the boards as its first axis, so that all their networks run as one product.
"""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import gumbel_softmax, one_hot

from waypost.learning.switching.game import Episode, Market, Situation, play, profits
from waypost.learning.switching.paper_policy import OBSERVED, Observer, PaperPolicy
from waypost.learning.switching.rules import Rotation

LEAST_SCALE = 0.05
"""As a share of rotation's mean reward."""


@dataclass(frozen=True)
class Settings:
    centralised: bool = True
    """Without it, a critic is not told what the other boards did: independent DDPG."""
    infers_policies: bool = True
    """Each board predicts the others' next actions from what they did, and is not told their policies."""
    hidden: int = 16
    batch: int = 32
    episodes: int = 40
    updates_an_episode: int = 12
    discount: float = 0.95
    target_rate: float = 0.01
    learning_rate: float = 0.01
    logit_penalty: float = 0.003
    entropy_bonus: float = 0.001


class Transitions(NamedTuple):
    observed: Tensor
    """(boards, rows, products, OBSERVED)"""
    actions: Tensor
    """(boards, rows, products), one-hot"""
    rewards: Tensor
    """(boards, rows)"""
    observed_next: Tensor
    goes_on: Tensor
    """(boards, rows): zero at an episode's end"""


class Networks(nn.Module):
    """Three layers for each board. They give one number for a product, and serve all products alike."""

    def __init__(self, boards: int, inputs: int, hidden: int) -> None:
        super().__init__()
        self.layers = nn.ParameterList(
            (2 * torch.rand(boards, rows, fan_out) - 1) / fan_in**0.5
            for fan_in, fan_out in pairwise([inputs, hidden, hidden, 1])
            for rows in (fan_in, 1)
        )

    def forward(self, inputs: Tensor) -> Tensor:
        """From (boards, rows, products, inputs) to (boards, rows, products)."""
        first, first_bias, second, second_bias, last, last_bias = self.layers.parameters()
        hidden = torch.baddbmm(first_bias, inputs.flatten(1, 2), first).relu_()
        hidden = torch.baddbmm(second_bias, hidden, second).relu_()
        return torch.baddbmm(last_bias, hidden, last).view(inputs.shape[:-1])


class Maddpg:
    def __init__(self, overlap: np.ndarray, settings: Settings) -> None:
        self.overlap, self.settings = torch.from_numpy(overlap), settings
        inputs = {"actors": OBSERVED, "critics": OBSERVED + settings.centralised}
        if settings.infers_policies:
            # All boards would fit the same model of a given board from the same replay, so it is fitted once.
            inputs["guesses"] = OBSERVED
        self.live = nn.ModuleDict(
            {name: Networks(len(overlap), count, settings.hidden) for name, count in inputs.items()}
        )
        self.target = deepcopy(self.live).requires_grad_(False)
        self._weights = list(self.live.parameters())
        self._target_weights = list(self.target.parameters())
        self.optimiser = torch.optim.Adam(self._weights, settings.learning_rate, fused=True)

    def values(self, networks: nn.ModuleDict, observed: Tensor, actions: Tensor) -> Tensor:
        """Each critic's Q for each product that its board could show, given the other boards' actions."""
        if self.settings.centralised:
            crowding = (self.overlap @ (actions - 1 / actions.shape[2]).flatten(1)).view_as(actions)
            observed = torch.cat([observed, crowding[..., None]], dim=3)
        return networks["critics"](observed)

    def targets(self, batch: Transitions) -> Tensor:
        """Equation 10's y, as (boards, rows)."""
        observed = batch.observed_next
        own = _best(self.target["actors"](observed))
        others = _best(self.target["guesses"](observed)) if self.settings.infers_policies else own
        next_values = (self.values(self.target, observed, others) * own).sum(dim=2)
        return batch.rewards + self.settings.discount * batch.goes_on * next_values

    def loss(self, batch: Transitions) -> Tensor:
        """Of every network. No two share a weight, so the sum trains each on its own."""
        values, logits = (
            self.values(self.live, batch.observed, batch.actions),
            self.live["actors"](batch.observed),
        )
        loss = ((values * batch.actions).sum(dim=2) - self.targets(batch)).square()
        # Equation 11: the critic judges a one-hot sample, and the gradient goes back through its softmax.
        loss = loss - (gumbel_softmax(logits, hard=True) * values.detach()).sum(dim=2)
        loss = loss + self.settings.logit_penalty * logits.square().mean(dim=2)
        if self.settings.infers_policies:
            # Lowe et al. 2017: the likelihood of the actions taken, with a bonus for entropy.
            guessed = self.live["guesses"](batch.observed).log_softmax(dim=2)
            loss = loss - (guessed * (batch.actions - self.settings.entropy_bonus * guessed.exp())).sum(dim=2)
        return loss.mean(dim=1).sum()

    def update(self, batch: Transitions) -> None:
        """Algorithm 2, for all boards."""
        self.optimiser.zero_grad()
        self.loss(batch).backward()
        self.optimiser.step()
        with torch.no_grad():
            for target, live in zip(self._target_weights, self._weights, strict=True):
                target.lerp_(live, self.settings.target_rate)

    def actor_layers(self) -> list[np.ndarray]:
        return [layer.detach().numpy().copy() for layer in self.live["actors"].parameters()]


def _best(logits: Tensor) -> Tensor:
    return one_hot(logits.argmax(dim=2), logits.shape[2]).float()


def fit_observer(episodes: list[Episode], market: Market) -> Observer:
    slices, boards, _ = episodes[0].seen.shape
    together = np.zeros((boards, boards), np.float32)
    for episode in episodes:
        viewers = np.hstack(tuple(episode.seen)).astype(np.float32)
        together += viewers @ viewers.T
    overlap = together / (together.diagonal()[:, None] + 1)
    np.fill_diagonal(overlap, 0)
    usual_reward = profits(episodes[:: 1 + len(episodes) // 5], market, Rotation()).mean() / (slices * boards)
    return Observer(overlap, np.array(LEAST_SCALE * usual_reward + 1e-6, np.float32))


def explore(
    episode: Episode, market: Market, policy: PaperPolicy, random: np.random.Generator
) -> tuple[Transitions, float]:
    """Play an episode with sampled actions. Also gives its profit."""
    observations: list[tuple[np.ndarray, np.ndarray]] = []

    def sample(situation: Situation) -> np.ndarray:
        observations.append(policy.observer(situation))
        logits = policy.logits(observations[-1][0])
        return (logits + random.gumbel(size=logits.shape)).argmax(axis=1)

    turns = list(play(episode, market, sample))
    observed, scales = map(np.array, zip(*observations, strict=True))
    earned = np.array([turn.rewards for turn in turns])
    # What an average product would have earned from the same viewers is luck, whatever was chosen.
    mean_gains = [market.next_gain(turn.situation.views).mean(axis=1) for turn in turns]
    luck = np.einsum("sbv,sv->sb", episode.seen, mean_gains)
    actions = np.eye(market.products)[np.array([turn.choices for turn in turns])]
    goes_on = np.broadcast_to([[turn.situation.slices_left > 0] for turn in turns], earned.shape)
    columns = observed, actions, (earned - luck) / scales, np.roll(observed, -1, axis=0), goes_on
    transitions = Transitions._make(
        torch.tensor(each.swapaxes(0, 1), dtype=torch.float32) for each in columns
    )
    return transitions, float(earned.sum())


def train_maddpg(
    episodes: list[Episode], market: Market, settings: Settings = Settings(), seed: int = 0
) -> Iterator[tuple[PaperPolicy, float]]:
    """Algorithm 1: play, store, sample, update.

    After each episode it gives the policy, and what exploring earned as a multiple of rotation's profit.
    """
    torch.manual_seed(seed)
    random, observer = np.random.default_rng(seed), fit_observer(episodes, market)
    learner, played = Maddpg(observer.overlap, settings), []
    policy = PaperPolicy(observer, learner.actor_layers())
    for done in range(settings.episodes):
        episode = episodes[random.integers(len(episodes))]
        transitions, earned = explore(episode, market, policy, random)
        played.append(transitions)
        replay = [torch.cat(column, dim=1) for column in zip(*played, strict=True)]
        learner.optimiser.param_groups[0]["lr"] = settings.learning_rate * (1 - done / settings.episodes)
        for rows in torch.randint(replay[0].shape[1], (settings.updates_an_episode, settings.batch)):
            learner.update(Transitions._make(column.index_select(1, rows) for column in replay))
        policy = PaperPolicy(observer, learner.actor_layers())
        yield policy, (earned + 1e-9) / (float(profits([episode], market, Rotation())[0]) + 1e-9)

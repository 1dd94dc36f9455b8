"""CPU time to learn the small scenario, beside TorchRL's `DDPGLoss` with `MultiAgentMLP`.

The peer has the same observations, rewards, layers, settings and episodes, and neither infers policies.
"""

import time
from collections.abc import Iterator
from itertools import count

import numpy as np
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torch import Tensor, nn
from torch.nn.functional import gumbel_softmax
from torchrl.data import LazyTensorStorage, ReplayBuffer
from torchrl.modules import MultiAgentMLP
from torchrl.objectives import DDPGLoss, SoftUpdate, ValueEstimators

from benchmarks.switching.city import SEEDS, SMALL, City
from waypost.learning.switching.game import Episode, Market, Policy, profits
from waypost.learning.switching.maddpg import Transitions, explore, fit_observer, train_maddpg
from waypost.learning.switching.paper_policy import OBSERVED, PaperPolicy
from waypost.learning.switching.rules import CoordinatedGreedy
from waypost.learning.switching.study import PAPER_FORMS

SETTINGS = PAPER_FORMS["paper_without_inference"]
TARGET, JUDGED_EPISODES = 0.99, 5
PATIENCE_SECONDS = 120
"""A learner that does not arrive is counted as arriving then."""


def _network(boards: int, inputs: int) -> MultiAgentMLP:
    layers = {"depth": 2, "num_cells": SETTINGS.hidden, "activation_class": nn.ReLU}
    return MultiAgentMLP(inputs, 1, boards, centralized=False, share_params=False, **layers)


def _by_product(network: MultiAgentMLP, inputs: Tensor) -> Tensor:
    """From (rows, boards, products, inputs) to (rows, boards, products)."""
    return network(inputs.transpose(1, 2))[..., 0].transpose(1, 2)


class _Actor(nn.Module):
    def __init__(self, boards: int) -> None:
        super().__init__()
        self.network = _network(boards, OBSERVED)

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        logits = _by_product(self.network, observation)
        return gumbel_softmax(logits, hard=True), logits


class _Critic(nn.Module):
    def __init__(self, overlap: np.ndarray) -> None:
        super().__init__()
        self.network, self.overlap = _network(len(overlap), OBSERVED + 1), torch.from_numpy(overlap)

    def forward(self, observation: Tensor, action: Tensor) -> Tensor:
        crowding = self.overlap @ (action.detach() - 1 / action.shape[2])
        values = _by_product(self.network, torch.cat([observation, crowding[..., None]], dim=3))
        return (values * action).sum(dim=2, keepdim=True)


class TorchRlMaddpg:
    def __init__(self, overlap: np.ndarray) -> None:
        observation, action, value = (("agents", name) for name in ("observation", "action", "value"))
        self.actor = _Actor(len(overlap))
        self.loss = DDPGLoss(
            TensorDictModule(self.actor, [observation], [action, ("agents", "logits")]),
            TensorDictModule(_Critic(overlap), [observation, action], [value]),
            delay_actor=True,
        )
        outcomes = {name: ("agents", name) for name in ("reward", "done", "terminated")}
        self.loss.set_keys(state_action_value=value, **outcomes)
        self.loss.make_value_estimator(ValueEstimators.TD0, gamma=SETTINGS.discount)
        self.targets = SoftUpdate(self.loss, tau=SETTINGS.target_rate)
        self.optimiser = torch.optim.Adam(self.loss.parameters(), SETTINGS.learning_rate, fused=True)
        # The penalty takes the logits of the loss's own pass through the actor, so it costs no second one.
        self._logits: list[Tensor] = []
        self.actor.register_forward_hook(lambda module, inputs, outputs: self._logits.append(outputs[1]))

    def update(self, batch: TensorDict) -> None:
        self._logits.clear()
        losses = self.loss(batch)
        [logits] = [each for each in self._logits if each.requires_grad]
        self.optimiser.zero_grad()
        penalty = SETTINGS.logit_penalty * logits.square().mean()
        (losses["loss_actor"] + losses["loss_value"] + penalty).backward()
        self.optimiser.step()
        self.targets.step()

    def actor_layers(self) -> list[np.ndarray]:
        """So that it plays its episodes as quickly as Waypost does."""
        layers = [self.actor.network.params[name] for name in ("0", "2", "4")]
        return [
            each.detach().numpy().copy()
            for layer in layers
            for each in (layer["weight"].mT, layer["bias"][:, None])
        ]


def _as_tensordict(transitions: Transitions) -> TensorDict:
    observed, actions, rewards, observed_next, goes_on = (each.transpose(0, 1) for each in transitions)
    done = goes_on[..., None] == 0
    outcome = {"observation": observed_next, "reward": rewards[..., None], "done": done, "terminated": done}
    return TensorDict(
        {"agents": {"observation": observed, "action": actions}, "next": {"agents": outcome}}, len(done)
    )


def _peer_policies(episodes: list[Episode], market: Market, seed: int) -> Iterator[Policy]:
    """It may go on past Waypost's last episode, at a tenth of the first learning rate."""
    torch.manual_seed(seed)
    random, observer = np.random.default_rng(seed), fit_observer(episodes, market)
    learner = TorchRlMaddpg(observer.overlap)
    replay = ReplayBuffer(storage=LazyTensorStorage(10_000), batch_size=SETTINGS.batch)
    policy = PaperPolicy(observer, learner.actor_layers())
    for done in count():
        transitions, _ = explore(episodes[random.integers(len(episodes))], market, policy, random)
        replay.extend(_as_tensordict(transitions))
        rate = SETTINGS.learning_rate * max(1 - done / SETTINGS.episodes, 0.1)
        learner.optimiser.param_groups[0]["lr"] = rate
        for _ in range(SETTINGS.updates_an_episode):
            learner.update(replay.sample())
        yield (policy := PaperPolicy(observer, learner.actor_layers()))


def _race(policies: Iterator[Policy], test: list[Episode], market: Market) -> tuple[float, int]:
    """The seconds and the episodes that it took. The clock stops while a policy is judged."""
    target, spent, played = TARGET * profits(test, market, CoordinatedGreedy()).sum(), 0.0, 0
    began = time.process_time()
    for policy in policies:
        spent, played = spent + time.process_time() - began, played + 1
        if profits(test, market, policy).sum() >= target:
            return spent, played
        if spent > PATIENCE_SECONDS:
            break
        began = time.process_time()
    return PATIENCE_SECONDS, played


def measure(city: City) -> dict[str, float]:
    ours, theirs = [], []
    for seed in (SEEDS[0], *SEEDS):  # the first warms both up
        scenario = city.scenario(SMALL, seed)
        market, training = scenario.market, scenario.part_of(city.training)
        test = scenario.part_of(city.test[:JUDGED_EPISODES])
        ours.append(_race((each for each, _ in train_maddpg(training, market, SETTINGS, seed)), test, market))
        theirs.append(_race(_peer_policies(training, market, seed), test, market))
    (seconds, episodes), (peer_seconds, peer_episodes) = (
        np.mean(each[1:], axis=0) for each in (ours, theirs)
    )
    return {
        "time_vs_peer": peer_seconds / seconds,
        "seconds_to_target": seconds,
        "peer_seconds_to_target": peer_seconds,
        "peer_seeds_that_never_arrived": sum(spent == PATIENCE_SECONDS for spent, _ in theirs[1:]),
        "episodes_to_target": episodes,
        "peer_episodes_to_target": peer_episodes,
    }

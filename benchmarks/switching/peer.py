"""Training speed on the small scenario, beside TorchRL's `DDPGLoss` with `MultiAgentMLP`, in CPU time."""

import time
from collections.abc import Callable, Iterator
from statistics import median

import numpy as np
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torch import Tensor, nn
from torch.nn.functional import gumbel_softmax, one_hot
from torchrl.data import LazyTensorStorage, ReplayBuffer
from torchrl.modules import MultiAgentMLP
from torchrl.objectives import DDPGLoss, SoftUpdate, ValueEstimators

from benchmarks.switching.city import SEEDS, SMALL, City
from waypost.learning.switching.actor import FEATURES, Actor, Outlook, network_bidder
from waypost.learning.switching.actor_training import train_actor
from waypost.learning.switching.game import Episode, Market, Policy, Situation, play, profits
from waypost.learning.switching.maddpg import Batch, Maddpg, Settings
from waypost.learning.switching.rules import CoordinatedGreedy
from waypost.learning.switching.study import MOST_ROUNDS

TARGET = 0.99
PATIENCE_SECONDS = 8.0
"""A learner that has not arrived by then is counted as arriving then."""
CHECKS_APART, JUDGED_EPISODES = 1.3, 5
PAPER = Settings(infers_policies=False)
QUICKEST = Settings(hidden=32, discount=0, learning_rate=3e-3)
"""The peer's best, with the shared critic, of the settings tried on the training days."""
TIMED_UPDATES = 30


class _Actor(nn.Module):
    def __init__(self, network: MultiAgentMLP) -> None:
        super().__init__()
        self.network = network

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        logits = self.network(observation)
        return gumbel_softmax(logits, hard=True), logits


class _Critic(nn.Module):
    def __init__(self, network: MultiAgentMLP, *, reads_all_actions: bool) -> None:
        super().__init__()
        self.network, self.reads_all_actions = network, reads_all_actions

    def forward(self, observation: Tensor, action: Tensor) -> Tensor:
        if self.reads_all_actions:
            action = action.flatten(-2).unsqueeze(-2).expand(*observation.shape[:-1], -1)
        return self.network(torch.cat([observation, action], dim=-1))


class TorchRlMaddpg:
    """With `shared`, one actor and one critic serve all boards, and the critic reads its own board's action.
    Without, the paper's networks: for each board, an actor and a critic of its observation and all actions.
    """

    def __init__(self, boards: int, products: int, inputs: int, settings: Settings, *, shared: bool) -> None:
        def network(inputs: int, outputs: int) -> MultiAgentMLP:
            layers = {"depth": 2, "num_cells": settings.hidden, "activation_class": nn.ReLU}
            return MultiAgentMLP(inputs, outputs, boards, centralized=False, share_params=shared, **layers)

        observation, action, value = (("agents", name) for name in ("observation", "action", "value"))
        self.actor = _Actor(network(inputs, products))
        critic = _Critic(
            network(inputs + products * (1 if shared else boards), 1), reads_all_actions=not shared
        )
        self.loss = DDPGLoss(
            TensorDictModule(self.actor, [observation], [action, ("agents", "logits")]),
            TensorDictModule(critic, [observation, action], [value]),
            delay_actor=True,
        )
        outcomes = {name: ("agents", name) for name in ("reward", "done", "terminated")}
        self.loss.set_keys(state_action_value=value, **outcomes)
        self.loss.make_value_estimator(ValueEstimators.TD0, gamma=settings.discount)
        self.targets = SoftUpdate(self.loss, tau=settings.target_rate)
        self.optimiser = torch.optim.Adam(self.loss.parameters(), settings.learning_rate, fused=True)
        # The penalty takes the logits of the loss's own pass through the actor, so it costs no second one.
        self._logits: list[Tensor] = []
        self.actor.register_forward_hook(lambda module, inputs, outputs: self._logits.append(outputs[1]))

    def update(self, batch: TensorDict) -> None:
        self._logits.clear()
        losses = self.loss(batch)
        [logits] = [each for each in self._logits if each.requires_grad]
        self.optimiser.zero_grad()
        (
            losses["loss_actor"] + losses["loss_value"] + PAPER.logit_penalty * logits.square().mean()
        ).backward()
        self.optimiser.step()
        self.targets.step()


def _transitions(
    observed: Tensor, actions: Tensor, rewards: Tensor, observed_next: Tensor, ends: Tensor
) -> TensorDict:
    """Each is (rows, boards, ...), but `ends` is (rows,)."""
    done = ends[:, None, None].expand(*rewards.shape, 1)
    outcome = {"observation": observed_next, "reward": rewards[..., None], "done": done, "terminated": done}
    return TensorDict(
        {"agents": {"observation": observed, "action": actions}, "next": {"agents": outcome}}, len(ends)
    )


def _peer_policies(episodes: list[Episode], market: Market, seed: int) -> Iterator[Policy]:
    """It gets the default actor's features, and is judged in the same waves."""
    torch.manual_seed(seed)
    random, boards = np.random.default_rng(seed), episodes[0].seen.shape[1]
    learner = TorchRlMaddpg(boards, market.products, market.products * len(FEATURES), QUICKEST, shared=True)
    replay = ReplayBuffer(storage=LazyTensorStorage(PAPER.transitions_kept), batch_size=QUICKEST.batch)
    observed: list[Tensor] = []
    scales: list[np.ndarray] = []

    @torch.no_grad()
    def explore(situation: Situation) -> np.ndarray:
        outlook = Outlook(situation)
        observed.append(torch.from_numpy(outlook.features(np.arange(boards))).flatten(1).float())
        scales.append(outlook.scale[:, 0])
        return learner.actor(observed[-1])[0].argmax(dim=1).numpy()

    @torch.no_grad()
    def bid(features: np.ndarray) -> np.ndarray:
        return plain_actor(torch.from_numpy(features).flatten(1).float()).numpy()

    while True:
        observed.clear()
        scales.clear()
        turns = list(play(episodes[random.integers(len(episodes))], market, explore))
        actions = one_hot(torch.tensor(np.array([turn.choices for turn in turns])), market.products).float()
        # In the features' units, and centred: how busy a board is says nothing about the choice.
        rewards = torch.tensor(np.array([turn.rewards for turn in turns]) / scales - 1).clamp(max=3).float()
        seen, ends = torch.stack(observed), torch.arange(len(turns)) == len(turns) - 1
        replay.extend(_transitions(seen, actions, rewards, seen.roll(-1, 0), ends))
        for _ in turns:
            learner.update(replay.sample())
        plain_actor = learner.actor.network.get_stateful_net(copy=False)
        yield Actor(bid)


def _seconds_to_target(policies: Iterator[Policy], test: list[Episode], market: Market) -> float:
    """The clock stops while a policy is judged."""
    target, spent, checked_at = TARGET * profits(test, market, CoordinatedGreedy()).sum(), 0.0, 0.0
    while spent < PATIENCE_SECONDS:
        began = time.process_time()
        policy = next(policies, None)
        spent += time.process_time() - began
        if policy is None:
            break
        if spent >= CHECKS_APART * checked_at:
            checked_at = spent
            if profits(test, market, policy).sum() >= target:
                return spent
    return PATIENCE_SECONDS


def _updates_a_second() -> tuple[float, float]:
    boards, products, vehicles, rows = SMALL.boards, SMALL.products, PAPER.panel, PAPER.batch
    shared, own = torch.rand(rows, vehicles * (2 + products)), torch.rand(boards, rows, vehicles)
    actions, rewards = (
        one_hot(torch.randint(products, (boards, rows)), products).float(),
        torch.rand(boards, rows),
    )
    columns = shared, own, actions, rewards, shared.flip(0), own.flip(1), torch.ones(rows)
    batch = Batch(*(each.numpy() for each in columns))
    observed = torch.cat([shared.expand(boards, -1, -1), own], dim=2).transpose(0, 1).contiguous()
    same_batch = _transitions(
        observed, actions.transpose(0, 1), rewards.T, observed.flip(0), torch.zeros(rows).bool()
    )
    ours = Maddpg(boards, products, shared.shape[1], vehicles, PAPER)
    theirs = TorchRlMaddpg(boards, products, observed.shape[2], PAPER, shared=False)

    def timed(update: Callable[[], object]) -> float:
        began = time.process_time()
        update()
        return time.process_time() - began

    # In turns, so that both meet the same load.
    seconds = [
        (timed(lambda: ours.update(batch)), timed(lambda: theirs.update(same_batch)))
        for _ in range(TIMED_UPDATES)
    ]
    own_rate, peer_rate = (1 / median(each) for each in zip(*seconds, strict=True))
    return own_rate, peer_rate


def measure(city: City) -> dict[str, float]:
    own_rate, peer_rate = _updates_a_second()  # first, so that it warms both up
    ours, theirs = [], []
    for seed in SEEDS:
        scenario = city.scenario(SMALL, seed)
        market, training, test = (
            scenario.market,
            scenario.part_of(city.training),
            scenario.part_of(city.test[:JUDGED_EPISODES]),
        )
        actors = (
            Actor(network_bidder(weights)) for weights, _ in train_actor(training, market, MOST_ROUNDS, seed)
        )
        ours.append(_seconds_to_target(actors, test, market))
        theirs.append(_seconds_to_target(_peer_policies(training, market, seed), test, market))
    return {
        "seconds_to_greedy": float(np.mean(ours)),
        "peer_seconds_to_greedy": float(np.mean(theirs)),
        "peer_seeds_that_never_arrived": theirs.count(PATIENCE_SECONDS),
        "time_vs_peer": float(np.mean(theirs) / np.mean(ours)),
        "updates_a_second": own_rate,
        "peer_updates_a_second": peer_rate,
        "updates_vs_peer": own_rate / peer_rate,
    }

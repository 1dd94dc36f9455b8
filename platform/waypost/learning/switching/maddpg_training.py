"""The paper's algorithm 1: play, store, sample, update."""

from collections import deque

import numpy as np

from waypost.learning.results import Progress, no_progress
from waypost.learning.switching.game import Episode, Market, Situation, play, profits
from waypost.learning.switching.maddpg import Batch, Maddpg, Settings
from waypost.learning.switching.paper_policy import PaperPolicy, observe
from waypost.learning.switching.rules import Rotation


def train_maddpg(
    episodes: list[Episode],
    market: Market,
    settings: Settings,
    seed: int = 0,
    progress: Progress = no_progress,
) -> tuple[PaperPolicy, list[float]]:
    """Also gives each training episode's profit, exploration included, as a multiple of rotation's."""
    slices, boards, _ = episodes[0].seen.shape
    # The observation grows with the fleet, so it holds the vehicles that pass most.
    panel = np.argsort(-sum(episode.seen.sum(axis=(0, 1)) for episode in episodes))[: settings.panel]
    learner = Maddpg(boards, market.products, len(panel) * (2 + market.products), len(panel), settings, seed)
    random, policy = learner.random, PaperPolicy(learner.actors.live, panel)
    by_rotation = profits(episodes, market, Rotation()) + 1e-9
    usual_reward = by_rotation.mean() / (slices * boards)

    def explore(situation: Situation) -> np.ndarray:
        return (policy.logits(situation) + random.gumbel(size=(boards, market.products))).argmax(axis=1)

    replay: deque[tuple[np.ndarray, ...]] = deque(maxlen=settings.transitions_kept)
    curve, updates = [], 0
    while updates < settings.updates:
        number = random.integers(len(episodes))
        turns = list(play(episodes[number], market, explore))
        curve.append(float(sum(turn.rewards.sum() for turn in turns) / by_rotation[number]))
        observed = [observe(turn.situation, panel) for turn in turns]
        for turn, now, then in zip(turns, observed, [*observed[1:], observed[-1]], strict=True):
            actions = np.eye(market.products, dtype=np.float32)[turn.choices]
            rewards = (turn.rewards / usual_reward).astype(np.float32)
            replay.append(
                (*now, actions, rewards, *then, np.array(turn.situation.slices_left > 0, np.float32))
            )
        for _ in range(max(round(slices * settings.updates_a_slice), 1)):
            learner.update(
                Batch.of([replay[row] for row in random.integers(len(replay), size=settings.batch)])
            )
            updates += 1
        progress(updates / settings.updates, "Training the paper's form")
    return policy, curve

"""Training the default actor against a central critic, in torch. `actor.py` serves it with numpy.

The critic sees what no board can: every board's choice, in this slice and the later ones. It is trained
on each slot's counterfactual gain, where the paper's is bootstrapped from its own next estimate.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from waypost.learning.switching.actor import FEATURES, Actor, network_bidder
from waypost.learning.switching.game import Episode, Market, play


@dataclass(frozen=True)
class Settings:
    updates_a_round: int = 30
    episodes_kept: int = 12
    batch: int = 128
    hidden: int = 32
    learning_rate: float = 0.01
    temperature: float = 0.05
    price_noise: float = 0.15


class PairNetwork(nn.Module):
    """One number for each pair of board and product, so its size depends on neither count."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(inputs, hidden), nn.Linear(hidden, hidden)
        self.last, self.direct = nn.Linear(hidden, 1, bias=False), nn.Linear(inputs, 1, bias=False)
        nn.init.zeros_(self.last.weight)
        nn.init.zeros_(self.direct.weight)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return (self.last(self.second(self.first(features).relu()).relu()) + self.direct(features)).squeeze(
            -1
        )


def counterfactual_gains(
    market: Market, final_views: np.ndarray, seen: np.ndarray, choices: np.ndarray
) -> np.ndarray:
    """(..., products): how much more the episode would earn with each product in a slot than with none.

    Every other slot stays as it was played. `seen` is (..., vehicles) and `choices` is (...).
    """
    is_chosen = np.eye(market.products, dtype=bool)[choices]
    last_gain = market.next_gain(np.maximum(final_views - 1, 0))
    return np.where(is_chosen, seen @ last_gain, seen @ market.next_gain(final_views))


def train_actor(
    episodes: list[Episode], market: Market, rounds: int, seed: int = 0, settings: Settings = Settings()
) -> Iterator[tuple[dict[str, np.ndarray], float]]:
    """Each round plays an episode, learns from the latest few, and gives the weights and critic's loss."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    actor, critic = (PairNetwork(len(FEATURES) + extra, settings.hidden) for extra in (0, 1))
    optimiser = torch.optim.Adam([*actor.parameters(), *critic.parameters()], betas=(0.9, 0.99), fused=True)
    weights = {
        name: tensor.numpy() for name, tensor in actor.state_dict().items()
    }  # views, so always current
    replay: list[tuple[np.ndarray, ...]] = []
    for done in range(rounds):
        # Half the episodes have quotas, so that one actor serves with and without them.
        quotas = random.uniform(1, 5, market.products) if done % 2 == 0 else None
        episode = episodes[random.integers(len(episodes))]
        replay.append(_experience(episode, market, Actor(network_bidder(weights)), quotas))
        latest = replay[-settings.episodes_kept :]
        features, gains, importance = (
            torch.from_numpy(np.concatenate(part)) for part in zip(*latest, strict=True)
        )
        optimiser.param_groups[0]["lr"] = settings.learning_rate * (1 - done / rounds)
        for rows in torch.multinomial(importance, settings.updates_a_round * settings.batch, True).split(
            settings.batch
        ):
            seen_by_critic = features[rows]
            values = critic(seen_by_critic)
            error = values - gains[rows]
            # How busy a slot turned out is noise common to all products; only their differences matter.
            critic_loss = (error - error.mean(dim=1, keepdim=True)).square().mean()
            # Under random prices, a policy earns most only if its bids are in true units of profit.
            prices = settings.price_noise * torch.randn(values.shape)
            logits = (actor(seen_by_critic[..., :-1]) - prices) / settings.temperature
            actor_loss = -(logits.softmax(dim=1) * (values.detach() - prices)).sum(dim=1).mean()
            optimiser.zero_grad()
            (critic_loss + actor_loss).backward()
            optimiser.step()
        yield {name: array.copy() for name, array in weights.items()}, critic_loss.item()


def _experience(
    episode: Episode, market: Market, actor: Actor, quotas: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each slot: the critic's features, the counterfactual gains, and the profit at stake."""
    steps = [(actor.features, actor.scale, turn.choices) for turn in play(episode, market, actor, quotas)]
    features, scale, choices = map(np.stack, zip(*steps, strict=True))
    seen = episode.seen.astype(np.float32)
    final_views = market.new_views(seen.reshape(choices.size, -1), choices.ravel())
    gains = counterfactual_gains(market, final_views, seen, choices) / scale
    # The joint action, as the critic takes it: the gain to be expected of a slot given all the others.
    given_the_others = episode.chances @ market.next_gain(final_views) / scale
    features = np.concatenate([features, given_the_others[..., None]], axis=-1)
    return (
        features.reshape(choices.size, market.products, -1),
        gains.reshape(choices.size, -1).clip(0, 10),
        scale.ravel(),
    )

"""The game (equations 5 to 7). As in the paper, a screen is a board and an ad is a product."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

SLICES_AN_EPISODE = 36
"""Three hours, after which a vehicle's views are forgotten."""


def match(interests: np.ndarray, attributes: np.ndarray) -> np.ndarray:
    """Equation 5, as (vehicles, products), from flags shaped (vehicles or products, attributes)."""
    shared = interests.astype(np.float32) @ attributes.T.astype(np.float32)
    return shared / np.maximum(interests.sum(axis=1, keepdims=True), 1).astype(np.float32)


def draw_attributes(random: np.random.Generator, count: int, attributes: int = 20) -> np.ndarray:
    """Flags for a random quarter of the attributes, for each of `count` vehicles or products."""
    return random.random((count, attributes)).argsort(axis=1) < max(attributes // 4, 1)


@dataclass(frozen=True)
class Market:
    match: np.ndarray
    """(vehicles, products): the chance that one view sells."""
    profit: np.ndarray
    """(products,): of one sale."""

    @classmethod
    def generate(cls, random: np.random.Generator, vehicles: int, products: int) -> "Market":
        matches = match(draw_attributes(random, vehicles), draw_attributes(random, products))
        return cls(matches, random.uniform(1, 2, products).astype(np.float32))

    @property
    def products(self) -> int:
        return len(self.profit)

    @cached_property
    def _log_miss(self) -> np.ndarray:
        return np.log(np.maximum(1 - self.match, 1e-12))

    def unsold(self, views: np.ndarray) -> np.ndarray:
        """Equation 6's complement: the chance of no purchase after so many views."""
        return np.exp(self._log_miss * views)

    def next_gain(self, views: np.ndarray) -> np.ndarray:
        """What one more view would earn, as (vehicles, products)."""
        return self.profit * self.match * self.unsold(views)

    def new_views(self, seen: np.ndarray, choices: np.ndarray) -> np.ndarray:
        """(vehicles, products), where `seen` is (boards, vehicles) and a choice is a product."""
        return seen.T.astype(np.float32) @ np.eye(self.products, dtype=np.float32)[choices]

    def rewards(self, views: np.ndarray, seen: np.ndarray, choices: np.ndarray) -> np.ndarray:
        """Equation 7 for each board. Boards that show a vehicle the same ad at once share the rise."""
        new = self.new_views(seen, choices)
        each = self.profit * (self.unsold(views) - self.unsold(views + new)) / np.maximum(new, 1)
        return (seen * each.T[choices]).sum(axis=1)


@dataclass(frozen=True)
class Episode:
    seen: np.ndarray
    """(slices, boards, vehicles): who really passed. No policy is shown this."""
    chances: np.ndarray
    """The same shape: who was predicted to."""
    positions: np.ndarray
    """(slices, vehicles, 2): the latest fix as a share of the grid; zero while offline."""

    def only(self, boards: np.ndarray, vehicles: np.ndarray) -> "Episode":
        seen, chances = (array[:, boards].take(vehicles, axis=2) for array in (self.seen, self.chances))
        return Episode(seen, chances, self.positions[:, vehicles])


@dataclass(frozen=True)
class Situation:
    """All that a policy may know at the start of a slice."""

    market: Market
    chances: np.ndarray
    """(boards, vehicles)"""
    positions: np.ndarray
    views: np.ndarray
    """(vehicles, products), so far in this episode."""
    slices_done: int
    slices_left: int
    """After this one."""
    plays_left: np.ndarray | None = None
    """(products,): board-slices that each is still owed, where quotas share out all of them."""
    handicaps: np.ndarray | None = None
    """(boards, products): taken off a bid, as a share of the board's usual gain. Infinity bars the pair."""

    @property
    def handicap(self) -> np.ndarray | int:
        return 0 if self.handicaps is None else self.handicaps

    def most_plays(self) -> np.ndarray:
        """(products,): a fresh count of how many boards may show each now."""
        unlimited = np.full(self.market.products, len(self.chances))
        return unlimited if self.plays_left is None else self.plays_left.copy()


Policy = Callable[[Situation], np.ndarray]
"""Gives each board's product. One that keeps state starts afresh when no slice is done."""


@dataclass(frozen=True)
class Turn:
    situation: Situation
    choices: np.ndarray
    rewards: np.ndarray


def play(
    episode: Episode, market: Market, policy: Policy, weights: np.ndarray | None = None
) -> Iterator[Turn]:
    """With `weights`, each product has a quota: that share of the episode's board-slices."""
    slices, boards, _ = episode.seen.shape
    views = np.zeros_like(market.match)
    plays_left = None if weights is None else apportion(weights, slices * boards)
    for done, seen in enumerate(episode.seen):
        chances, positions = episode.chances[done], episode.positions[done]
        situation = Situation(market, chances, positions, views, done, slices - done - 1, plays_left)
        choices = policy(situation)
        yield Turn(situation, choices, market.rewards(views, seen, choices))
        views = views + market.new_views(seen, choices)
        if plays_left is not None:
            plays_left = plays_left - np.bincount(choices, minlength=market.products)
            if plays_left.min() < 0:
                raise ValueError("The policy played a product past its quota.")


def profits(
    episodes: list[Episode], market: Market, policy: Policy, weights: np.ndarray | None = None
) -> np.ndarray:
    """Of each episode."""
    turns = (play(episode, market, policy, weights) for episode in episodes)
    return np.array([sum(float(turn.rewards.sum()) for turn in each) for each in turns])


def apportion(weights: np.ndarray, total: int) -> np.ndarray:
    """Whole numbers in proportion to the weights that sum to the total."""
    return np.diff(np.round(total * np.cumsum(weights) / np.sum(weights)), prepend=0).astype(int)

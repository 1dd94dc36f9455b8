from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from waypost.learning.switching.actor import Actor, network_bidder
from waypost.learning.switching.actor_training import counterfactual_gains, train_actor
from waypost.learning.switching.bound import upper_bound
from waypost.learning.switching.game import Episode, Market, apportion, match, play, profits
from waypost.learning.switching.reasons import Reason, explain
from waypost.learning.switching.rules import CoordinatedGreedy, Rotation, independent_greedy


def random_game(seed, slices=12, boards=6, vehicles=30, products=4):
    random = np.random.default_rng(seed)
    chances = (random.random((slices, boards, vehicles)) ** 8).astype(np.float32)
    episode = Episode(random.random(chances.shape) < chances, chances, np.zeros((slices, vehicles, 2)))
    return episode, Market.generate(np.random.default_rng(0), vehicles, products)


def total_profit(episode, market, choices):
    """Equations 1 and 6, with no shortcut."""
    views = np.zeros(market.match.shape)
    for slice_, board, vehicle in np.argwhere(episode.seen):
        views[vehicle, choices[slice_, board]] += 1
    return (market.profit * (1 - (1 - market.match) ** views)).sum()


def by_gain(features):
    return features[..., 0]


def test_equation_5_is_the_share_of_a_customers_attributes():
    interests = np.array([[1, 1, 1, 1, 0], [0, 0, 0, 0, 0]], bool)

    assert match(interests, np.array([[1, 0, 0, 0, 1], [1, 1, 1, 1, 1]], bool)).tolist() == [
        [0.25, 1],
        [0, 0],
    ]


def test_equation_7_pays_the_rise_and_splits_it_between_boards():
    market = Market(np.array([[0.5, 0.2]]), np.array([2.0, 10.0]))

    rewards = market.rewards(np.array([[1, 0]]), np.array([[1], [1], [1], [0]]), np.array([0, 0, 1, 1]))

    assert rewards == pytest.approx([2 * (0.875 - 0.5) / 2, 2 * (0.875 - 0.5) / 2, 2, 0])


@settings(max_examples=10)
@given(st.integers(0, 999), st.integers(1, 15), st.integers(1, 5))
def test_every_policy_plays_each_quota_exactly_and_rewards_sum_to_the_profit(seed, boards, products):
    episode, market = random_game(seed, slices=5, boards=boards, products=products)
    weights = np.random.default_rng(seed).uniform(1, 5, products)
    for policy in (Rotation(), CoordinatedGreedy(), Actor(by_gain)):
        turns = list(play(episode, market, policy, weights))
        choices = np.array([turn.choices for turn in turns])
        assert np.array_equal(
            np.bincount(choices.ravel(), minlength=products), apportion(weights, 5 * boards)
        )
        earned = sum(turn.rewards.sum() for turn in turns)
        assert earned == pytest.approx(total_profit(episode, market, choices), rel=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_the_bound_is_above_the_best_plan_and_near_it(seed):
    episode, market = random_game(seed, slices=3, boards=2, products=2)

    best = max(total_profit(episode, market, np.reshape(plan, (3, 2))) for plan in product((0, 1), repeat=6))

    assert best * 0.9999 <= upper_bound(episode, market) <= best * 1.15


def test_a_counterfactual_gain_is_what_the_episode_would_have_earned():
    episode, market = random_game(1)
    choices = np.random.default_rng(0).integers(4, size=(12, 6))
    final_views = market.new_views(episode.seen.reshape(72, -1), choices.ravel())
    unseen = episode.seen.copy()
    unseen[3, 2] = False
    without = total_profit(replace(episode, seen=unseen), market, choices)

    gains = counterfactual_gains(market, final_views, episode.seen, choices)[3, 2]

    assert gains.any()
    for other in range(4):
        choices[3, 2] = other
        assert gains[other] == pytest.approx(total_profit(episode, market, choices) - without, abs=1e-4)


def test_boards_with_the_same_viewers_collide_unless_they_coordinate():
    episode = Episode(np.ones((1, 2, 1), bool), np.ones((1, 2, 1), np.float32), np.zeros((1, 1, 2)))
    market = Market(np.ones((1, 2), np.float32), np.array([1, 0.8]))

    assert profits([episode], market, independent_greedy) == pytest.approx(1)
    assert profits([episode], market, CoordinatedGreedy()) == pytest.approx(1.8)
    [turn] = play(episode, market, Actor(by_gain))
    assert explain(turn.situation, turn.choices).tolist() == [Reason.BEST_MATCH, Reason.COORDINATED]
    barred = replace(turn.situation, handicaps=np.array([[np.inf, 0], [np.inf, 0]]))
    assert Actor(by_gain)(barred).tolist() == [1, 1]


def test_the_actor_learns_from_nothing_to_match_greedy_on_unseen_traffic():
    market, episodes = random_game(0)[1], [random_game(seed)[0] for seed in range(12)]

    *_, (weights, _) = train_actor(episodes[:4], market, rounds=4)

    learned, greedy, rotation = (
        profits(episodes[4:], market, policy).sum()
        for policy in (Actor(network_bidder(weights)), CoordinatedGreedy(), Rotation())
    )
    assert learned > 0.985 * greedy
    assert learned > 1.05 * rotation

"""The batched networks against the equations, worked one board at a time."""

from copy import deepcopy

import numpy as np
import pytest
import torch
from torch.nn.functional import gumbel_softmax, one_hot

from waypost.learning.switching.game import Episode, Market, play, profits
from waypost.learning.switching.maddpg import Batch, Maddpg, Settings
from waypost.learning.switching.maddpg_training import train_maddpg
from waypost.learning.switching.rules import independent_greedy
from waypost.learning.switching.semi_markov import SemiMarkov
from waypost.learning.switching.serving import Roster, Served, pack_paper, pack_setting

BOARDS, PRODUCTS, SHARED, OWN, HIDDEN, ROWS = 3, 2, 5, 4, 8, 16


def plain_network(networks, board, shared, own, actions=()):
    """One board's three layers, on one concatenated input."""
    first = torch.cat(
        [networks.shared.view(SHARED, BOARDS, -1)[:, board], networks.own[board], networks.actions[board]]
    )
    hidden = (torch.cat([shared, own[board], *actions], dim=1) @ first + networks.first_bias[board]).relu()
    hidden = (hidden @ networks.second[board] + networks.second_bias[board]).relu()
    return hidden @ networks.last[board] + networks.last_bias[board]


def learner_and_batch(**settings):
    torch.manual_seed(0)
    learner = Maddpg(BOARDS, PRODUCTS, SHARED, OWN, Settings(hidden=HIDDEN, **settings))
    for weights in learner.target.parameters():
        weights.normal_()  # unlike the live networks, so that using the wrong ones shows
    now, then = ((torch.randn(ROWS, SHARED), torch.randn(BOARDS, ROWS, OWN)) for _ in range(2))
    actions = one_hot(torch.randint(PRODUCTS, (BOARDS, ROWS))).float()
    return learner, Batch(*now, actions, torch.rand(BOARDS, ROWS), *then, (torch.arange(ROWS) > 2).float())


@pytest.mark.parametrize(("centralised", "infers"), [(True, True), (True, False), (False, False)])
def test_equation_10s_target(centralised, infers):
    learner, batch = learner_and_batch(centralised=centralised, infers_policies=infers)
    observed = batch.next_shared, batch.next_own

    for board in range(BOARDS):
        actions = []
        for other in range(BOARDS) if centralised else [board]:
            policies = learner.target["guesses" if infers and other != board else "actors"]
            actions.append(one_hot(plain_network(policies, other, *observed).argmax(dim=1), PRODUCTS))
        value = plain_network(learner.target["critics"], board, *observed, actions)[:, 0]
        expected = batch.rewards[board] + 0.95 * batch.goes_on * value
        torch.testing.assert_close(learner.targets(batch)[board], expected, atol=1e-4, rtol=1e-4)


def test_an_update_follows_equations_10_and_11_policy_inference_and_the_soft_targets():
    learner, batch = learner_and_batch(entropy_bonus=0.3, logit_penalty=0.1)
    live, old_targets, targets = deepcopy(learner.live), deepcopy(learner.target), learner.targets(batch)
    fixed_critics, observed = deepcopy(live["critics"]).requires_grad_(False), (batch.shared, batch.own)
    logits = torch.stack([plain_network(live["actors"], board, *observed) for board in range(BOARDS)])
    torch.manual_seed(1)
    sampled, loss = gumbel_softmax(logits, hard=True), 0
    for board in range(BOARDS):
        value = plain_network(live["critics"], board, *observed, batch.actions)[:, 0]
        loss += (value - targets[board]).square().mean()
        tried = [(sampled if other == board else batch.actions)[other] for other in range(BOARDS)]
        loss += (
            0.1 * logits[board].square().mean() - plain_network(fixed_critics, board, *observed, tried).mean()
        )
        guess = torch.distributions.Categorical(logits=plain_network(live["guesses"], board, *observed))
        loss -= (guess.log_prob(batch.actions[board].argmax(dim=1)) + 0.3 * guess.entropy()).mean()
    loss.backward()

    torch.manual_seed(1)
    learner.update(batch)

    for found, expected in zip(learner.live.parameters(), live.parameters(), strict=True):
        if found.numel():
            torch.testing.assert_close(found.grad, expected.grad, atol=1e-3, rtol=1e-3)
    for target, old, new in zip(
        *(each.parameters() for each in (learner.target, old_targets, learner.live)), strict=True
    ):
        torch.testing.assert_close(target, 0.01 * new + 0.99 * old)


@pytest.mark.parametrize("infers", [True, False])
def test_two_boards_with_the_same_viewers_learn_to_show_different_ads(infers):
    """One view always sells, so the best is each ad once: 2 x (1 + 0.8). Alone, both prefer the first."""
    episode = Episode(np.ones((1, 2, 2), bool), np.ones((1, 2, 2), np.float32), np.zeros((1, 2, 2)))
    market = Market(np.ones((2, 2), np.float32), np.array([1, 0.8], np.float32))
    settings = Settings(infers_policies=infers, hidden=16, batch=32, updates=200, learning_rate=0.01)

    policy, _ = train_maddpg([episode], market, settings)

    assert profits([episode], market, independent_greedy) == pytest.approx(2)
    assert profits([episode], market, policy) == pytest.approx(3.6)


def test_a_stored_policy_finds_its_boards_products_and_vehicles_in_any_order():
    random = np.random.default_rng(0)
    chances = random.random((6, 4, 5), np.float32)
    episode, market = Episode(chances > 0.5, chances, random.random((6, 5, 2))), Market.generate(random, 5, 3)
    policy, _ = train_maddpg([episode], market, Settings(hidden=8, updates=2, panel=4))
    roster, nothing = Roster(np.arange(5) + 50, np.arange(4) + 40, np.arange(3) + 30), np.zeros(0)
    arrays = pack_paper(SemiMarkov(nothing, nothing, nothing), policy) | pack_setting(
        roster, nothing, nothing
    )
    served = Served(
        "paper", arrays, {"timezone": "UTC", "grid": {"south": 0, "west": 0, "rows": 1, "columns": 1}}
    )

    backwards = served.policy(Roster(roster.vehicles[::-1], roster.boards[::-1], roster.products[::-1]))
    mirrored = (
        episode.only(np.arange(4)[::-1], np.arange(5)[::-1]),
        Market(market.match[::-1, ::-1], market.profit[::-1]),
    )

    expected = [turn.choices.tolist() for turn in play(episode, market, policy)]
    assert [(2 - turn.choices[::-1]).tolist() for turn in play(*mirrored, backwards)] == expected

"""The batched networks against the equations, worked one board at a time."""

from copy import deepcopy

import numpy as np
import pytest
import torch
from torch.distributions import Categorical
from torch.nn.functional import one_hot

from waypost.learning.switching.game import Episode, Market, play, profits
from waypost.learning.switching.maddpg import Batch, Maddpg, Settings
from waypost.learning.switching.maddpg_training import train_maddpg
from waypost.learning.switching.networks import Networks
from waypost.learning.switching.rules import independent_greedy
from waypost.learning.switching.semi_markov import SemiMarkov
from waypost.learning.switching.serving import Roster, Served, pack_paper, pack_setting

BOARDS, PRODUCTS, SHARED, OWN, HIDDEN, ROWS = 3, 2, 5, 4, 8, 16
FORMS = pytest.mark.parametrize(("centralised", "infers"), [(True, True), (True, False), (False, False)])


def in_torch(networks):
    return Networks._make(torch.tensor(each, requires_grad=True) for each in networks)


def plain_network(networks, board, shared, own, actions=()):
    """One board's three layers, on one concatenated input."""
    first = torch.cat(
        [networks.shared.view(SHARED, BOARDS, -1)[:, board], networks.own[board], networks.actions[board]]
    )
    hidden = (torch.cat([shared, own[board], *actions], dim=1) @ first + networks.first_bias[board]).relu()
    hidden = (hidden @ networks.second[board] + networks.second_bias[board]).relu()
    return hidden @ networks.last[board] + networks.last_bias[board]


def learner_and_batch(**settings):
    """Gives the learner, its networks by name, and one batch in numpy and in torch."""
    torch.manual_seed(0)
    learner = Maddpg(BOARDS, PRODUCTS, SHARED, OWN, Settings(hidden=HIDDEN, **settings))
    parts = {name: part for name in ("actors", "critics", "guesses") if (part := getattr(learner, name))}
    for weights in (weights for part in parts.values() for weights in part.target):
        weights[:] = torch.randn(weights.shape).numpy()  # unlike the live ones, so that a mix-up shows
    now, then = ((torch.randn(ROWS, SHARED), torch.randn(BOARDS, ROWS, OWN)) for _ in range(2))
    actions = one_hot(torch.randint(PRODUCTS, (BOARDS, ROWS))).float()
    columns = *now, actions, torch.rand(BOARDS, ROWS), *then, (torch.arange(ROWS) > 2).float()
    return learner, parts, Batch(*(each.numpy() for each in columns)), Batch(*columns)


@FORMS
def test_equation_10s_target(centralised, infers):
    learner, parts, given, batch = learner_and_batch(centralised=centralised, infers_policies=infers)
    target = {name: in_torch(part.target) for name, part in parts.items()}
    observed = batch.next_shared, batch.next_own

    for board in range(BOARDS):
        actions = []
        for other in range(BOARDS) if centralised else [board]:
            policies = target["guesses" if infers and other != board else "actors"]
            actions.append(one_hot(plain_network(policies, other, *observed).argmax(dim=1), PRODUCTS))
        value = plain_network(target["critics"], board, *observed, actions)[:, 0]
        expected = batch.rewards[board] + 0.95 * batch.goes_on * value
        np.testing.assert_allclose(learner.targets(given)[board], expected.detach(), atol=1e-4, rtol=1e-4)


@FORMS
def test_updates_follow_equations_10_and_11_policy_inference_adam_and_the_soft_targets(centralised, infers):
    learner, parts, given, batch = learner_and_batch(
        centralised=centralised, infers_policies=infers, entropy_bonus=0.3, logit_penalty=0.1
    )
    live = {name: in_torch(part.live) for name, part in parts.items()}
    adam = torch.optim.Adam([weights for each in live.values() for weights in each], lr=1e-3)
    observed = batch.shared, batch.own

    for _ in range(3):
        old_targets = {name: deepcopy(part.target) for name, part in parts.items()}
        targets, fixed_critics = torch.tensor(learner.targets(given)), in_torch(learner.critics.live)
        noise, loss = torch.tensor(deepcopy(learner.random).gumbel(size=batch.actions.shape)).float(), 0
        for board in range(BOARDS):
            heard = range(BOARDS) if centralised else [board]
            value = plain_network(live["critics"], board, *observed, batch.actions[list(heard)])[:, 0]
            loss += (value - targets[board]).square().mean()
            logits = plain_network(live["actors"], board, *observed)
            relaxed = (logits + noise[board]).softmax(dim=1)
            sampled = one_hot(relaxed.argmax(dim=1), PRODUCTS) + relaxed - relaxed.detach()
            tried = [sampled if other == board else batch.actions[other] for other in heard]
            loss += (
                0.1 * logits.square().mean() - plain_network(fixed_critics, board, *observed, tried).mean()
            )
            if infers:
                guess = Categorical(logits=plain_network(live["guesses"], board, *observed))
                loss -= (guess.log_prob(batch.actions[board].argmax(dim=1)) + 0.3 * guess.entropy()).mean()
        adam.zero_grad()
        loss.backward()
        adam.step()

        learner.update(given)

        for name, part in parts.items():
            for expected, gradient, weights, target, old_target in zip(
                live[name], part.gradients, part.live, part.target, old_targets[name], strict=True
            ):
                np.testing.assert_allclose(gradient, expected.grad, atol=1e-5, rtol=1e-3)
                np.testing.assert_allclose(weights, expected.detach(), atol=1e-5)
                np.testing.assert_allclose(target, 0.01 * weights + 0.99 * old_target, atol=1e-6)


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

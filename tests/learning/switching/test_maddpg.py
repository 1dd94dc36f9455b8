"""The batched networks against the equations, worked one board at a time."""

from copy import deepcopy

import numpy as np
import pytest
import torch
from torch.distributions import Categorical
from torch.nn.functional import gumbel_softmax, one_hot

from waypost.learning.switching.game import Episode, Market, play, profits
from waypost.learning.switching.maddpg import Maddpg, Settings, Transitions, train_maddpg
from waypost.learning.switching.predictor import Predictor
from waypost.learning.switching.rules import CoordinatedGreedy, Rotation, independent_greedy
from waypost.learning.switching.serving import Roster, Served, pack

BOARDS, PRODUCTS, ROWS = 3, 4, 16
FORMS = pytest.mark.parametrize(("centralised", "infers"), [(True, True), (True, False), (False, False)])


def plain_network(networks, board, inputs):
    first, first_bias, second, second_bias, last, last_bias = (each[board] for each in networks.layers)
    return (((inputs @ first + first_bias).relu() @ second + second_bias).relu() @ last + last_bias)[..., 0]


def plain_q(learner, networks, board, observed, actions):
    inputs = observed[board]
    if learner.settings.centralised:
        others = [other for other in range(BOARDS) if other != board]
        crowding = sum(
            learner.overlap[board, each] * (actions[each].detach() - 1 / PRODUCTS) for each in others
        )
        inputs = torch.cat([inputs, crowding[..., None]], dim=2)
    return (plain_network(networks["critics"], board, inputs) * actions[board]).sum(dim=1)


def learner_and_batch(**settings):
    torch.manual_seed(0)
    learner = Maddpg((torch.rand(BOARDS, BOARDS) * (1 - torch.eye(BOARDS))).numpy(), Settings(**settings))
    for weights in learner.target.parameters():
        weights.normal_()  # unlike the live ones, so that a mix-up shows
    now, then = torch.randn(2, BOARDS, ROWS, PRODUCTS, 2)
    actions = one_hot(torch.randint(PRODUCTS, (BOARDS, ROWS))).float()
    goes_on = (torch.arange(ROWS) > 2).float().expand(BOARDS, -1)
    return learner, Transitions(now, actions, torch.rand(BOARDS, ROWS), then, goes_on)


@FORMS
def test_equation_10s_target(centralised, infers):
    learner, batch = learner_and_batch(centralised=centralised, infers_policies=infers)

    for board in range(BOARDS):
        actions = []
        for other in range(BOARDS):
            policies = learner.target["guesses" if infers and other != board else "actors"]
            logits = plain_network(policies, other, batch.observed_next[other])
            actions.append(one_hot(logits.argmax(dim=1), PRODUCTS))
        value = plain_q(learner, learner.target, board, batch.observed_next, actions)
        expected = batch.rewards[board] + 0.95 * batch.goes_on[board] * value
        torch.testing.assert_close(learner.targets(batch)[board], expected, atol=1e-4, rtol=1e-4)


@FORMS
def test_an_update_follows_equations_10_and_11_policy_inference_and_the_soft_targets(centralised, infers):
    learner, batch = learner_and_batch(
        centralised=centralised, infers_policies=infers, entropy_bonus=0.3, logit_penalty=0.1
    )
    live, old_targets, targets = deepcopy(learner.live), deepcopy(learner.target), learner.targets(batch)
    fixed = deepcopy(live).requires_grad_(False)
    logits = torch.stack([plain_network(live["actors"], at, batch.observed[at]) for at in range(BOARDS)])
    torch.manual_seed(1)
    sampled, loss = gumbel_softmax(logits, hard=True), 0
    for board in range(BOARDS):
        loss += (
            (plain_q(learner, live, board, batch.observed, batch.actions) - targets[board]).square().mean()
        )
        tried = [(sampled if other == board else batch.actions)[other] for other in range(BOARDS)]
        loss += (
            0.1 * logits[board].square().mean() - plain_q(learner, fixed, board, batch.observed, tried).mean()
        )
        if infers:
            guess = Categorical(logits=plain_network(live["guesses"], board, batch.observed[board]))
            loss -= (guess.log_prob(batch.actions[board].argmax(dim=1)) + 0.3 * guess.entropy()).mean()
    loss.backward()

    torch.manual_seed(1)
    learner.update(batch)

    everything = (each.parameters() for each in (live, learner.live, learner.target, old_targets))
    for expected, weights, target, old_target in zip(*everything, strict=True):
        torch.testing.assert_close(weights.grad, expected.grad, atol=1e-4, rtol=1e-3)
        torch.testing.assert_close(target, 0.01 * weights + 0.99 * old_target)


@pytest.mark.parametrize("infers", [True, False])
def test_two_boards_with_the_same_viewers_learn_to_show_different_ads(infers):
    """One view always sells, so the best is each ad once: 20 x (1 + 0.8). Alone, both prefer the first."""
    episode = Episode(np.ones((1, 2, 20), bool), np.ones((1, 2, 20), np.float32), np.zeros((1, 20, 2)))
    market = Market(np.ones((20, 2), np.float32), np.array([1, 0.8], np.float32))
    settings = Settings(infers_policies=infers, episodes=120, updates_an_episode=2)

    *_, (policy, _) = train_maddpg([episode], market, settings)

    assert profits([episode], market, independent_greedy) == pytest.approx(20)
    assert profits([episode], market, policy) == pytest.approx(36)


@pytest.fixture(scope="module")
def trained():
    random = np.random.default_rng(0)
    chances = random.random((12, 36, 4, 60), np.float32) ** 30
    episodes = [Episode(random.random(each.shape) < each, each, np.zeros((36, 60, 2))) for each in chances]
    market = Market.generate(random, 60, 4)
    *_, (policy, _) = train_maddpg(episodes[:8], market, Settings(episodes=15))
    return episodes[8:], market, policy


def test_it_comes_close_to_greedy_on_episodes_that_it_has_not_played(trained):
    *game, policy = trained
    learned, greedy, rotation = (
        profits(*game, each).sum() for each in (policy, CoordinatedGreedy(), Rotation())
    )

    assert learned > 0.97 * greedy
    assert learned > 1.1 * rotation


def test_a_stored_policy_finds_its_boards_in_any_order_and_a_new_one_is_greedy(trained):
    [episode, *_], market, policy = trained
    roster, nothing = Roster(np.arange(60), np.arange(4) + 40, np.arange(4)), np.zeros(0)
    settings = {"timezone": "UTC", "grid": {"south": 0, "west": 0, "rows": 1, "columns": 1}}
    served = Served("paper", pack(roster, Predictor(nothing, {}), nothing, policy), settings)
    backwards, strangers = (
        served.policy(Roster(roster.vehicles, boards, roster.products))
        for boards in (roster.boards[::-1], roster.boards + 10)
    )
    mirrored = episode.only(np.arange(4)[::-1], np.arange(60))

    expected = [turn.choices.tolist() for turn in play(episode, market, policy)]
    assert [turn.choices[::-1].tolist() for turn in play(mirrored, market, backwards)] == expected
    assert profits([episode], market, strangers) == profits([episode], market, independent_greedy)

"""Training both forms on recorded traffic, and playing them against the rules on later traffic, as on air."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from waypost.learning.results import Progress, no_progress, paired_margin
from waypost.learning.switching import maddpg
from waypost.learning.switching.actor import Actor, network_bidder
from waypost.learning.switching.actor_training import train_actor
from waypost.learning.switching.bound import upper_bound
from waypost.learning.switching.episodes import (
    ON_AIR_LAG_SECONDS,
    Mobility,
    Split,
    build_episodes,
    calibration,
    prediction_figures,
)
from waypost.learning.switching.game import Episode, Market, Policy, profits
from waypost.learning.switching.paper_policy import PaperPolicy
from waypost.learning.switching.predictor import Predictor
from waypost.learning.switching.rules import CoordinatedGreedy, Rotation, at_random, independent_greedy
from waypost.learning.switching.semi_markov import WithinSight
from waypost.learning.switching.serving import SIMPLE_RULE
from waypost.learning.switching.sites import Sights, seen_at
from waypost.learning.switching.sweeps import Part, Size, Sweeps, sweep
from waypost.learning.switching.traffic import TICKS_A_SLICE, Traffic

ROUNDS_AN_EPISODE, MOST_ROUNDS = 2, 24
PAPER_FORMS = {
    "paper": maddpg.Settings(),
    "paper_without_inference": maddpg.Settings(infers_policies=False),
    "independent_ddpg": maddpg.Settings(infers_policies=False, centralised=False),
}
PAPER_PLAYS_AN_EPISODE = 3
"""A short recording has little to teach, so it is played fewer times."""
SMALL_NETWORK = Size(boards=8, products=6, vehicles=80)
SWEEP_EPISODES = 5


@dataclass
class Study:
    traffic: Traffic
    split: Split
    boards: Sights
    market: Market
    predictor: Predictor

    def fit_default(self, progress: Progress = no_progress) -> list[float]:
        """Sets `actor_weights`, and gives the critic's loss in each round."""
        rounds, losses = min(ROUNDS_AN_EPISODE * len(self._training), MOST_ROUNDS), []
        for weights, loss in train_actor(self._training, self.market, rounds):
            self.actor_weights = weights
            losses.append(loss)
            progress(len(losses) / rounds, "Training the actor")
        return losses

    def fit_paper(
        self, progress: Progress = no_progress, form: str = "paper"
    ) -> tuple[PaperPolicy, list[float]]:
        """Also gives its learning curve."""
        settings, steps = self._budgeted(form), []
        for step in maddpg.train_maddpg(self._training, self.market, settings):
            steps.append(step)
            progress(len(steps) / settings.episodes, "Training the paper's form")
        return steps[-1][0], [earned for _, earned in steps]

    def _budgeted(self, form: str) -> maddpg.Settings:
        settings = PAPER_FORMS[form]
        return replace(
            settings, episodes=min(PAPER_PLAYS_AN_EPISODE * len(self._training), settings.episodes)
        )

    def _episodes(self, starts: np.ndarray, mobility: Mobility) -> list[Episode]:
        return build_episodes(self.traffic, starts, self.boards, mobility, ON_AIR_LAG_SECONDS)

    @cached_property
    def _training(self) -> list[Episode]:
        return self._episodes(self.split.training, self.predictor)

    @cached_property
    def _test(self) -> list[Episode]:
        return self._episodes(self.split.test, self.predictor)

    @cached_property
    def _semi_markov_test(self) -> list[Episode]:
        return self._episodes(self.split.test, WithinSight.fit(self.traffic, self.split.ticks, self.boards))

    def usual_chances(self, zone: ZoneInfo) -> np.ndarray:
        """(local hour, the predictor's sites, vehicles): the share of the hour's slices with a pass."""
        starts, sights = self.split.ticks[::TICKS_A_SLICE], Sights(self.predictor.sites)
        hours = np.array([datetime.fromtimestamp(start, zone).hour for start in starts.tolist()])
        usual = np.zeros((24, len(sights.keys), self.traffic.vehicles), np.float16)
        for hour in np.unique(hours):
            usual[hour] = seen_at(sights, self.traffic, starts[hours == hour]).mean(axis=0, dtype=np.float32)
        return usual

    def score(
        self, paper_forms: dict[str, PaperPolicy], *, every_rule: bool
    ) -> tuple[dict[str, dict[str, float]], dict[str, float]]:
        """Each policy's figures on the test episodes, and the margins of their gaps to the simple rule."""
        policies = self._policies() | paper_forms
        if every_rule:
            policies |= {"independent_greedy": independent_greedy, "random": at_random(0)}
        earned = {name: profits(self._test, self.market, policy) for name, policy in policies.items()}
        if every_rule:
            earned["upper_bound"] = np.array([upper_bound(episode, self.market) for episode in self._test])
        figures = {
            name: {"profit": float(each.mean()), "vs_rotation": _ratio(each, earned["rotation"])}
            for name, each in earned.items()
        }
        if every_rule:
            weights = np.random.default_rng(0).uniform(1, 5, self.market.products)
            bound = {
                name: profits(self._test, self.market, policy, weights)
                for name, policy in self._policies().items()
            }
            for name, each in bound.items():
                figures[name]["quota_vs_rotation"] = _ratio(each, bound["rotation"])
        figures["default"] |= prediction_figures(self._test)
        if paper_forms:
            figures["paper"] |= prediction_figures(self._semi_markov_test)
        return figures, {name: paired_margin(each, earned[SIMPLE_RULE]) for name, each in earned.items()}

    def calibration(self, *, with_paper: bool) -> dict[str, list[dict[str, Any]]]:
        paper = {"paper": calibration(self._semi_markov_test)} if with_paper else {}
        return {"default": calibration(self._test), **paper}

    def sweeps(self) -> Sweeps:
        """Profit with a random part of the boards, products or vehicles. The actor is not retrained."""
        return sweep(self._whole, self._whole, lambda part: self._profits(part, {}, SWEEP_EPISODES))

    def paper_sweeps(self, progress: Progress = no_progress) -> Sweeps:
        """The same with the paper's form, which must be trained for each size, and so on a small network."""

        def with_paper(part: Part) -> dict[str, float]:
            training, market = part.episodes(self._training), part.market(self.market)
            *_, (policy, _) = maddpg.train_maddpg(training, market, self._budgeted("paper"))
            return self._profits(part, {"paper": policy}, len(self._test))

        return sweep(self._whole, Size(*map(min, self._whole, SMALL_NETWORK)), with_paper, progress)

    @property
    def _whole(self) -> Size:
        return Size(len(self.boards.keys), self.market.products, self.traffic.vehicles)

    def _policies(self) -> dict[str, Policy]:
        actor = Actor(network_bidder(self.actor_weights))
        return {"default": actor, SIMPLE_RULE: CoordinatedGreedy(), "rotation": Rotation()}

    def _profits(self, part: Part, others: dict[str, Policy], episodes: int) -> dict[str, float]:
        test, market = part.episodes(self._test[:episodes]), part.market(self.market)
        policies = self._policies() | others
        return {name: float(profits(test, market, policy).mean()) for name, policy in policies.items()}


def _ratio(earned: np.ndarray, baseline: np.ndarray) -> float:
    return float(earned.sum() / baseline.sum()) if baseline.sum() else 1.0

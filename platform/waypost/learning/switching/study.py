"""Training both forms on recorded traffic, and playing them against the rules on later traffic."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from waypost.learning.results import Progress, no_progress, paired_margin, part_of
from waypost.learning.switching import maddpg
from waypost.learning.switching.actor import Actor, network_bidder
from waypost.learning.switching.actor_training import train_actor
from waypost.learning.switching.bound import upper_bound
from waypost.learning.switching.episodes import Split, build_episodes, calibration, prediction_figures
from waypost.learning.switching.game import Episode, Market, Policy, profits
from waypost.learning.switching.maddpg_training import train_maddpg
from waypost.learning.switching.paper_policy import PaperPolicy
from waypost.learning.switching.predictor import Predictor
from waypost.learning.switching.predictor_training import fit_predictor
from waypost.learning.switching.rules import CoordinatedGreedy, Rotation, at_random, independent_greedy
from waypost.learning.switching.semi_markov import SemiMarkov
from waypost.learning.switching.sweeps import Part, Size, Sweeps, sweep
from waypost.learning.switching.traffic import TICKS_A_SLICE, Traffic, visits

ROUNDS_AN_EPISODE, MOST_ROUNDS = 2, 24
PAPER = maddpg.Settings(hidden=32, panel=100)
PAPER_FORMS = {
    "paper": PAPER,
    "paper_without_inference": replace(PAPER, infers_policies=False),
    "independent_ddpg": replace(PAPER, infers_policies=False, centralised=False),
}
PAPER_UPDATES_AN_EPISODE, MOST_PAPER_UPDATES = 12, 200
SMALL_NETWORK = Size(boards=8, products=6, vehicles=80)
SWEEP_EPISODES = 5


@dataclass
class Study:
    traffic: Traffic
    split: Split
    board_cells: np.ndarray
    watched_cells: np.ndarray
    """Those to predict passes for: the boards', and any where a board may be added."""
    market: Market

    def fit_default(self, progress: Progress = no_progress) -> dict[str, list[float]]:
        """Sets `predictor` and `actor_weights`, and gives their learning curves."""
        self.predictor: Predictor
        self.predictor, errors = fit_predictor(
            self.traffic, self.split.ticks, self.watched_cells, progress=part_of(progress, 0, 0.8)
        )
        episodes = build_episodes(self.traffic, self.split.training, self.board_cells, self.predictor)
        rounds, losses = min(ROUNDS_AN_EPISODE * len(episodes), MOST_ROUNDS), []
        for weights, loss in train_actor(episodes, self.market, rounds):
            self.actor_weights = weights
            losses.append(loss)
            progress(0.8 + 0.2 * len(losses) / rounds, "Training the actor")
        return {"Traffic prediction: Brier score in training": errors, "Critic: loss": losses}

    def fit_paper(
        self, progress: Progress = no_progress, effort: int = 1, form: str = "paper"
    ) -> tuple[PaperPolicy, list[float]]:
        return train_maddpg(
            self._paper_training, self.market, self._budgeted(form, effort), progress=progress
        )

    def _budgeted(self, form: str, effort: int = 1) -> maddpg.Settings:
        updates = effort * min(PAPER_UPDATES_AN_EPISODE * len(self.split.training), MOST_PAPER_UPDATES)
        return replace(PAPER_FORMS[form], updates=updates)

    @cached_property
    def semi_markov(self) -> SemiMarkov:
        return SemiMarkov.fit(self.traffic, self.split.ticks, self.watched_cells)

    @cached_property
    def _paper_training(self) -> list[Episode]:
        return build_episodes(self.traffic, self.split.training, self.board_cells, self.semi_markov)

    @cached_property
    def _paper_test(self) -> list[Episode]:
        return build_episodes(self.traffic, self.split.test, self.board_cells, self.semi_markov)

    @cached_property
    def _test(self) -> list[Episode]:
        return build_episodes(self.traffic, self.split.test, self.board_cells, self.predictor)

    def usual_chances(self, zone: ZoneInfo) -> np.ndarray:
        """(local hour, watched cells, vehicles): the share of the hour's slices with a pass."""
        starts = self.split.ticks[::TICKS_A_SLICE]
        hours = np.array([datetime.fromtimestamp(start, zone).hour for start in starts.tolist()])
        usual = np.zeros((24, len(self.watched_cells), self.traffic.vehicles), np.float16)
        for hour in np.unique(hours):
            usual[hour] = visits(self.traffic.paths(starts[hours == hour]), self.watched_cells).mean(axis=0).T
        return usual

    def actor(self) -> Actor:
        return Actor(network_bidder(self.actor_weights))

    def score(
        self, paper_forms: dict[str, PaperPolicy], *, every_rule: bool
    ) -> tuple[dict[str, dict[str, float]], dict[str, float]]:
        """Each policy's figures on the test episodes, and the margins of their differences from rotation."""
        policies: dict[str, Policy] = {"default": self.actor(), "rotation": Rotation()}
        if every_rule:
            policies |= {"greedy": CoordinatedGreedy(), "independent_greedy": independent_greedy}
            policies["random"] = at_random(0)
        earned = {name: profits(self._test, self.market, policy) for name, policy in policies.items()}
        earned |= {
            name: profits(self._paper_test, self.market, policy) for name, policy in paper_forms.items()
        }
        if every_rule:
            earned["upper_bound"] = np.array([upper_bound(episode, self.market) for episode in self._test])
        rotation = earned["rotation"]
        figures = {
            name: {"profit": float(each.mean()), "vs_rotation": _ratio(each, rotation)}
            for name, each in earned.items()
        }
        if every_rule:
            weights = np.random.default_rng(0).uniform(1, 5, self.market.products)
            names = ("default", "greedy", "rotation")
            bound = {name: profits(self._test, self.market, policies[name], weights) for name in names}
            for name, each in bound.items():
                figures[name]["quota_vs_rotation"] = _ratio(each, bound["rotation"])
        figures["default"] |= prediction_figures(self._test)
        if paper_forms:
            figures["paper"] |= prediction_figures(self._paper_test)
        return figures, {name: paired_margin(each, rotation) for name, each in earned.items()}

    def calibration(self, *, with_paper: bool) -> dict[str, list[dict[str, Any]]]:
        paper = {"paper": calibration(self._paper_test)} if with_paper else {}
        return {"default": calibration(self._test), **paper}

    def sweeps(self) -> Sweeps:
        """Profit with a random part of the boards, products or vehicles. The actor is not retrained."""
        return sweep(self._whole, self._whole, self._rule_profits)

    def paper_sweeps(self, progress: Progress = no_progress) -> Sweeps:
        """The same with the paper's form, which must be trained for each size, and so on a small network."""
        small = Size(*map(min, self._whole, SMALL_NETWORK))

        def with_paper(part: Part) -> dict[str, float]:
            training, test = map(part.episodes, (self._paper_training, self._paper_test[:SWEEP_EPISODES]))
            market, earned = part.market(self.market), self._rule_profits(part)
            for form in ("paper", "paper_without_inference"):
                policy, _ = train_maddpg(training, market, self._budgeted(form))
                earned[form] = float(profits(test, market, policy).mean())
            return earned

        return sweep(self._whole, small, with_paper, progress)

    @property
    def _whole(self) -> Size:
        return Size(len(self.board_cells), self.market.products, self.traffic.vehicles)

    def _rule_profits(self, part: Part) -> dict[str, float]:
        episodes, market = part.episodes(self._test[:SWEEP_EPISODES]), part.market(self.market)
        policies: dict[str, Policy] = {
            "default": self.actor(),
            "greedy": CoordinatedGreedy(),
            "rotation": Rotation(),
        }
        return {name: float(profits(episodes, market, policy).mean()) for name, policy in policies.items()}


def _ratio(earned: np.ndarray, baseline: np.ndarray) -> float:
    return float(earned.sum() / baseline.sum()) if baseline.sum() else 1.0

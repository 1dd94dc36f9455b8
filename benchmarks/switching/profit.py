"""Simulated profit and prediction on the large scenario, as means over the seeds."""

from itertools import product

import numpy as np

from benchmarks.switching.city import LARGE, SEEDS, City
from waypost.learning.switching.actor import Actor, network_bidder
from waypost.learning.switching.actor_training import train_actor
from waypost.learning.switching.episodes import ON_AIR_LAG_SECONDS, build_episodes, prediction_figures
from waypost.learning.switching.game import profits
from waypost.learning.switching.rules import CoordinatedGreedy, Rotation
from waypost.learning.switching.semi_markov import SemiMarkov
from waypost.learning.switching.sites import Cells
from waypost.learning.switching.study import MOST_ROUNDS


def measure(city: City) -> dict[str, float]:
    cells = Cells(city.predictor.sites)
    semi_markov = SemiMarkov.fit(city.traffic, city.split.ticks, cells.keys)
    paper_test = build_episodes(city.traffic, city.split.test, cells, semi_markov)
    on_air = build_episodes(city.traffic, city.split.test, cells, city.predictor, ON_AIR_LAG_SECONDS)
    by_seed = []
    for seed in SEEDS:
        scenario = city.scenario(LARGE, seed)
        market, test = scenario.market, scenario.part_of(city.test)
        *_, (weights, _) = train_actor(scenario.part_of(city.training), market, MOST_ROUNDS, seed)
        figures: dict[str, float] = {}
        lagged = scenario.part_of(on_air)
        for (timing, episodes), (rule, quotas) in product(
            (("", test), ("on_air_", lagged)), (("", None), ("quota_", scenario.quota_weights))
        ):
            actor, greedy, rotation = (
                profits(episodes, market, policy, quotas).sum()
                for policy in (Actor(network_bidder(weights)), CoordinatedGreedy(), Rotation())
            )
            figures |= {
                f"{timing}{rule}profit_vs_rotation": actor / rotation,
                f"{timing}{rule}profit_vs_greedy": actor / greedy,
            }
        learned, paper = prediction_figures(test), prediction_figures(scenario.part_of(paper_test))
        figures |= learned | {f"paper_{name}": value for name, value in paper.items()}
        figures |= {f"on_air_{name}": value for name, value in prediction_figures(lagged).items()}
        by_seed.append(figures | {"brier_under_paper": 1 - learned["brier"] / paper["brier"]})
    return {name: float(np.mean([figures[name] for figures in by_seed])) for name in by_seed[0]}

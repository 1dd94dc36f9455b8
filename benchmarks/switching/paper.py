"""The paper's form: its profit, its learning curves, and what its central critic and policy inference add."""

import numpy as np
from scipy.stats import sem, t

from benchmarks.switching.city import LARGE, SEEDS, SMALL, City, Size
from waypost.learning.switching.game import Policy, profits
from waypost.learning.switching.maddpg import train_maddpg
from waypost.learning.switching.rules import CoordinatedGreedy, Rotation, independent_greedy
from waypost.learning.switching.study import PAPER_FORMS

MORE_SEEDS = range(5)
"""Three are too few for an interval."""
CURVE_EPISODES = (1, 3, 10, 20)


def measure(city: City) -> dict[str, float]:
    figures: dict[str, float] = {}
    for label, size in (("small", SMALL), ("large", LARGE)):
        by_seed = [_over_greedy(city, size, seed) for seed in MORE_SEEDS]
        earned = {name: np.array([each[name] for each in by_seed]) for name in by_seed[0]}
        if size == SMALL:
            paper, rotation = (earned[name][list(SEEDS)] for name in ("paper", "rotation"))
            figures |= {"maddpg_vs_greedy": paper.mean(), "maddpg_vs_rotation": (paper / rotation).mean()}
        earned |= {
            "gain_of_central_critic": earned["paper_without_inference"] - earned["independent_ddpg"],
            "gain_of_inference": earned["paper"] - earned["paper_without_inference"],
            "gain_on_independent_ddpg": earned["paper"] - earned["independent_ddpg"],
            "gain_on_independent_greedy": earned["paper"] - earned["independent_greedy"],
        }
        for name, values in earned.items():
            figures[f"{label}_{name}"] = values.mean()
            figures[f"{label}_{name}_margin"] = t.ppf(0.975, len(values) - 1) * sem(values)
    return figures


def _over_greedy(city: City, size: Size, seed: int) -> dict[str, float]:
    scenario = city.scenario(size, seed)
    market, training, test = scenario.market, scenario.part_of(city.training), scenario.part_of(city.test)
    policies: dict[str, Policy] = {"rotation": Rotation(), "independent_greedy": independent_greedy}
    for form, settings in PAPER_FORMS.items():
        steps = [policy for policy, _ in train_maddpg(training, market, settings, seed)]
        policies[form] = steps[-1]
        if form == "paper":
            policies |= {f"paper_after_{played}": steps[played - 1] for played in CURVE_EPISODES}
    greedy = profits(test, market, CoordinatedGreedy()).sum()
    return {name: profits(test, market, policy).sum() / greedy for name, policy in policies.items()}

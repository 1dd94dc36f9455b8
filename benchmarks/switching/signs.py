"""What `waypost evaluate switching` does, on real sign locations: views within sight, decided as on air."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.switching.city import LARGE, SEEDS, City
from waypost.learning.switching.game import Market
from waypost.learning.switching.predictor_training import fit_predictor
from waypost.learning.switching.sites import Sights
from waypost.learning.switching.study import Study

SIGNS = "inventory/sf_general_advertising_signs.csv"


def measure(city: City, data: Path | None) -> dict[str, float]:
    """Each seed draws 50 of the signs. The file gives no directions, so they are seen from all sides."""
    if not (data and (data / SIGNS).exists()):
        return {}
    signs = pd.read_csv(data / SIGNS)
    keys, randoms = Sights.of(signs["lat"], signs["lon"]).keys, list(map(np.random.default_rng, SEEDS))
    networks = [random.permutation(keys)[: LARGE.boards] for random in randoms]
    predictor, _ = fit_predictor(city.traffic, city.split.ticks, Sights(np.unique(networks)))
    by_seed, sweeps = [], []
    for random, boards in zip(randoms, networks, strict=True):
        market = Market.generate(random, city.traffic.vehicles, LARGE.products)
        study = Study(city.traffic, city.split, Sights(boards), market, predictor)
        study.fit_default()
        figures, _ = study.score({"paper": study.fit_paper()[0]}, every_rule=True)
        by_seed.append(
            {
                f"signs_{policy}_{name}": value
                for policy, its in figures.items()
                for name, value in its.items()
                if name != "profit"
            }
        )
        rows = [row for series in study.paper_sweeps().values() for row in series]
        sweeps.append([row["paper"] / row["rotation"] for row in rows])
    return pd.DataFrame(by_seed).mean().to_dict() | {
        "sweep_least_maddpg_vs_rotation": np.mean(sweeps, axis=0).min(),
        "sweep_most_maddpg_vs_rotation": np.mean(sweeps, axis=0).max(),
        "sweep_worst_run_vs_rotation": np.min(sweeps),
    }

"""A stored model of either form, put to work on vehicles, boards and products that are known by their ids."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from waypost.learning.switching.actor import Actor, network_bidder
from waypost.learning.switching.episodes import Mobility
from waypost.learning.switching.game import Market, Policy, Situation
from waypost.learning.switching.networks import Networks
from waypost.learning.switching.paper_policy import PaperPolicy
from waypost.learning.switching.predictor import Predictor
from waypost.learning.switching.semi_markov import SemiMarkov
from waypost.learning.switching.traffic import Grid, index_in, take_known, take_table


@dataclass(frozen=True)
class Roster:
    """The id of each vehicle, board and product, in the order of the arrays."""

    vehicles: np.ndarray
    boards: np.ndarray
    products: np.ndarray


def pack_default(predictor: Predictor, actor_weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return _prefixed("mobility", predictor.weights) | _prefixed("actor", actor_weights)


def pack_paper(mobility: SemiMarkov, policy: PaperPolicy) -> dict[str, np.ndarray]:
    tables = {"states": mobility.states, "table": mobility.table}
    return (
        _prefixed("mobility", tables) | _prefixed("actor", policy.actors._asdict()) | {"panel": policy.panel}
    )


def pack_setting(roster: Roster, cells: np.ndarray, usual_chances: np.ndarray) -> dict[str, np.ndarray]:
    return _prefixed("roster", asdict(roster)) | {"cells": cells, "usual": usual_chances}


def _prefixed(prefix: str, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


class Served:
    def __init__(self, variant: str, arrays: dict[str, np.ndarray], settings: dict[str, Any]) -> None:
        self._is_paper, self._arrays = variant == "paper", arrays
        self.grid, self.cells = Grid(**settings["grid"]), arrays["cells"]
        self._zone = ZoneInfo(settings["timezone"])
        self.trained_on = Roster(**self._part("roster"))

    def mobility(self, vehicles: np.ndarray) -> Mobility:
        if not self._is_paper:
            return Predictor(self.cells, self._part("mobility"))
        numbers = index_in(self.trained_on.vehicles, vehicles)
        return SemiMarkov(self.cells, **self._part("mobility"), renumbering=numbers)

    def usual_chances(self, start: datetime, cells: np.ndarray) -> np.ndarray:
        """(cells, the vehicles that it was trained on), in a slice at that hour of the day."""
        hour = start.astimezone(self._zone).hour
        return take_known(self._arrays["usual"][hour], index_in(self.cells, cells), axis=0).astype(np.float32)

    def policy(self, roster: Roster) -> Policy:
        if not self._is_paper:
            return Actor(network_bidder(self._part("actor")))
        # The paper's actors read one fixed layout, so the situation is recast in it. What they never met
        # is invisible to them, and has a logit of zero.
        known, panel = self.trained_on, self._arrays["panel"]
        actors = PaperPolicy(Networks(**self._part("actor")), np.arange(len(panel)))
        vehicles = index_in(roster.vehicles, known.vehicles[panel])
        boards, products = index_in(roster.boards, known.boards), index_in(roster.products, known.products)

        def choose(situation: Situation) -> np.ndarray:
            market = situation.market
            recast = replace(
                situation,
                market=Market(
                    take_table(market.match, vehicles, products), take_known(market.profit, products, 0)
                ),
                chances=take_table(situation.chances, boards, vehicles),
                positions=take_known(situation.positions, vehicles, axis=0),
                views=take_table(situation.views, vehicles, products),
            )
            back = index_in(known.boards, roster.boards), index_in(known.products, roster.products)
            handicaps = 0 if situation.handicaps is None else situation.handicaps
            return (take_table(actors.logits(recast), *back) - handicaps).argmax(axis=1)

        return choose

    def _part(self, prefix: str) -> dict[str, np.ndarray]:
        return {
            name.partition("/")[2]: each
            for name, each in self._arrays.items()
            if name.startswith(f"{prefix}/")
        }

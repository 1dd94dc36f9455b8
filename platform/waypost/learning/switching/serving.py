"""A stored model of either form, put to work on vehicles, boards and products that are known by their ids."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from waypost.learning.switching.actor import Actor, greedy_bidder, network_bidder
from waypost.learning.switching.episodes import Mobility
from waypost.learning.switching.game import Policy, Situation
from waypost.learning.switching.paper_policy import Observer, PaperPolicy
from waypost.learning.switching.predictor import Predictor
from waypost.learning.switching.semi_markov import SemiMarkov
from waypost.learning.switching.sites import Sights
from waypost.learning.switching.traffic import Grid, index_in, take_known, take_table

SIMPLE_RULE = "greedy"


@dataclass(frozen=True)
class Roster:
    """The id of each vehicle, board and product, in the order of the arrays."""

    vehicles: np.ndarray
    boards: np.ndarray
    products: np.ndarray


def pack(
    roster: Roster,
    predictor: Predictor,
    usual_chances: np.ndarray,
    actor: dict[str, np.ndarray] | PaperPolicy,
) -> dict[str, np.ndarray]:
    if isinstance(actor, PaperPolicy):
        actor = vars(actor.observer) | {f"layer {at}": layer for at, layer in enumerate(actor.layers)}
    parts = {"roster": asdict(roster), "mobility": predictor.weights, "actor": actor}
    arrays = {f"{part}/{name}": array for part, arrays in parts.items() for name, array in arrays.items()}
    return arrays | {"sites": predictor.sites, "usual": usual_chances}


class Served:
    def __init__(self, form: str, arrays: dict[str, np.ndarray], settings: dict[str, Any]) -> None:
        """`form` is the variant that was trained, or the simple rule, which takes only the predictor."""
        self.form, self._arrays = form, arrays
        self.grid, self._sites = Grid(**settings["grid"]), arrays["sites"]
        self._zone, self._knows_cells = ZoneInfo(settings["timezone"]), settings.get("by_cell", False)
        self.trained_on = Roster(**self._part("roster"))

    def sites_of(self, sights: Sights) -> np.ndarray:
        """The keys by which it knows these faces."""
        return sights.cells(self.grid) if self._knows_cells else sights.keys

    def mobility(self, vehicles: np.ndarray) -> Mobility:
        if "mobility/table" not in self._arrays:
            return Predictor(self._sites, self._part("mobility"))
        numbers = index_in(self.trained_on.vehicles, vehicles)
        return SemiMarkov(self._sites, **self._part("mobility"), renumbering=numbers)

    def usual_chances(self, start: datetime, sights: Sights) -> np.ndarray:
        """(faces, the vehicles that it was trained on), in a slice at that hour of the day."""
        hour, rows = start.astimezone(self._zone).hour, index_in(self._sites, self.sites_of(sights))
        return take_known(self._arrays["usual"][hour], rows, axis=0).astype(np.float32)

    def policy(self, roster: Roster) -> Policy:
        actor = self._part("actor")
        if self.form == SIMPLE_RULE:
            return Actor(greedy_bidder)
        if self.form != "paper":
            return Actor(network_bidder(actor))
        if "panel" in self._arrays:
            return lambda situation: (self._panel_logits(roster, situation) - situation.handicap).argmax(1)
        observer = Observer(actor.pop("overlap"), actor.pop("least_scale"))
        policy = PaperPolicy(observer, [actor[name] for name in sorted(actor)])
        return policy.on(index_in(self.trained_on.boards, roster.boards))

    def _panel_logits(self, roster: Roster, situation: Situation) -> np.ndarray:
        """The paper's form in files of formats 1 and 2 observes a panel of vehicles, one by one.

        What it never met is invisible to it, and has a logit of zero.
        """
        known, actor = self.trained_on, self._part("actor")
        vehicles = index_in(roster.vehicles, known.vehicles[self._arrays["panel"]])
        boards, products = index_in(roster.boards, known.boards), index_in(roster.products, known.products)
        would_buy = take_table(1 - situation.market.unsold(situation.views + 1), vehicles, products)
        shared = np.concatenate([take_known(situation.positions, vehicles, axis=0), would_buy], axis=None)
        hidden = take_table(situation.chances, boards, vehicles)[:, None] @ actor["own"] + actor["first_bias"]
        hidden = hidden + (shared @ actor["shared"]).reshape(hidden.shape)
        for layer in ("second", "last"):
            hidden = np.maximum(hidden, 0) @ actor[layer] + actor[f"{layer}_bias"]
        back = index_in(known.boards, roster.boards), index_in(known.products, roster.products)
        return take_table(hidden[:, 0], *back)

    def _part(self, prefix: str) -> dict[str, np.ndarray]:
        return {
            name.partition("/")[2]: each
            for name, each in self._arrays.items()
            if name.startswith(f"{prefix}/")
        }

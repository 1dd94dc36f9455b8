"""Every face scored for one advertiser, by the live model or, while there is none, by the repeat rule."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from ooh_market.advertisers.models import Advertiser
from ooh_market.recommendations.history import History, as_buyer, booked_lines, current_history
from waypost.jobs.model_files import LoadedModel, live_model
from waypost.learning.media import rules
from waypost.learning.media.ledger import Faces
from waypost.learning.media.scoring import Model, Scorer
from waypost.learning.media.terms import Situation

RULE_SPREAD = 5
"""The rule gives only an order. Its first face counts as e to this power times as likely as its last."""


@dataclass(frozen=True, eq=False)
class Ranking:
    face_ids: np.ndarray
    situation: Situation
    scorer: Scorer | None
    is_door_known: bool

    @cached_property
    def logits(self) -> np.ndarray:
        if self.scorer:
            return self.scorer.scores(self.situation).astype(float)
        standing = rules.repeat(self.situation)
        return RULE_SPREAD * standing / standing.max(initial=1)

    @cached_property
    def chances(self) -> np.ndarray:
        """For each face, the chance that it is the advertiser's next, were all of them free."""
        odds = np.exp(self.logits - self.logits.max(initial=-np.inf))
        return odds / odds.sum()

    @cached_property
    def best_first(self) -> np.ndarray:
        return np.argsort(-self.logits, kind="stable")


class Recommender:
    """The history and the model as they stand now, for one advertiser or many."""

    def __init__(self) -> None:
        self.history: History = current_history()
        model = live_model("media")
        self.scorer = _scorer(model, self.history.market.faces) if model else None

    def rank(self, advertiser: Advertiser) -> Ranking:
        buyer, agency = as_buyer(advertiser), advertiser.bought_through
        if (
            agency
            and booked_lines()
            .filter(contract__advertiser=advertiser)
            .exclude(contract__agency=agency)
            .exists()
        ):
            # The lists and their reasons would tell the agency what its client has bought without it.
            buyer = replace(buyer, key="", name="")
        return Ranking(
            self.history.face_ids,
            Situation(self.history.market, buyer),
            self.scorer,
            advertiser.is_door_known,
        )


@lru_cache(maxsize=1)
def _scorer(model: LoadedModel, faces: Faces) -> Scorer:
    return Scorer(Model(model.arrays, model.settings["words"]), faces)

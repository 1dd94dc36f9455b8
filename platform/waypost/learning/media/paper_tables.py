"""The paper's Tables 3 and 4, by its own protocol: each advertiser's last booking is held out.

Other advertisers' later bookings are then in training, so these figures flatter beside those split by time.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from waypost.learning.media.cases import build_cases
from waypost.learning.media.ledger import Ledger
from waypost.learning.media.measures import TOP, Outcomes, rank_bookings
from waypost.learning.media.rules import RULES, fit_cf_if
from waypost.learning.media.training import FORMS, fitted
from waypost.learning.results import Progress

MOST_HELD_OUT, MOST_TRAINED_ON = 400, 3000


def paper_tables(
    ledger: Ledger, epochs: Mapping[str, int], cf_if_settings: tuple[int, float], progress: Progress
) -> dict[str, Any]:
    _, from_end, bookings = np.unique(ledger.buyer[::-1], return_index=True, return_counts=True)
    last = len(ledger) - 1 - from_end
    known, newcomers = (np.sort(last[chosen])[-MOST_HELD_OUT:] for chosen in (bookings > 1, bookings == 1))
    if not len(known):
        return {}
    # An advertiser's only booking is its last, so the newcomers are wholly out of training.
    earlier = ledger.only(np.setdiff1d(np.arange(len(ledger)), last))
    cases = build_cases(earlier, MOST_TRAINED_ON)
    rankers = {}
    for number, (name, form) in enumerate(FORMS.items()):
        progress(number / len(FORMS), f"The paper's tables: {name}")
        rankers[name] = [fitted(form, earlier, cases, epochs[name])[0].ranker()]
    rankers["cf_if"] = [fit_cf_if(earlier, *cf_if_settings)]
    rankers |= {name: [rule] for name, rule in RULES.items()}

    def table(rows: np.ndarray) -> dict[str, dict[str, float]]:
        return {name: _figures(name, each) for name, each in rank_bookings(ledger, rows, rankers).items()}

    return {"leave_last_out": table(known), "cold_start": table(newcomers) if len(newcomers) else {}}


def _figures(name: str, outcome: Outcomes) -> dict[str, float]:
    """With one booking held out, P@3 is at most a third. Only a classifier has a recall."""
    figures = {
        "precision_at_3": outcome.hits().mean() / TOP,
        "map_at_3": ((outcome.rank <= TOP) / outcome.rank).mean(),
    }
    if name in FORMS and FORMS[name].sampler:
        figures |= {"recall": outcome.flagged.mean(), "share_flagged": outcome.share_flagged.mean()}
    return {measure: float(value) for measure, value in figures.items()}

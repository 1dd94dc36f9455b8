"""Predict each click, then learn from it, in time order."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from waypost.learning.results import Backtest, Progress, no_progress, paired_margin
from waypost.learning.trips.baselines import ItemNeighbours, Popularity, RandomRanker, Untaught
from waypost.learning.trips.default import DefaultRanker
from waypost.learning.trips.features import FEATURES, Features
from waypost.learning.trips.paper import PaperRanker
from waypost.learning.trips.signals import BOX, PAGE, Context, Lesson, Ranker, Signal

FEWEST_CLICKS = 50
MOST_CLICKS, MOST_SCORED, MOST_TUNED_ON = 50_000, 5_000, 1_000
"""A long log is cut to its end, and sampled evenly, so that a backtest takes about a minute at most."""
WARM_UP = 0.4


def backtest(features: Features, log: Sequence[Lesson], progress: Progress = no_progress) -> Backtest:
    # A wish or a request follows a click on the same trip, so predicting it would prove nothing.
    clicks = [(signal, history) for signal, history in log if _is_first_sight(signal, history)][-MOST_CLICKS:]
    if len(clicks) < FEWEST_CLICKS:
        return Backtest({}, f"Too few clicks to test on: {len(clicks)}, where it takes {FEWEST_CLICKS}.")
    start, trip_count = int(len(clicks) * WARM_UP), features.trip_count
    progress(0, "Tuning item-kNN")
    neighbours, paper = ItemNeighbours(trip_count), PaperRanker(features)
    neighbours.choice = _tune_neighbours(trip_count, clicks[:start])
    rankers: dict[str, Ranker] = {
        "default": DefaultRanker(features),
        "paper": paper,
        "item_knn": neighbours,
        "popularity": Popularity(trip_count),
        "random": RandomRanker(trip_count),
        "before_learning": Untaught(DefaultRanker(features)),
    }
    scored = _sample(start, len(clicks), MOST_SCORED)
    box, main = {}, {}
    for done, (name, ranker) in enumerate(rankers.items(), 1):
        progress(done / (len(rankers) + 1), f"Replaying the clicks: {name.replace('_', '-')}")
        main[name], box[name] = replay(ranker, clicks, scored).T
    box["paper_by_group"] = main["paper"]

    details: dict[str, Any] = {
        "clicks_scored": len(scored),
        "paper_weights": dict(zip(FEATURES, paper.weights.tolist(), strict=True)),
        "margin_over_item_knn": paired_margin(box["default"] <= BOX, box["item_knn"] <= BOX),
        "hit_at_5_by_tenth": [float(part.mean()) for part in np.array_split(box["default"] <= BOX, 10)],
    }
    figures = {name: _figures(ranks) for name, ranks in box.items()}
    for name in ("default", "paper", "before_learning"):
        figures[name] |= _paper_measures(box[name], BOX, "") | _paper_measures(main[name], PAGE, "group_")
    return Backtest(
        figures,
        f"Each of {len(clicks):,} first clicks on a trip was predicted and then learned from, in time order. "
        f"The figure is how often the trip was among the five suggested, over {len(scored):,} "
        "of the last 60%. Visitors click only what they are shown, so on the site's own log this favours "
        "repeating the old lists; the control group is the fairer test.",
        {name: paired_margin(box[name] <= BOX, box["popularity"] <= BOX) for name in ("default", "paper")},
        details,
    )


def replay(ranker: Ranker, clicks: Sequence[Lesson], scored: range) -> np.ndarray:
    """(scored, 2): the clicked trip's rank in the main list and in the box."""
    ranks = []
    for place, (signal, history) in enumerate(clicks):
        if place in scored:
            context = Context(history, signal.group, signal.time, place)
            lists = zip(ranker.scores(context), (PAGE, BOX), strict=True)
            ranks.append([_rank_as_served(ranker, *each, signal, context) for each in lists])
        ranker.learn(signal, history)
    return np.array(ranks)


def _is_first_sight(signal: Signal, history: Sequence[Signal]) -> bool:
    return signal.reward > 0 and all(each.trip != signal.trip for each in history)


def _rank(scores: np.ndarray, signal: Signal, history: Sequence[Signal]) -> int:
    """Among the trips not yet clicked. Ties count against the ranker."""
    ahead = scores >= scores[signal.trip]
    ahead.put([each.trip for each in history], False)
    return int(np.count_nonzero(ahead))


def _rank_as_served(ranker: Ranker, scores: np.ndarray, count: int, signal: Signal, context: Context) -> int:
    """A ranker that varies its list is judged on that list."""
    scores = scores.copy()
    scores.put([each.trip for each in context.history], -np.inf)
    served = ranker.pick(scores, count, context)
    if signal.trip not in served:
        return max(_rank(scores, signal, context.history), count + 1)
    above = served[: served.index(signal.trip)]
    scores[above] = -np.inf
    return len(above) + int(np.count_nonzero(scores == scores[signal.trip]))


def _sample(start: int, end: int, most: int) -> range:
    return range(start, end, -((start - end) // most))


def _tune_neighbours(trip_count: int, clicks: Sequence[Lesson]) -> tuple[float, float, float]:
    """The best settings on the later half of the warm-up, which is never scored."""
    neighbours, scored = ItemNeighbours(trip_count), _sample(len(clicks) // 2, len(clicks), MOST_TUNED_ON)
    hits = dict.fromkeys(neighbours.CHOICES, 0)
    for place, (signal, history) in enumerate(clicks):
        for choice in hits if place in scored else ():
            neighbours.choice = choice
            scores = neighbours.scores(Context(history, signal.group, signal.time)).box
            hits[choice] += _rank(scores, signal, history) <= BOX
        neighbours.learn(signal, history)
    return max(hits, key=hits.__getitem__)


def _figures(ranks: np.ndarray) -> dict[str, float]:
    return {
        "hit_at_5": float(np.mean(ranks <= BOX)),
        "hit_at_10": float(np.mean(ranks <= PAGE)),
        "mrr": float(np.mean(1 / ranks)),
    }


def _paper_measures(ranks: np.ndarray, size: int, prefix: str) -> dict[str, float]:
    """Precision is recommended-and-clicked over recommended, and recall the same over clicked."""
    recall = float(np.mean(ranks <= size))
    precision = recall / size
    f1 = 2 * precision * recall / (precision + recall or 1)
    return {f"{prefix}precision": precision, f"{prefix}recall": recall, f"{prefix}f1": f1}

from collections import deque
from dataclasses import replace

from django.db.models import Q

from etourism.catalogue.models import Trip
from etourism.ranking import checkpoints
from etourism.ranking.live import forget_source
from etourism.ranking.log import lessons_between, log_mark, newest_click_id
from etourism.search.snapshot import Catalogue, current_catalogue
from etourism.visitors.models import Click
from waypost.errors import NotEnoughData
from waypost.jobs.learners import Learner, register
from waypost.learning.results import Backtest, Progress, Trained, part_of
from waypost.learning.trips.backtest import FEWEST_CLICKS, MOST_CLICKS, backtest


def train(variant: str, progress: Progress) -> Trained:
    result = _backtest(current_catalogue(), part_of(progress, 0, 0.8))
    progress(0.8, "Learning from the whole log")
    tenths = result.details.get("hit_at_5_by_tenth")
    curves = {"Hit rate of the default form, by tenth of the clicks scored": tenths} if tenths else {}
    return replace(checkpoints.replay(current_catalogue(), variant), backtest=result, curves=curves)


def evaluate(progress: Progress) -> Backtest:
    return _backtest(current_catalogue(), progress)


def _backtest(catalogue: Catalogue, progress: Progress) -> Backtest:
    if not Click.log.exists():
        raise NotEnoughData("There are no clicks yet. Open the trip site to visitors, or import clicks.")
    newest = newest_click_id()
    log = deque(lessons_between(catalogue, max(0, newest - 2 * MOST_CLICKS), newest), MOST_CLICKS)
    return backtest(catalogue.features, log, progress)


def advice() -> list[str]:
    notes = []
    if not Click.objects.all()[20 * FEWEST_CLICKS :].exists():
        notes.append("Under a thousand clicks tell the rankings apart only roughly. Import any older log.")
    gaps = {
        "a category": Q(category=""),
        "a price": Q(price_min=None, price_max=None),
        "coordinates": Q(latitude=None),
    }
    for what, gap in gaps.items():
        if count := Trip.objects.filter(gap, is_hidden=False).count():
            notes.append(
                f"Trips without {what}: {count:,}. With it, a click on one says more about the others."
            )
    return notes


register(
    Learner(
        name=checkpoints.LEARNER,
        title="Trip ranking",
        purpose="Orders the trip site's lists for each visitor, and learns from every click.",
        metric="hit_at_5",
        metric_title="Next trip was among the five suggested",
        higher_is_better=True,
        simple_rule="popularity",
        form_titles={
            "default": "Q-learning, allowing for position",
            "paper": "Q-learning as published, by visitor",
            "paper_by_group": "Q-learning as published, by group",
            "item_knn": "Item-kNN, tuned",
            "popularity": "Most clicked",
            "random": "Random",
            "before_learning": "Q-learning, before it has learned",
        },
        train=train,
        evaluate=evaluate,
        data_mark=lambda: log_mark(newest_click_id()),
        advice=advice,
        on_change=forget_source,
        serves_untrained=lambda: checkpoints.serving_variant() == "default",
    )
)

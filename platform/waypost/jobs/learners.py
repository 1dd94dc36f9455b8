"""The one interface that the four learners share."""

from collections.abc import Callable
from dataclasses import dataclass

from waypost.core.discovery import discover
from waypost.errors import Refusal
from waypost.learning.results import Backtest, Progress, Trained


@dataclass(frozen=True)
class Learner:
    """Declared in a subject's `learner.py`, which web processes import: torch and numba stay inside
    `train` and `evaluate`.
    """

    name: str
    title: str
    purpose: str
    """What it does for the business, in an operator's words."""
    metric: str
    """The headline figure's key in a backtest."""
    metric_title: str
    higher_is_better: bool
    simple_rule: str
    """The baseline that a model must not lose to, and that serves while no version is live."""
    form_titles: dict[str, str]
    """What to call each form and baseline on a page."""
    train: Callable[[str, Progress], Trained]
    """Fit a variant on the stored data, and backtest it beside the simple rule at least."""
    evaluate: Callable[[Progress], Backtest]
    """Backtest both forms beside every baseline."""
    data_mark: Callable[[], str]
    """A cheap summary that changes when there is new data; empty while there is nothing to learn from."""
    advice: Callable[[], list[str]]
    """What data would improve it."""
    on_change: Callable[[], object] | None = None
    """Called in the transaction that changes which version is live."""
    serves_untrained: Callable[[], bool] = lambda: False
    """Whether, with no version live, the default form serves in place of the simple rule."""
    variants: tuple[str, ...] = ("default", "paper")


_learners: dict[str, Learner] = {}


def register(learner: Learner) -> Learner:
    _learners[learner.name] = learner
    return learner


def all_learners() -> dict[str, Learner]:
    discover("learner")
    return _learners


def get_learner(name: str, variant: str = "default") -> Learner:
    learner = all_learners().get(name)
    if learner is None:
        raise Refusal(f"There is no model “{name}”. Choose from {', '.join(sorted(all_learners()))}.")
    if variant not in learner.variants:
        raise Refusal(f"{name} has no variant “{variant}”. Choose from {', '.join(learner.variants)}.")
    return learner

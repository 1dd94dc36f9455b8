"""What every learner hands back: a model as plain arrays, and the backtest that justifies it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Progress = Callable[[float, str], None]
"""Takes the fraction done and a few words on the current step."""


def no_progress(fraction: float, step: str) -> None:
    """For callers that show nothing."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Let a step report 0 to 1 while the whole moves from `start` to `end`."""
    return lambda fraction, step: progress(start + fraction * (end - start), step)


@dataclass(frozen=True)
class Backtest:
    """Every form and baseline, scored on the same held-out data."""

    figures: dict[str, dict[str, float]]
    """By "default", "paper" and each baseline's name; this is what `evaluate --json` prints."""
    method: str
    """The split and the measure, in a sentence for operators."""
    margins: dict[str, float] = field(default_factory=dict)
    """By form: half the 95% paired interval of its headline figure less the simple rule's."""
    details: dict[str, Any] = field(default_factory=dict)
    """Further tables for the learner's own pages, as JSON."""


@dataclass(frozen=True)
class Trained:
    """A model that needs only numpy to serve."""

    arrays: dict[str, np.ndarray]
    settings: dict[str, Any]
    """Whatever is not an array, as JSON."""
    backtest: Backtest
    curves: dict[str, list[float]] = field(default_factory=dict)
    """Learning curves by title, a value an epoch."""


def paired_margin(scores: ArrayLike, baseline_scores: ArrayLike) -> float:
    """Half the 95% interval of the mean difference between two scorings of the same cases."""
    differences = np.asarray(scores, dtype=float) - np.asarray(baseline_scores, dtype=float)
    if differences.size < 2:
        return 0.0
    return float(1.96 * differences.std(ddof=1) / np.sqrt(differences.size))

"""Training a machine of one-hot fields with the fast kernel."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from waypost.learning.audience import kernel
from waypost.learning.audience.context import Vocabulary
from waypost.learning.audience.machine import Machine

ROWS_A_BLOCK = 4096


@dataclass(frozen=True)
class Steps:
    rate: float = 0.4
    penalty: float = 1e-5
    spread: float = 0.05
    """Of the first weights."""
    poisson: bool = True


def pack(
    features: np.ndarray, target: np.ndarray, offset: np.ndarray | float = 0, weight: np.ndarray | float = 1
) -> np.ndarray:
    rows = np.empty(len(features), kernel.row_type(features.shape[1]))
    rows["features"], rows["target"], rows["offset"], rows["weight"] = features, target, offset, weight
    return rows


def epochs(
    rows: np.ndarray, features: int, steps: Steps, random: np.random.Generator
) -> Iterator[np.ndarray]:
    """Train without end, giving the kernel's table after each epoch.

    The rows are shuffled once, in memory, and each epoch takes their blocks in a new order.
    """
    shape = (features, rows["features"].shape[1], kernel.RANK)
    table = kernel.aligned(random.standard_normal(shape, np.float32) * steps.spread)
    sums = np.ones(features, np.float32)
    rows = rows.take(random.permutation(len(rows)))
    while True:
        for start in random.permutation(range(0, len(rows), ROWS_A_BLOCK)):
            kernel.run_epoch(
                table, sums, rows[start : start + ROWS_A_BLOCK], steps.poisson, steps.rate, steps.penalty
            )
        yield table


def machine_of(table: np.ndarray, vocabulary: Vocabulary) -> Machine:
    factors = table.copy()
    linear = np.concatenate(
        [factors[vocabulary.span(field), at].sum(axis=1) for at, field in enumerate(vocabulary.values)]
    )
    return Machine(vocabulary, 0.0, linear * kernel.LINEAR_SHARE, factors)

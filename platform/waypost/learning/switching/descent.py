"""Networks in training, with their soft targets. Adam and the targets share one pass over memory."""

import numpy as np
from numba import njit

from waypost.learning.switching.networks import Inputs, Networks, Pass

FIRST_DECAY, SECOND_DECAY, EPSILON = 0.9, 0.999, 1e-8
NEGLIGIBLE = 1e-30
"""A dead unit's moments decay for ever. This keeps them from the subnormal numbers, which are slow."""


class Descent:
    def __init__(self, start: Networks, learning_rate: float, target_rate: float) -> None:
        self._learning_rate, self._target_rate, self._steps = learning_rate, target_rate, 0
        ends = np.cumsum([each.size for each in start])
        self._buffer = np.zeros((5, ends[-1]), np.float32)
        self._buffer[:2] = np.concatenate(start, axis=None)
        self.live, self.target, self.gradients = (
            Networks._make(
                part.reshape(each.shape) for part, each in zip(np.split(row, ends[:-1]), start, strict=True)
            )
            for row in self._buffer[:3]
        )

    def step(self, inputs: Inputs, done: Pass, at_outputs: np.ndarray) -> None:
        """Given a loss's gradient at the outputs of that pass through the live networks."""
        self.live.write_gradients(inputs, done, at_outputs, into=self.gradients)
        self._steps += 1
        correction = (1 - SECOND_DECAY**self._steps) ** 0.5
        rate = self._learning_rate * correction / (1 - FIRST_DECAY**self._steps)
        _step(*self._buffer, *np.array([rate, EPSILON * correction, self._target_rate], np.float32))


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"arcp", "afn", "contract", "ninf", "nnan"})
def _step(
    weights: np.ndarray,
    targets: np.ndarray,
    gradients: np.ndarray,
    means: np.ndarray,
    squares: np.ndarray,
    rate: np.float32,
    epsilon: np.float32,
    target_rate: np.float32,
) -> None:
    for at in range(len(weights)):
        gradient, floor = gradients[at], np.float32(NEGLIGIBLE)
        mean = means[at] + np.float32(1 - FIRST_DECAY) * (gradient - means[at]) + floor
        square = squares[at] + np.float32(1 - SECOND_DECAY) * (gradient * gradient - squares[at]) + floor
        weight = weights[at] - rate * mean / (np.sqrt(square) + epsilon)
        weights[at], means[at], squares[at] = weight, mean, square
        targets[at] += target_rate * (weight - targets[at])

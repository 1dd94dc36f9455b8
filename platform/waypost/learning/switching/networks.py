"""A three-layer network for each board, all run as one product, with its backward pass written out."""

from typing import NamedTuple

import numpy as np


class Inputs(NamedTuple):
    shared: np.ndarray
    """(batch, units): what all boards see."""
    own: np.ndarray
    """(boards, batch, units)"""
    actions: np.ndarray | None = None
    """A critic's, as (boards, batch, units), or (batch, units) where all read the same."""


class Pass(NamedTuple):
    """What each layer gave, as (boards, batch, units)."""

    read: np.ndarray
    """The first layer, before its ReLU."""
    first: np.ndarray
    second: np.ndarray
    outputs: np.ndarray


class Networks(NamedTuple):
    """The first layer is split by what it reads. All but `shared` are (boards, inputs, outputs)."""

    shared: np.ndarray
    """(inputs, boards * outputs)"""
    own: np.ndarray
    actions: np.ndarray
    first_bias: np.ndarray
    second: np.ndarray
    second_bias: np.ndarray
    last: np.ndarray
    last_bias: np.ndarray

    @classmethod
    def draw(
        cls, random: np.random.Generator, boards: int, reads: tuple[int, int, int], hidden: int, outputs: int
    ) -> "Networks":
        """`reads` counts each kind of `Inputs`."""
        shared, own, actions = reads
        first = [(shared, boards * hidden), *((boards, rows, hidden) for rows in (own, actions, 1))]
        later = [(boards, rows, columns) for columns in (hidden, outputs) for rows in (hidden, 1)]
        return cls._make(
            (2 * random.random(shape, np.float32) - 1) / fan_in**0.5
            for fan_in, shapes in ((sum(reads), first), (hidden, later))
            for shape in shapes
        )

    def forward(self, inputs: Inputs) -> Pass:
        return self.forward_from(self.read(inputs))

    def read(self, inputs: Inputs) -> np.ndarray:
        read = inputs.own @ self.own
        read += (inputs.shared @ self.shared).reshape(len(inputs.shared), len(read), -1).swapaxes(0, 1)
        read += self.first_bias
        if inputs.actions is not None:
            read += inputs.actions @ self.actions
        return read

    def forward_from(self, read: np.ndarray) -> Pass:
        zeros = np.zeros_like(read[0])  # numpy's maximum is slower with a scalar
        first = np.maximum(read, zeros)
        second = first @ self.second
        second += self.second_bias
        np.maximum(second, zeros, out=second)
        return Pass(read, first, second, second @ self.last + self.last_bias)

    def backward(self, done: Pass, at_outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A loss's gradient at the first and second layers, before their ReLUs."""
        at_second = at_outputs @ self.last.mT
        at_second *= done.second > 0
        at_first = at_second @ self.second.mT
        at_first *= done.first > 0
        return at_first, at_second

    def write_gradients(self, inputs: Inputs, done: Pass, at_outputs: np.ndarray, into: "Networks") -> None:
        """Of every weight, given the loss's gradient at the outputs of that pass."""
        at_first, at_second = self.backward(done, at_outputs)
        batch = len(inputs.shared)
        ones = np.ones((batch, 1), np.float32)
        for read, slopes, gradients in (
            (inputs.shared, at_first.swapaxes(0, 1).reshape(batch, -1), into.shared),
            (inputs.own, at_first, into.own),
            (inputs.actions, at_first, into.actions),
            (ones, at_first, into.first_bias),
            (done.first, at_second, into.second),
            (ones, at_second, into.second_bias),
            (done.second, at_outputs, into.last),
            (ones, at_outputs, into.last_bias),
        ):
            if read is not None:
                np.matmul(read.mT, slopes, out=gradients)

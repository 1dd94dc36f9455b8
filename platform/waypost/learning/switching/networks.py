"""A three-layer network for each board, all run as one product.

The backward pass is written out, so that it fills the same gradients each time and allocates nothing large.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class Pass(NamedTuple):
    """What each layer gave, as (boards, batch, units)."""

    read: Tensor
    """The first layer, before its ReLU."""
    first: Tensor
    second: Tensor
    outputs: Tensor


class Networks(nn.Module):
    """The first layer is split by what it reads: what all boards see, what each sees, and actions."""

    def __init__(self, boards: int, shared: int, own: int, actions: int, hidden: int, outputs: int) -> None:
        super().__init__()
        inputs = shared + own + actions
        self.shared = _weights(inputs, shared, boards * hidden)
        self.own = _weights(inputs, boards, own, hidden)
        self.actions = _weights(inputs, boards, actions, hidden)
        self.first_bias = _weights(inputs, boards, 1, hidden)
        self.second = _weights(hidden, boards, hidden, hidden)
        self.second_bias = _weights(hidden, boards, 1, hidden)
        self.last = _weights(hidden, boards, hidden, outputs)
        self.last_bias = _weights(hidden, boards, 1, outputs)

    def read(self, shared: Tensor, own: Tensor, actions: Tensor | None = None) -> Tensor:
        common = (shared @ self.shared).view(len(shared), len(own), -1).transpose(0, 1)
        read = own.bmm(self.own).add_(common).add_(self.first_bias)
        return read if actions is None else read.baddbmm_(actions, self.actions)

    def run(self, read: Tensor) -> Pass:
        first = read.relu()
        second = first.bmm(self.second).add_(self.second_bias).relu_()
        return Pass(read, first, second, second.bmm(self.last).add_(self.last_bias))

    def forward(self, shared: Tensor, own: Tensor, actions: Tensor | None = None) -> Tensor:
        return self.run(self.read(shared, own, actions)).outputs

    def slopes(self, done: Pass, at_outputs: Tensor) -> tuple[Tensor, Tensor]:
        """A loss's gradient at the first and second layers, before their ReLUs."""
        at_second = at_outputs.bmm(self.last.mT).mul_(done.second.sign())
        return at_second.bmm(self.second.mT).mul_(done.first.sign()), at_second

    def set_gradients(
        self, done: Pass, at_outputs: Tensor, shared: Tensor, own: Tensor, actions: Tensor | None = None
    ) -> None:
        """Overwrite every weight's `grad`, given the loss's gradient at the outputs of that pass."""
        at_first, at_second = self.slopes(done, at_outputs)
        torch.mm(shared.T, at_first.transpose(0, 1).flatten(1), out=self.shared.grad)
        if actions is not None:
            torch.bmm(actions.mT, at_first, out=self.actions.grad)
        for inputs, slopes, weights, bias in (
            (own, at_first, self.own, self.first_bias),
            (done.first, at_second, self.second, self.second_bias),
            (done.second, at_outputs, self.last, self.last_bias),
        ):
            torch.bmm(inputs.mT, slopes, out=weights.grad)
            torch.sum(slopes, dim=1, keepdim=True, out=bias.grad)


def _weights(fan_in: int, *shape: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(shape).uniform_(-1, 1) / fan_in**0.5)

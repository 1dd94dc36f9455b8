"""Fitting the learned mobility model, in torch. `predictor.py` serves it with numpy."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import torch
from torch import nn

from waypost.learning.results import Progress, no_progress
from waypost.learning.switching.predictor import TABLE_ROWS, Predictor, encode
from waypost.learning.switching.traffic import TICKS_A_SLICE, Traffic, index_in, visits

LAGGED_SHARE, LONGEST_LAG_SECONDS = 0.5, 240
"""Of the examples, this share have a feed that ends before their slice begins, as it does on air."""


@dataclass(frozen=True)
class Settings:
    width: int = 96
    hidden: int = 128
    batch: int = 1024
    steps: int = 3000
    """At most. A small recording gets one example for each tick that a vehicle is online."""
    fewest_steps: int = 200
    most_examples: int = 1_500_000
    learning_rate: float = 0.01
    weight_decay: float = 0.05


class Network(nn.Module):
    def __init__(self, numbers: int, base_rates: torch.Tensor, settings: Settings) -> None:
        super().__init__()
        self.places = nn.EmbeddingBag(TABLE_ROWS, settings.width, mode="sum")
        self.numbers = nn.Linear(numbers, settings.width)
        self.middle = nn.Linear(settings.width, settings.hidden)
        self.cells = nn.Linear(settings.hidden, len(base_rates))
        nn.init.normal_(self.places.weight, std=0.02)
        self.cells.bias.data = torch.logit(base_rates, eps=1e-4)
        self._place_gradients = torch.zeros_like(self.places.weight)

    def write_gradients(self, places: torch.Tensor, numbers: torch.Tensor, passed: torch.Tensor) -> float:
        """Of log loss. Gives the Brier score.

        The loss's own gradient and the table's are written out: autograd's would add half to the step.
        """
        self.zero_grad()
        with torch.no_grad():
            where = self.places(places)
        logits = self.cells(self.middle((where.requires_grad_() + self.numbers(numbers)).relu_()).relu_())
        error = logits.detach().sigmoid() - passed
        logits.backward(error / len(places))
        self.places.weight.grad = self._place_gradients.zero_()
        for rows in places.long().T.contiguous():
            self._place_gradients.index_add_(0, rows, cast(torch.Tensor, where.grad))
        return float(error.square().mean())


def fit_predictor(
    traffic: Traffic,
    times: np.ndarray,
    cells: np.ndarray,
    settings: Settings = Settings(),
    progress: Progress = no_progress,
) -> tuple[Predictor, list[float]]:
    """Learn from slices that could have started at any of these ticks. Also gives the loss curve."""
    torch.manual_seed(0)
    every = 1 + len(times) * traffic.vehicles // settings.most_examples
    places, numbers, paths = _examples(traffic, times[:-TICKS_A_SLICE:every], cells)
    columns = np.arange(len(cells))
    base_rates = torch.tensor(visits(paths[:: 1 + len(paths) // 50_000], columns).mean(axis=0)).float()
    network = Network(numbers.shape[1], base_rates, settings)
    steps = int(np.clip(every * len(paths) // settings.batch, settings.fewest_steps, settings.steps))
    optimiser = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.99), weight_decay=settings.weight_decay, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        settings.learning_rate,
        steps,
        pct_start=0.1,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    order = np.resize(np.random.default_rng(0).permutation(len(paths)), (steps, settings.batch))
    losses = []
    for step, rows in enumerate(order):
        # The last column takes the ticks spent in cells without a screen.
        passed = np.zeros((len(rows), len(cells) + 1), np.float32)
        np.put_along_axis(passed, paths[rows], 1, axis=1)
        losses.append(
            network.write_gradients(*map(torch.from_numpy, (places[rows], numbers[rows], passed[:, :-1])))
        )
        optimiser.step()
        schedule.step()
        progress(step / steps, "Learning where traffic goes")
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    return Predictor(cells, weights), [float(part.mean()) for part in np.array_split(np.array(losses), 20)]


def _examples(
    traffic: Traffic, times: np.ndarray, cells: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Encoded sightings, each with the path that followed as indices into `cells`."""
    parts, random = [], np.random.default_rng(0)
    for starts in np.array_split(times, 12):  # in parts, to bound memory
        lags = random.integers(LONGEST_LAG_SECONDS + 1, size=(traffic.vehicles, len(starts)))
        sightings = traffic.sightings(starts, lags * (random.random(lags.shape) < LAGGED_SHARE))
        places, numbers = encode(sightings)
        paths = index_in(cells, traffic.paths(starts)[sightings.moment, sightings.vehicle])
        parts.append((places.astype(np.int32), numbers, paths.astype(np.int16)))
    places, numbers, paths = map(np.concatenate, zip(*parts, strict=True))
    return places, numbers, paths

"""Fitting the learned mobility model, in torch. `predictor.py` serves it with numpy."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.sparse import csr_array, vstack
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits

from waypost.learning.results import Progress, no_progress
from waypost.learning.switching.predictor import TABLE_ROWS, Predictor, encode
from waypost.learning.switching.sites import Sites
from waypost.learning.switching.traffic import TICKS_A_SLICE, Traffic

STEPS_A_SCORE = 5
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

    def forward(self, places: torch.Tensor, numbers: torch.Tensor) -> torch.Tensor:
        """Logits, as (sightings, sites)."""
        return self.cells(self.middle((self.places(places) + self.numbers(numbers)).relu_()).relu_())


def fit_predictor(
    traffic: Traffic,
    times: np.ndarray,
    sites: Sites,
    settings: Settings = Settings(),
    progress: Progress = no_progress,
) -> tuple[Predictor, list[float]]:
    """Learn from slices that could have started at any of these ticks. Also gives its Brier scores."""
    torch.manual_seed(0)
    every = 1 + len(times) * traffic.vehicles // settings.most_examples
    places, numbers, passes = _examples(traffic, times[:-TICKS_A_SLICE:every], sites)
    base_rates = torch.tensor(passes.sum(axis=0) / len(places)).float()
    network = Network(numbers.shape[1], base_rates, settings)
    steps = int(np.clip(every * len(places) // settings.batch, settings.fewest_steps, settings.steps))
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
    order = np.resize(np.random.default_rng(0).permutation(len(places)), (steps, settings.batch))
    losses = []
    for step, rows in enumerate(order):
        logits = network(torch.from_numpy(places[rows]), torch.from_numpy(numbers[rows]))
        passed = torch.from_numpy(passes[rows].toarray()).float()
        optimiser.zero_grad()
        (binary_cross_entropy_with_logits(logits, passed, reduction="sum") / len(rows)).backward()
        if step % STEPS_A_SCORE == 0:
            losses.append(float((logits.detach().sigmoid() - passed).square().mean()))
        optimiser.step()
        schedule.step()
        progress(step / steps, "Learning where traffic goes")
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    return Predictor(sites.keys, weights), [
        float(part.mean()) for part in np.array_split(losses, min(len(losses), 20))
    ]


def _examples(traffic: Traffic, times: np.ndarray, sites: Sites) -> tuple[np.ndarray, np.ndarray, csr_array]:
    """Encoded sightings, each with flags for the sites that it then passed."""
    parts, random = [], np.random.default_rng(0)
    for starts in np.array_split(times, 12):  # in parts, to bound memory
        lags = random.integers(LONGEST_LAG_SECONDS + 1, size=(traffic.vehicles, len(starts)))
        sightings = traffic.sightings(starts, lags * (random.random(lags.shape) < LAGGED_SHARE))
        places, numbers = encode(sightings)
        passes = sites.passes(traffic, starts)[sightings.moment * traffic.vehicles + sightings.vehicle]
        parts.append((places.astype(np.int32), numbers, passes))
    all_places, all_numbers, all_passes = zip(*parts, strict=True)
    return np.concatenate(all_places), np.concatenate(all_numbers), vstack(all_passes, format="csr")

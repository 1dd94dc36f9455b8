"""The method as published: squared loss on GRP, minimised by SGD for the FFM and by ALS for the FM."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd
from numba import njit

from waypost.learning.audience.context import Vocabulary
from waypost.learning.audience.machine import TIME_OF_DAY, Cases, Machine, cases_of
from waypost.learning.audience.model import AudienceModel, Fit
from waypost.learning.audience.profiles import KINDS_OF_DAY
from waypost.learning.audience.recency import Recent

FIELDS = ("face", "ad", "category", TIME_OF_DAY, "hour", "weekday", "area", "weather", "event")
WITHOUT_CONTEXT = ("face", "ad")
OFTEN_UNKNOWN = ("ad", "category", "weather")


@dataclass(frozen=True)
class Settings:
    rank: int = 8
    rate: float = 0.002
    penalty: float = 1e-5
    """The λ of equation 11, which applies it at each row."""
    als_penalty: float = 1.0
    """The λ of equation 7, which applies it once."""
    spread: float = 0.1
    epochs: int = 15
    most_rows: int = 200_000
    held_out: float = 0.1
    seed: int = 0


Optimiser = Callable[[Machine, Cases, np.ndarray, Settings], Iterator[Machine]]


@njit(cache=True, nogil=True, fastmath=True)
def sgd_epoch(
    bias: float,
    linear: np.ndarray,
    factors: np.ndarray,
    features: np.ndarray,
    values: np.ndarray,
    targets: np.ndarray,
    rate: float,
    penalty: float,
) -> float:
    """Equation 11 on each row in turn. Changes the arrays in place, and gives the new bias."""
    fields, rank = factors.shape[1:]
    for row in range(len(targets)):
        score = bias
        for i in range(fields):
            score += linear[features[row, i]] * values[row, i]
            for j in range(i + 1, fields):
                left, right, both = features[row, i], features[row, j], values[row, i] * values[row, j]
                for k in range(rank):
                    score += factors[left, j, k] * factors[right, i, k] * both
        slope = 2 * (score - targets[row])
        bias -= rate * slope
        for i in range(fields):
            left = features[row, i]
            linear[left] -= rate * (slope * values[row, i] + 2 * penalty * linear[left])
            for j in range(i + 1, fields):
                right, pull = features[row, j], slope * values[row, i] * values[row, j]
                for k in range(rank):
                    ours, theirs = factors[left, j, k], factors[right, i, k]
                    factors[left, j, k] -= rate * (pull * theirs + 2 * penalty * ours)
                    factors[right, i, k] -= rate * (pull * ours + 2 * penalty * theirs)
    return bias


def ffm_by_sgd(machine: Machine, cases: Cases, targets: np.ndarray, settings: Settings) -> Iterator[Machine]:
    while True:
        linear, factors = machine.linear.copy(), machine.factors.copy()
        bias = sgd_epoch(
            machine.bias,
            linear,
            factors,
            cases.features,
            cases.values,
            targets,
            settings.rate,
            settings.penalty,
        )
        machine = replace(machine, bias=bias, linear=linear, factors=factors)
        yield machine


def fm_by_als(machine: Machine, cases: Cases, targets: np.ndarray, settings: Settings) -> Iterator[Machine]:
    """Set each parameter to its least-squares value given the others.

    A field's features share no rows, so they are solved together. An FM is an FFM with one vector a feature.
    """
    linear, vectors = machine.linear.astype(float), machine.factors[:, 0].T.astype(float)
    columns = list(zip(cases.features.T.astype(np.intp), cases.values.T.astype(float), strict=True))
    spans = [machine.vocabulary.span(field) for field in machine.vocabulary.values]

    def as_machine(bias: float) -> Machine:
        factors = np.repeat(vectors.T[:, None], len(columns), axis=1).astype(np.float32)
        return replace(machine, bias=bias, linear=linear.astype(np.float32), factors=factors)

    def solve(weights: np.ndarray, span: slice, features: np.ndarray, slopes: np.ndarray) -> np.ndarray:
        """Gives each row's change in its weight."""
        curvature, pull = (np.bincount(features, slopes * by, len(weights))[span] for by in (slopes, errors))
        change = np.zeros(len(weights))
        change[span] = -(pull + settings.als_penalty * weights[span]) / (curvature + settings.als_penalty)
        weights += change
        errors[:] += change[features] * slopes
        return change[features]

    bias = machine.bias
    errors = as_machine(bias).scores(cases) - targets.astype(float)
    while True:
        bias -= float(errors.mean())
        errors -= errors.mean()
        for span, (features, values) in zip(spans, columns, strict=True):
            solve(linear, span, features, values)
        for factor in vectors:
            total = np.sum([factor[features] * values for features, values in columns], axis=0)
            for span, (features, values) in zip(spans, columns, strict=True):
                total += values * solve(factor, span, features, values * (total - factor[features] * values))
        yield as_machine(bias)


def fit(
    history: pd.DataFrame,
    fields: Sequence[str] = FIELDS,
    optimiser: Optimiser = ffm_by_sgd,
    settings: Settings | None = None,
) -> Fit:
    """Keeps the epoch with the least error on held-out rows."""
    settings = settings or Settings()
    random = np.random.default_rng(settings.seed)
    faces, face = np.unique(history["face"], return_inverse=True)
    people_a_point = _people_a_point(history)
    sample = random.permutation(len(history))[: settings.most_rows]
    table, scale = history.iloc[sample].assign(**{TIME_OF_DAY: ""}), people_a_point[face[sample]]
    targets = (table["count"].to_numpy() / scale).astype(np.float32)

    known = Vocabulary.of(table, fields).values
    vocabulary = Vocabulary({name: values for name, values in known.items() if values or name == TIME_OF_DAY})
    cases = cases_of(vocabulary, table)
    for column, name in enumerate(vocabulary.values):
        if name in OFTEN_UNKNOWN:  # so that the feature for "unknown" is trained too
            cases.features[random.random(len(table)) < 0.2, column] = vocabulary.blanks[name]
    held_out, training = slice(cut := max(1, int(len(table) * settings.held_out))), slice(cut, None)

    shape = (vocabulary.size, len(vocabulary.values), settings.rank)
    factors = random.standard_normal(shape, np.float32) * settings.spread
    best = Machine(vocabulary, float(targets.mean()), np.zeros(vocabulary.size, np.float32), factors)
    curve: list[float] = []
    for machine in islice(optimiser(best, cases[training], targets[training], settings), settings.epochs):
        errors = (machine.scores(cases[held_out]) - targets[held_out]) * scale[held_out]
        if not np.isfinite(error := float(np.sqrt(np.mean(errors**2)))):
            break
        if error < min(curve, default=np.inf):
            best = machine
        curve.append(error)
    scales = np.tile(people_a_point[:, None, None], (1, KINDS_OF_DAY, 24)).astype(np.float32)
    no_residuals = np.ones((len(faces), 1), np.float16)
    model = AudienceModel(
        best,
        faces,
        scales,
        log_link=False,
        residuals=no_residuals,
        lead_weights=np.zeros(0),
        recent=Recent.steady(scales),
    )
    return Fit(model, curve, {"fields": list(vocabulary.values)})


def _people_a_point(history: pd.DataFrame) -> np.ndarray:
    """For each face, the people in one unit of the target: GRP, in units of its own root mean square.

    Unless every face has a population, they are taken to share one.
    """
    population = history["population"].to_numpy(float)
    population = population if (population > 0).all() else np.ones(len(history))
    unit = np.sqrt(np.mean((history["count"].to_numpy() / population) ** 2)) or 1
    return population[np.unique(history["face"], return_index=True)[1]] * unit

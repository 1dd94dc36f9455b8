"""The default form: a Poisson machine that corrects each face's usual day for its context."""

from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
import pandas as pd

from waypost.learning.audience import adagrad, advent, kernel
from waypost.learning.audience.context import ANY_EVENT, Vocabulary
from waypost.learning.audience.model import AudienceModel, Fit
from waypost.learning.audience.profiles import LONG_HALF_LIFE, Counts
from waypost.learning.audience.residuals import yearly_residuals

OPTIONAL_FIELDS = ("area", "venue", "weather", "temperature", "event", "ad", "category")
FIELDS = ("face", "hour", "weekday", "holiday", "day_of_year", *OPTIONAL_FIELDS)
HORIZON_DAYS = 28
FEWEST_PEOPLE = 0.01


@dataclass(frozen=True)
class Settings:
    steps: adagrad.Steps = field(default_factory=adagrad.Steps)
    most_rows: int = 2_000_000
    """The machine learns from a sample of more; the usual days use them all."""
    held_out: float = 0.05
    most_epochs: int = 30
    patience: int = 5
    least_gain: float = 0.02
    """Training stops once `patience` epochs have taken less than this share off the held-out deviance."""
    dropout: float = 0.3
    season_carry: float = 0.3
    """How much of what was special about a day is expected again 52 weeks later."""
    half_lives: tuple[int, ...] = (28, 14, 56, 112)
    """In days. The first is kept unless another is clearly better."""
    clearly_better: float = 0.98
    seed: int = 0


def fit(history: pd.DataFrame, settings: Settings | None = None) -> Fit:
    settings = settings or Settings()
    random = np.random.default_rng(settings.seed)
    faces, counts = Counts.of(history)
    lifts = advent.lifts(history, counts)
    # All the rest is learned from the counts as they would have been without Christmas shopping.
    counts = replace(counts, people=counts.people / (1 + lifts[counts.face] * advent.season(history)))
    usual = counts.usual_days()

    vocabulary = Vocabulary.of(history, FIELDS)
    rows = adagrad.pack(
        vocabulary.encode(history),
        counts.people,
        offset=np.log(usual.ravel()[counts.cell] + FEWEST_PEOPLE),
        weight=counts.weights(LONG_HALF_LIFE) / max(counts.people.mean(), FEWEST_PEOPLE),
    )
    sample = rows.take(random.permutation(len(rows))[: settings.most_rows])
    # Otherwise the day would take the credit for its holiday or weather, and the ad for its category.
    for name in ("day_of_year", "ad"):
        dropped = random.random(len(sample)) < settings.dropout
        sample["features"][dropped, FIELDS.index(name)] = vocabulary.blanks[name]
    held_out, training = np.split(sample, [max(1, int(len(sample) * settings.held_out))])

    table, curve = _train(training if len(training) else held_out, held_out, vocabulary, settings, random)
    lately = counts.weights(settings.half_lives[0]) * (counts.people + 1)
    _fill_blanks(table, vocabulary, rows, lately)
    fields = _keep_helpful_fields(table, vocabulary, held_out)

    _fade_season(table, vocabulary, settings.season_carry)
    fitted = np.exp(kernel.scores(table, rows))
    rows["features"][:, FIELDS.index("day_of_year")], rows["offset"] = vocabulary.blanks["day_of_year"], 0
    effects = np.exp(kernel.scores(table, rows))
    half_life = _best_half_life(counts, effects, settings)
    model = AudienceModel(
        adagrad.machine_of(table, vocabulary),
        faces,
        counts.current_days(usual, effects, half_life).astype(np.float32),
        log_link=True,
        residuals=yearly_residuals(history, vocabulary.values["holiday"], counts, fitted),
        advent_lifts=lifts.astype(np.float32),
    )
    return Fit(model, curve, {"fields": fields, "half_life": half_life})


def _rmse(table: np.ndarray, rows: np.ndarray) -> float:
    return float(np.sqrt(np.mean((np.exp(kernel.scores(table, rows)) - rows["target"]) ** 2)))


def _deviance(table: np.ndarray, rows: np.ndarray) -> float:
    scores, people = kernel.scores(table, rows).astype(float), rows["target"]
    return float(np.mean(people * (np.log(np.maximum(people, FEWEST_PEOPLE)) - scores - 1) + np.exp(scores)))


def _train(
    training: np.ndarray,
    held_out: np.ndarray,
    vocabulary: Vocabulary,
    settings: Settings,
    random: np.random.Generator,
) -> tuple[np.ndarray, list[float]]:
    curve, deviances = [], [np.inf] * settings.patience
    for table in islice(
        adagrad.epochs(training, vocabulary.size, settings.steps, random), settings.most_epochs
    ):
        curve.append(_rmse(table, held_out))
        deviances.append(_deviance(table, held_out))
        if deviances[-1] > deviances[-1 - settings.patience] * (1 - settings.least_gain):
            break
    return table, curve


def _fill_blanks(table: np.ndarray, vocabulary: Vocabulary, rows: np.ndarray, weights: np.ndarray) -> None:
    """Let an unknown value mean "as it has been lately", and an unknown event "like the others".

    A score is linear in each field's weights, so their mean gives the mean score.
    """

    def mean_of(features: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        return np.average(table, axis=0, weights=np.bincount(features, weights, len(table)))

    for name in ("face", "area", "venue", "weather", "temperature", "category"):
        table[vocabulary.blanks[name]] = mean_of(rows["features"][:, FIELDS.index(name)], weights)
    if vocabulary.values["event"]:
        events = rows["features"][:, FIELDS.index("event")]
        table[vocabulary.feature("event", ANY_EVENT)] = mean_of(
            events[events != vocabulary.blanks["event"]], None
        )


def _keep_helpful_fields(table: np.ndarray, vocabulary: Vocabulary, held_out: np.ndarray) -> list[str]:
    """Silence each optional field that the held-out hours are forecast better without."""
    kept = [name for name in FIELDS if vocabulary.values[name]]
    for name in OPTIONAL_FIELDS:
        blind = held_out.copy()
        blind["features"][:, FIELDS.index(name)] = vocabulary.blanks[name]
        if _deviance(table, blind) < _deviance(table, held_out):
            table[vocabulary.span(name)] = table[vocabulary.blanks[name]]
            kept.remove(name)
    return kept


def _best_half_life(counts: Counts, effects: np.ndarray, settings: Settings) -> int:
    """The memory that would have forecast the last four spells of four weeks best."""
    errors = np.zeros(len(settings.half_lives))
    for days in range(HORIZON_DAYS, 5 * HORIZON_DAYS, HORIZON_DAYS):
        past, is_past = counts.before(days), counts.days_old >= days
        usual = past.usual_days()
        ahead = ~is_past & (counts.days_old >= days - HORIZON_DAYS)
        for at, half_life in enumerate(settings.half_lives):
            current = past.current_days(usual, effects[is_past], half_life)
            forecast = current.ravel()[counts.cell[ahead]] * effects[ahead]
            errors[at] += np.sum((forecast - counts.people[ahead])[forecast > 0] ** 2)
    errors[0] *= settings.clearly_better**2
    return settings.half_lives[errors.argmin()]


def _fade_season(table: np.ndarray, vocabulary: Vocabulary, carry: float) -> None:
    days, blank = vocabulary.span("day_of_year"), vocabulary.blanks["day_of_year"]
    table[days] = carry * table[days] + (1 - carry) * table[blank]

"""The default form: a Poisson machine that corrects each face's usual day for its context."""

from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d

from waypost.learning.audience import adagrad, kernel
from waypost.learning.audience.context import ANY_EVENT, Vocabulary
from waypost.learning.audience.model import AudienceModel, Fit
from waypost.learning.audience.profiles import LONG_HALF_LIFE, Counts
from waypost.learning.audience.recency import LEVEL_HALF_LIFE, Recent, fit_weights
from waypost.learning.audience.residuals import yearly_residuals

OPTIONAL_FIELDS = ("area", "venue", "weather", "temperature", "event", "ad", "category")
FIELDS = ("face", "hour", "weekday", "holiday", "day_of_year", *OPTIONAL_FIELDS)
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
    day_carry: float = 0.1
    week_carry: float = 0.2
    """How much of what was special about a day, and about its week, is expected again 52 weeks later."""
    seed: int = 0


def fit(history: pd.DataFrame, settings: Settings | None = None) -> Fit:
    settings = settings or Settings()
    random = np.random.default_rng(settings.seed)
    faces, counts = Counts.of(history)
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
    lately = counts.weights(LEVEL_HALF_LIFE) * (counts.people + 1)
    _fill_blanks(table, vocabulary, rows, lately)
    fields = _keep_helpful_fields(table, vocabulary, held_out)

    _fade_season(table, vocabulary, settings)
    fitted = np.exp(kernel.scores(table, rows))
    rows["features"][:, FIELDS.index("day_of_year")], rows["offset"] = vocabulary.blanks["day_of_year"], 0
    effects = np.exp(kernel.scores(table, rows))
    weights = fit_weights(history, effects)
    model = AudienceModel(
        adagrad.machine_of(table, vocabulary),
        faces,
        usual.astype(np.float32),
        log_link=True,
        residuals=yearly_residuals(history, vocabulary.values["holiday"], counts, fitted),
        lead_weights=weights,
        recent=Recent.of(history, effects, usual, weights),
    )
    return Fit(model, curve, {"fields": fields})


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


def _fade_season(table: np.ndarray, vocabulary: Vocabulary, settings: Settings) -> None:
    span = table[vocabulary.span("day_of_year")]
    blank, special = span[0], span[1:] - span[0]
    weeks = uniform_filter1d(special, 7, axis=0, mode="wrap")
    span[1:] = blank + settings.day_carry * special + settings.week_carry * weeks

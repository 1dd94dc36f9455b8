"""The paper's context analysis: the same machine, trained with and without each context."""

from collections.abc import Iterable
from itertools import combinations, islice
from typing import Any

import numpy as np
import pandas as pd

from waypost.learning.audience import adagrad, kernel
from waypost.learning.audience.context import Vocabulary
from waypost.learning.audience.default import FEWEST_PEOPLE, FIELDS
from waypost.learning.results import Progress, no_progress, paired_margin

PAPERS_CONTEXTS = ("hour", "weekday", "category")
CONTEXTS = (*PAPERS_CONTEXTS, "holiday", "weather", "temperature", "event")
MOST_ROWS, TEST_SHARE, EPOCHS = 60_000, 0.2, 12
LEAST_HELP = 0.005


def analyse_contexts(history: pd.DataFrame, progress: Progress = no_progress) -> dict[str, Any]:
    """Test RMSE by epoch for no context, each of the paper's, their pairs and all; and each one's worth.

    A context's worth is how much higher the error is without it, which a stand-in cannot earn:
    temperature alone tells day from night, but adds only what is its own once the hour is known.
    """
    table = history.sample(min(len(history), MOST_ROWS), random_state=0)
    vocabulary = Vocabulary.of(table, FIELDS)
    present = [context for context in CONTEXTS if table[context].nunique() > 1]
    cut = max(1, int(len(table) * TEST_SHARE))
    face_means = table["face"].map(table[cut:].groupby("face")["count"].mean()).fillna(0).to_numpy()
    rows = adagrad.pack(
        vocabulary.encode(table),
        table["count"].to_numpy(),
        offset=np.log(face_means + FEWEST_PEOPLE),
        weight=1 / max(table["count"].mean(), FEWEST_PEOPLE),
    )

    def squared_errors(fields: Iterable[str]) -> np.ndarray:
        """As (epochs, test rows)."""
        seen = rows.copy()
        for name in set(FIELDS) - {"face", *fields}:
            seen["features"][:, FIELDS.index(name)] = vocabulary.blanks[name]
        tables = islice(
            adagrad.epochs(seen[cut:], vocabulary.size, adagrad.Steps(), np.random.default_rng(0)), EPOCHS
        )
        return (
            np.array(
                [np.exp(kernel.scores(each, seen[:cut])) - seen["target"][:cut] for each in tables], float
            )
            ** 2
        )

    papers = [context for context in PAPERS_CONTEXTS if context in present]
    choices = [(), *combinations(papers, 1), *combinations(papers, 2)]
    models: list[dict[str, Any]] = []
    for contexts in choices:
        progress(len(models) / (len(choices) + len(present)), "Analysing contexts")
        models.append({"contexts": contexts, "curve": _curve(squared_errors(["ad", *contexts]))})
    with_all = squared_errors(["ad", *present])
    worth: dict[str, dict[str, Any]] = {}
    for context in present:
        progress((len(models) + len(worth)) / (len(choices) + len(present)), "Analysing contexts")
        # An ad gives its category away, so they leave together.
        leaving = {"ad", "category"} if context == "category" else {context}
        without, full = squared_errors({"ad", *present} - leaving)[-1], with_all[-1]
        rise = float(np.sqrt(without.mean() / (full.mean() or 1)) - 1)
        is_clear = without.mean() - full.mean() > paired_margin(without, full)
        worth[context] = {"rise": rise, "helps": bool(is_clear and rise > LEAST_HELP)}
    return {
        "rows": len(table),
        "models": models,
        "all": _curve(with_all),
        "worth": worth,
        "absent": [context for context in CONTEXTS if context not in present],
    }


def _curve(squared_errors: np.ndarray) -> list[float]:
    return np.sqrt(squared_errors.mean(axis=1)).round(2).tolist()

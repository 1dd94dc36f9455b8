"""A machine with what turns its scores into people an hour."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from waypost.learning.audience.context import Vocabulary
from waypost.learning.audience.machine import Machine, cases_of
from waypost.learning.audience.recency import Recent
from waypost.learning.audience.residuals import hour_of_year


@dataclass(frozen=True)
class AudienceModel:
    machine: Machine
    faces: np.ndarray
    """The ids of the faces that it was trained on, in order."""
    scales: np.ndarray
    """Each face's usual days, as (faces, kinds of day, 24)."""
    log_link: bool
    residuals: np.ndarray
    """Multipliers, as (faces, `hour_of_year`). Model files call it `echoes`. The paper's form has none."""
    lead_weights: np.ndarray
    """How far to follow recent counts. The paper's form does not."""
    recent: Recent
    """What each face's score is multiplied by, going by the counts that it was trained on."""
    advent_lifts: np.ndarray | None = None
    """Only in files of format 2: the share that each face gains over the six weeks to 23 December."""

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        """People an hour for each row, whose face must be one that it was trained on."""
        scores = self.machine.scores(cases_of(self.machine.vocabulary, table))
        rows = self.faces.searchsorted(table["face"])
        scales = self.recent.at(rows, table) * self._yearly(rows, table)
        return scales * (np.exp(scores) if self.log_link else scores.clip(0))

    def follow(self, history: pd.DataFrame) -> Recent:
        """For the faces in these later counts, in order, with no training."""
        # What it keeps for each day of the year was learned from some of these very days, so it is left out.
        scores = self.machine.scores(cases_of(self.machine.vocabulary, history.assign(day_of_year="")))
        rows = self.faces.searchsorted(history["face"])
        effects = np.exp(scores) * self._rush(rows, history)
        return Recent.of(history, effects, self.scales[np.unique(rows)], self.lead_weights)

    def grid(self, faces: pd.DataFrame, recent: Recent, ads: pd.DataFrame, hours: pd.DataFrame) -> np.ndarray:
        """People an hour as (faces, ads, hours), for faces that share their weather."""
        tables = self.machine.split(faces, ads, hours)
        by_hour = recent.at(np.arange(len(faces))[:, None], hours)
        rows = pd.Index(self.faces).get_indexer(faces["face"])
        by_hour[rows >= 0] *= self._yearly(rows[rows >= 0, None], hours)
        return tables.exp_grid(by_hour) if self.log_link else tables.grid().clip(0) * by_hour[:, None]

    def _yearly(self, rows: np.ndarray, hours: pd.DataFrame) -> np.ndarray | float:
        if not self.log_link:
            return 1.0
        at = hour_of_year(hours, self.machine.vocabulary.values.get("holiday", []))
        return self.residuals[rows, at] * self._rush(rows, hours)

    def _rush(self, rows: np.ndarray, hours: pd.DataFrame) -> np.ndarray | float:
        if self.advent_lifts is None:
            return 1.0
        days_left = hours["days_to_christmas"].to_numpy() - 2
        return 1 + self.advent_lifts[rows] * np.where(days_left >= 0, 1 - days_left / 42, 0).clip(0)

    def stored(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        machine, fields = self.machine, list(self.machine.vocabulary.values.items())
        arrays = {
            "faces": self.faces,
            "scales": self.scales,
            "echoes": self.residuals,
            "linear": machine.linear,
            "factors": machine.factors,
            "lead_weights": self.lead_weights,
            "last_hours": self.recent.last_hours,
            "recent_days": self.recent.days,
        }
        return arrays, {"fields": fields, "bias": machine.bias, "log_link": self.log_link}

    @classmethod
    def restore(cls, arrays: dict[str, np.ndarray], settings: dict[str, Any]) -> "AudienceModel":
        vocabulary = Vocabulary(dict(settings["fields"]))
        machine = Machine(vocabulary, settings["bias"], arrays["linear"], arrays["factors"])
        return cls(
            machine,
            arrays["faces"],
            arrays["scales"],
            settings["log_link"],
            arrays["echoes"],
            arrays["lead_weights"],
            Recent(arrays["last_hours"], arrays["recent_days"]),
            arrays.get("advent_lifts"),
        )


@dataclass(frozen=True)
class Fit:
    model: AudienceModel
    curve: list[float]
    """RMSE on held-out rows after each epoch."""
    choices: dict[str, Any]
    """What training settled on."""

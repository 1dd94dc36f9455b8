"""A machine with what turns its scores into people an hour."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from waypost.learning.audience import advent
from waypost.learning.audience.context import Vocabulary
from waypost.learning.audience.machine import Machine, cases_of
from waypost.learning.audience.residuals import hour_of_year


@dataclass(frozen=True)
class AudienceModel:
    machine: Machine
    faces: np.ndarray
    """The ids of the faces that it was trained on, in order."""
    scales: np.ndarray
    """What each face's score is multiplied by, as (faces, kinds of day, 24)."""
    log_link: bool
    residuals: np.ndarray
    """And by this, as (faces, `hour_of_year`). Model files call it `echoes`. The paper's form has none."""
    advent_lifts: np.ndarray
    """The share that each face gains just before Christmas."""

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        """People an hour for each row, whose face must be one that it was trained on."""
        scores = self.machine.scores(cases_of(self.machine.vocabulary, table))
        rows = self.faces.searchsorted(table["face"])
        scales = self.scales[rows, table["day_kind"], table["hour"]] * self._yearly(rows, table)
        return scales * (np.exp(scores) if self.log_link else scores.clip(0))

    def grid(
        self, faces: pd.DataFrame, scales: np.ndarray, ads: pd.DataFrame, hours: pd.DataFrame
    ) -> np.ndarray:
        """People an hour as (faces, ads, hours), for faces with those `scales` that share their weather."""
        tables = self.machine.split(faces, ads, hours)
        by_hour = scales[:, hours["day_kind"], hours["hour"]]
        rows = pd.Index(self.faces).get_indexer(faces["face"])
        by_hour[rows >= 0] *= self._yearly(rows[rows >= 0, None], hours)
        return tables.exp_grid(by_hour) if self.log_link else tables.grid().clip(0) * by_hour[:, None]

    def _yearly(self, rows: np.ndarray, hours: pd.DataFrame) -> np.ndarray | float:
        if not self.log_link:
            return 1.0
        at = hour_of_year(hours, self.machine.vocabulary.values.get("holiday", []))
        return self.residuals[rows, at] * (1 + self.advent_lifts[rows] * advent.season(hours))

    def stored(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        machine, fields = self.machine, list(self.machine.vocabulary.values.items())
        arrays = {"faces": self.faces, "scales": self.scales, "echoes": self.residuals}
        return (
            arrays
            | {"advent_lifts": self.advent_lifts, "linear": machine.linear, "factors": machine.factors},
            {"fields": fields, "bias": machine.bias, "log_link": self.log_link},
        )

    @classmethod
    def restore(cls, arrays: dict[str, np.ndarray], settings: dict[str, Any]) -> "AudienceModel":
        vocabulary = Vocabulary(dict(settings["fields"]))
        machine = Machine(vocabulary, settings["bias"], arrays["linear"], arrays["factors"])
        yearly = arrays["echoes"], arrays["advent_lifts"]
        return cls(machine, arrays["faces"], arrays["scales"], settings["log_link"], *yearly)


@dataclass(frozen=True)
class Fit:
    model: AudienceModel
    curve: list[float]
    """RMSE on held-out rows after each epoch."""
    choices: dict[str, Any]
    """What training settled on."""

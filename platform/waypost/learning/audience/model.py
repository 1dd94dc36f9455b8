"""A machine with what turns its scores into people an hour."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from waypost.learning.audience.context import Vocabulary
from waypost.learning.audience.machine import Machine, Tables, cases_of


@dataclass(frozen=True)
class AudienceModel:
    machine: Machine
    faces: np.ndarray
    """The ids of the faces that it was trained on, in order."""
    scales: np.ndarray
    """What each face's score is multiplied by, as (faces, kinds of day, 24)."""
    log_link: bool

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        """People an hour for each row, whose face must be one that it was trained on."""
        scores = self.machine.scores(cases_of(self.machine.vocabulary, table))
        scales = self.scales[self.faces.searchsorted(table["face"]), table["day_kind"], table["hour"]]
        return scales * (np.exp(scores) if self.log_link else scores.clip(0))

    def grid(
        self, faces: pd.DataFrame, scales: np.ndarray, ads: pd.DataFrame, hours: pd.DataFrame
    ) -> np.ndarray:
        """People an hour as (faces, ads, hours), for faces with those `scales` that share their weather."""
        tables = self.machine.split(faces, ads, hours)
        by_hour = scales[:, hours["day_kind"], hours["hour"]]
        if not self.log_link:
            return tables.grid().clip(0) * by_hour[:, None]
        factors = Tables(np.exp(tables.face_ad), np.exp(tables.face_hour) * by_hour, np.exp(tables.ad_hour))
        return factors.grid(np.multiply)

    def stored(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        machine = self.machine
        return (
            {
                "linear": machine.linear,
                "factors": machine.factors,
                "faces": self.faces,
                "scales": self.scales,
            },
            {
                "fields": list(machine.vocabulary.values.items()),
                "bias": machine.bias,
                "log_link": self.log_link,
            },
        )

    @classmethod
    def restore(cls, arrays: dict[str, np.ndarray], settings: dict[str, Any]) -> "AudienceModel":
        vocabulary = Vocabulary(dict(settings["fields"]))
        machine = Machine(vocabulary, settings["bias"], arrays["linear"], arrays["factors"])
        return cls(machine, arrays["faces"], arrays["scales"], settings["log_link"])


@dataclass(frozen=True)
class Fit:
    model: AudienceModel
    curve: list[float]
    """RMSE on held-out rows after each epoch."""
    choices: dict[str, Any]
    """What training settled on."""

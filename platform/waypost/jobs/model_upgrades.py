"""Brings what an earlier release stored to today's format as it is read. The file itself never changes.

A step changes one learner's arrays and settings in place, from one format to the next, and imports no
learner's code, which will change. One that cannot convert raises `NeedsRetraining`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Arrays = dict[str, np.ndarray]
Settings = dict[str, Any]

FORMAT_VERSION = 3


class NeedsRetraining(Exception):
    """The simple rule serves until the timetable has trained a replacement."""


def _audience_to_2(arrays: Arrays, settings: Settings) -> None:
    """It learned nothing of each holiday's hours."""
    if settings["log_link"]:
        holidays = 1 + len(dict(settings["fields"]).get("holiday", []))
        arrays["echoes"] = np.pad(arrays["echoes"], [(0, 0), (0, 24 * holidays)], constant_values=1)


def _media_to_3(arrays: Arrays, settings: Settings) -> None:
    """The default form's last six counts are new, and get no weight."""
    if "term_weights" in arrays:
        arrays["term_weights"] = np.pad(arrays["term_weights"], [(0, 0), (0, 6)])


def _audience_to_3(arrays: Arrays, settings: Settings) -> None:
    """It has one set of days for all six bands of lead, and no weight on the seven signals of recent days."""
    arrays["recent_days"] = arrays["scales"][:, None].repeat(6, axis=1)
    arrays["last_hours"], arrays["lead_weights"] = np.zeros(len(arrays["faces"]), np.int64), np.zeros((5, 7))


def _switching_to_2(arrays: Arrays, settings: Settings) -> None:
    """The default form's last input, the lag of a fix, is new, and gets no weight."""
    if (name := "mobility/numbers.weight") in arrays:
        arrays[name] = np.pad(arrays[name], [(0, 0), (0, 1)])


def _switching_to_3(arrays: Arrays, settings: Settings) -> None:
    """It predicts who will be in each face's cell, where later ones predict who will come within sight."""
    arrays["sites"], settings["by_cell"] = arrays.pop("cells"), True


def _trips_to_2(arrays: Arrays, settings: Settings) -> None:
    """Its counts serve as they stand. Without its mark in the log, the next fold replays the log."""
    arrays["settled"] = np.stack([arrays["clicks"], arrays["exposure"]])
    settings["log_mark"] = ""


STEPS: dict[tuple[str, int], Callable[[Arrays, Settings], None]] = {
    ("audience", 2): _audience_to_2,
    ("media", 3): _media_to_3,
    ("audience", 3): _audience_to_3,
    ("switching", 2): _switching_to_2,
    ("switching", 3): _switching_to_3,
    ("trips", 2): _trips_to_2,
}
"""By learner and the format that the step gives. Without one, that format changed nothing for it."""


def upgrade(learner_name: str, stored_format: int, arrays: Arrays, settings: Settings) -> None:
    for version in range(stored_format + 1, FORMAT_VERSION + 1):
        if step := STEPS.get((learner_name, version)):
            step(arrays, settings)

"""What drove a face's score."""

from typing import NamedTuple

import numpy as np

from waypost.learning.media import rules
from waypost.learning.media.scoring import Scorer
from waypost.learning.media.terms import TERMS, Situation

NEARBY = 3.0  # kilometres
TERM_CAUSES = np.array([term.cause for term in TERMS.values()])


class Cause(NamedTuple):
    name: str
    """A cause in `TERMS`; "interest" for the DIN; empty when nothing favours the face."""
    past_face: int | None = None
    """The face in the buyer's history that it points to."""


def main_causes(situation: Situation, scorer: Scorer | None, faces: list[int]) -> list[Cause]:
    """For each face, what lifts it furthest above the average face, among the things that are true of it."""
    if not faces:
        return []
    lifts, grounds = _lifts(situation, scorer), _grounds(situation)
    causes = []
    for face in faces:
        true = {name: lift[face] for name, lift in lifts.items() if grounds[name][face] and lift[face] > 0}
        name = max(true, key=true.__getitem__, default="")
        causes.append(Cause(name, _past_face(situation, scorer, name, face)))
    return causes


def _lifts(situation: Situation, scorer: Scorer | None) -> dict[str, np.ndarray]:
    if scorer is None:
        # The rule looks at one thing after another, so each of these outweighs all that follow.
        return {"own": 100 * situation.own, "industry": 10 * (situation.industry > 0)} | rules.appeal(
            situation
        )
    parts = {"interest": scorer.interest_in(situation)}
    if scorer.term_weights is not None:
        weighted = scorer.weights_for(situation)[:, None] * situation.terms
        parts |= {
            cause: weighted[cause == TERM_CAUSES].sum(axis=0) for cause in dict.fromkeys(TERM_CAUSES.tolist())
        }
    return {name: part - part.mean() for name, part in parts.items()}


def _grounds(situation: Situation) -> dict[str, np.ndarray]:
    """Where each cause can truthfully be given. A negative weight may lift a face for what it lacks."""
    terms, faces = dict(zip(TERMS, situation.terms, strict=True)), situation.market.faces

    def above_average(name: str) -> np.ndarray:
        return terms[name] > terms[name].mean()

    return {
        "own": situation.own > 0,
        "interest": np.ones(len(faces), bool),
        "industry": terms["industry_uses"] > 0,
        "industry_area": above_average("industry_area"),
        "industry_format": above_average("industry_format"),
        "popular": above_average("bookings"),
        "trending": above_average("bookings_this_month") | above_average("votes_lately"),
        "together": terms["ever_booked_together"] > 0,
        "namesakes": above_average("namesakes_lift"),
        "area": terms["own_area"] > 0,
        "format": above_average("own_format"),
        "near_faces": (situation.kilometres_from_history <= NEARBY).any(axis=0),
        "near_door": np.isfinite(situation.kilometres_from_door) & above_average("drive_from_door"),
        "reach": faces.reach > 0.5,
    }


def _past_face(situation: Situation, scorer: Scorer | None, cause: str, face: int) -> int | None:
    history = situation.history
    if cause == "near_faces":
        return int(history[situation.kilometres_from_history[:, face].argmin()])
    if cause == "interest" and scorer and len(history):
        weights = np.array([scorer.activation_weights(past)[0, face] for past in history.tolist()])
        return int(history[np.abs(weights * situation.own[history]).argmax()])
    return None

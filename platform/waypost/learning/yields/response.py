"""How buyers respond to price: from rates that moved while others did not, and from like faces' rates.

Three things would mislead. Rates are cut after a bad run, which tends to end anyway, so a change is judged
among faces with the same history, on time that was still unsold. A change to the whole card cannot be told
from a change in the market, so each month's mean is taken out. And good faces are dearer and sell more, so
comparing faces hides the response: it can show that there is one, but never how large it is.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from waypost.learning.media.ledger import FACE_FIELDS
from waypost.learning.yields.chances import LEAST_UNSOLD
from waypost.learning.yields.hazards import Cases, covariance, fit, log_demand_of
from waypost.learning.yields.signs import LEADS, Reading

FEWEST_FACES, LEAST_CHANGE = 20, 0.03
SURE = 3
"""In standard errors. It is more than the usual two, since the question is asked again every day."""
SCALE = 10
"""A change is counted in tenths, so that the ridge does not pull its weight toward nothing."""
LEAST_ELASTICITY, CLOSE_ENOUGH = 0.5, 0.4

ALIKE_IN = ("area", "kind", "size", "venue")


class Estimate(NamedTuple):
    value: float = 0
    error: float = np.inf

    @property
    def is_positive(self) -> bool:
        return self.value > SURE * self.error

    def beside(self, other: "Estimate") -> "Estimate":
        """Both together, each weighed by how sure it is."""
        weights = 1 / (np.array([self.error, other.error]) ** 2 + 1e-9)
        return Estimate(float(np.average([self.value, other.value], weights=weights)), weights.sum() ** -0.5)


UNKNOWN = Estimate()
ASSUMED_ELASTICITY, ASSUMED_TILT = Estimate(2, 1), Estimate(-1, 0.5)
"""They size a move until changes of rate have told more. Buyers mind the price more on a slow face."""


@dataclass(frozen=True)
class Response:
    across: Estimate = UNKNOWN
    """How much less the dearer of like faces sell, as an elasticity."""
    faces: int = 0
    """How many have had a change of rate to learn from."""
    elasticity: Estimate = UNKNOWN
    """From those changes: the percentage of demand that a face loses for each 1% on its rate."""
    middle: float = 0
    """The log demand of the face for which that holds."""
    tilt: Estimate = UNKNOWN
    """How the elasticity changes with log demand."""

    @property
    def is_measured(self) -> bool:
        """Also if buyers surely mind very little. Where they seem to like a rise, something else moved."""
        value, error = self.elasticity
        return self.elasticity.is_positive or (error < CLOSE_ENOUGH and value > -error)

    @property
    def is_known(self) -> bool:
        return self.is_measured or self.across.is_positive

    def at(self, log_demand: np.ndarray, errors: float = 0) -> np.ndarray:
        """The elasticity of such faces, plus so many standard errors. 0 while nothing is known."""
        level, tilt = self.elasticity.beside(ASSUMED_ELASTICITY), self.tilt.beside(ASSUMED_TILT)
        above = log_demand - self.middle
        doubt = errors * np.hypot(level.error, tilt.error * above)
        return np.maximum(level.value + tilt.value * above + doubt, LEAST_ELASTICITY) * self.is_known


def measure(readings: list[Reading]) -> Response:
    across, steps = _across(readings[-1]), [step for reading in readings[:-1] for step in _steps(reading)]
    if not steps:
        return Response(across)
    cases = Cases.joined(steps)
    level, change = cases.terms[:, 1], cases.terms[:, -1]
    faces = len(np.unique(cases.face[np.abs(change) > LEAST_CHANGE * SCALE]))
    if faces < FEWEST_FACES:
        return Response(across, faces)
    # About this middle, the two estimates say next to nothing of each other.
    middle = float(np.average(level, weights=cases.offered * (cases.sold + 1e-6) * change**2))
    cases = cases._replace(terms=np.column_stack([cases.terms, change * (level - middle)]))
    weights = fit(cases)
    errors = np.sqrt(covariance(cases, weights, slice(-2, None)).diagonal())
    elasticity, tilt = map(Estimate, (-SCALE * weights[-2:]).tolist(), (SCALE * errors).tolist())
    return Response(across, faces, elasticity, middle, tilt)


def _across(reading: Reading) -> Estimate:
    """Among faces of one area, kind, size, venue type and audience, at the rates of their history."""
    faces = reading.estate.faces
    rows = np.flatnonzero(reading.is_known[:, -1] & ~np.isnan(reading.usual_rate))
    if len(rows) < FEWEST_FACES:
        return UNKNOWN
    audience = np.log1p(faces.impressions[rows] / faces.slots[rows])
    alike = sparse.hstack(
        [
            np.column_stack([np.nan_to_num(audience), np.isnan(audience), np.log(faces.slots[rows])]),
            *(
                sparse.coo_array((np.ones(len(rows)), (np.arange(len(rows)), groups)))
                for groups in faces.groups[list(map(FACE_FIELDS.index, ALIKE_IN))][:, rows]
            ),
        ]
    ).tocsr()
    rate, level = (
        each[rows] - alike @ lsqr(alike, each[rows], atol=1e-10, btol=1e-10)[0]
        for each in (reading.usual_rate, reading.level)
    )
    freedom = len(rows) - alike.shape[1]
    if freedom < FEWEST_FACES or (np.abs(rate) > LEAST_CHANGE).sum() < FEWEST_FACES:
        return UNKNOWN
    slope = rate @ level / (rate @ rate)
    error = np.linalg.norm(rate * (level - slope * rate)) / (rate @ rate) * (len(rows) / freedom) ** 0.5
    return Estimate(-float(slope), float(error))


def _steps(reading: Reading) -> list[Cases]:
    """For each lead, what sold before the next reading. One rate was on offer for all of that time.

    Its terms are all that the advice sets a rate by, or its own moves would pass for a response. The book
    and the latest months are not among them: they already bear the new rate's mark, and would hide it.
    """
    books, steps = reading.books, []
    moved = np.nan_to_num(reading.usual_rate - books.asked[books.first, :, 1])
    earlier = SCALE * np.column_stack([moved, np.abs(moved)])  # an old change tells of the face too
    for column, lead in enumerate(LEADS):
        faces = np.flatnonzero((reading.unsold[:, column] > LEAST_UNSOLD) & reading.is_known[:, -1])
        if not len(faces):
            continue
        unsold, terms = reading.unsold[faces, column], reading.standing[faces, column]
        sold = (1 - (1 - books.ahead[reading.month + 1, faces, lead - 1]) / unsold).clip(0, 1)
        market = np.full(len(faces), log_demand_of(np.average(sold, weights=unsold)))
        change = reading.dearer[faces, column] - np.average(reading.dearer[faces, column], weights=unsold)
        leads = np.tile(np.equal(LEADS, lead), (len(faces), 1))
        terms = np.column_stack(
            [terms, terms[:, 1] ** 2, earlier[faces], leads, market, change * SCALE]
        ).astype(np.float32)
        steps.append(Cases(terms, sold, unsold, faces, np.full(len(faces), reading.month + lead)))
    return steps

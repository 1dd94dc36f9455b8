"""The lists that an advertiser sees. Availability is checked each time that one is served."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from billboards.inventory.models import Face
from billboards.occupancy.availability import MANY_FACES, free_faces
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.plans import lines_secured
from ooh_market.pricing.rules import broken_rule
from ooh_market.recommendations.ranking import Ranking, Recommender
from ooh_market.recommendations.reasons import reasons_for
from ooh_market.sites.restrictions import banned_faces
from waypost.errors import Refusal

LONGEST_DAYS = 3 * 366


@dataclass(frozen=True)
class Recommendation:
    face: Face
    score: float
    """The chance that it is the advertiser's next face, were every face free."""
    reason: str


@dataclass(frozen=True)
class Recommendations:
    book_again: list[Recommendation]
    new_for_you: list[Recommendation]


def check_dates(first: date, last: date) -> None:
    if last < first:
        raise Refusal("The last day is before the first.")
    if (last - first).days >= LONGEST_DAYS:
        raise Refusal("Choose dates that span three years at most.")


def recommend(advertiser: Advertiser, first: date, last: date, count: int = 10) -> Recommendations:
    """Up to `count` faces in each list, the best first, that can be booked for those days."""
    check_dates(first, last)
    ranking = Recommender().rank(advertiser)
    secured = list(lines_secured(advertiser, first, last).values_list("face", flat=True))
    barred = [*secured, *banned_faces(advertiser.industry, first, last)]
    rows = ranking.best_first[~np.isin(ranking.face_ids[ranking.best_first], barred)]
    booked = ranking.situation.own[rows] > 0
    again, new = (_first_free(ranking, rows[part], first, last, count) for part in (booked, ~booked))
    both = explained(ranking, again | new)
    return Recommendations(book_again=both[: len(again)], new_for_you=both[len(again) :])


def explained(ranking: Ranking, faces: dict[int, Face]) -> list[Recommendation]:
    """`faces` are keyed by their rows in the ranking."""
    return [
        Recommendation(face, float(ranking.chances[row]), reason)
        for (row, face), reason in zip(faces.items(), reasons_for(ranking, faces), strict=True)
    ]


def _first_free(ranking: Ranking, rows: np.ndarray, first: date, last: date, count: int) -> dict[int, Face]:
    """The head of the ranking nearly always has enough, so the rest is read only when it does not."""
    found: dict[int, Face] = {}
    for part in np.split(rows, [min(5 * count, MANY_FACES), MANY_FACES]):
        if len(found) < count and len(part):
            row_of = dict(zip(ranking.face_ids[part].tolist(), part.tolist(), strict=True))
            faces = Face.objects.in_bulk(row_of)
            in_order = [faces[pk] for pk in row_of if pk in faces and not broken_rule(faces[pk], first, last)]
            found |= {
                row_of[face.pk]: face for face in free_faces(in_order, first, last)[: count - len(found)]
            }
    return found

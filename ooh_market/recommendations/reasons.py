"""Why a face is recommended, in plain words. No reason names another advertiser."""

from datetime import date
from itertools import islice

from billboards.inventory.models import Face
from ooh_market.recommendations.ranking import Ranking
from waypost.learning.media.causes import main_causes

TO_THE_ADVERTISER = {"you": "you", "your": "your"}
TO_STAFF = {"you": "they", "your": "their"}
SMALLEST_CROWD = 3  # with fewer competitors, what "your industry" books tells what one of them did
WORDING = {
    "own": "{you} have booked it {times}, most recently for {month}",
    "own_once": "{you} booked it for {month}",
    "industry": "booked by others in {your} industry",
    "others": "booked by other businesses",
    "industry_area": "{your} industry often advertises in {area}",
    "industry_format": "the kind of face that {your} industry tends to book",
    "popular": "booked more often than most faces",
    "trending": "in demand lately",
    "together": "booked by advertisers who chose the same faces as {you} did",
    "namesakes": "booked by other businesses",
    "area": "in {area}, where {you} have advertised before",
    "format": "the kind of face that {you} usually book",
    "near_faces": "close to {past}, which {you} have booked",
    "near_door": "{distance} from {your} business",
    "near_customers": "close to where {your} customers are",
    "reach": "seen by more people than most faces",
    "interest": "goes with {past}, which {you} have booked",
    "first_interest": "a likely choice for a first booking",
    "no_tie": "nothing in particular ties them to this face",
    "": "another face to consider",
}


def reasons_for(
    ranking: Ranking, faces: dict[int, Face], voice: dict[str, str] = TO_THE_ADVERTISER
) -> list[str]:
    """`faces` are keyed by their rows in the ranking."""
    causes = main_causes(ranking.situation, ranking.scorer, list(faces))
    past_ids = {
        cause: int(ranking.face_ids[cause.past_face]) for cause in causes if cause.past_face is not None
    }
    past_faces = Face.objects.only("code", "name").in_bulk(past_ids.values())
    is_telling = (
        voice is TO_THE_ADVERTISER
        and any(cause.name.startswith("industry") for cause in causes)
        and not _has_crowd(ranking)
    )
    reasons = []
    for (row, face), cause in zip(faces.items(), causes, strict=True):
        name = cause.name
        facts = {"area": face.area, "distance": _distance(ranking.situation.kilometres_from_door[row])}
        if name == "own" or cause.past_face == row:
            name = "own_once" if ranking.situation.own[row] == 1 else "own"
            facts |= _own_bookings(ranking, row)
        elif cause in past_ids:
            facts["past"] = past_faces[past_ids[cause]].title
        elif name.startswith("industry") and is_telling:
            name = "others" if name == "industry" else ""
        elif name == "interest":
            name = "first_interest"
        elif name == "near_door" and not ranking.is_door_known:
            name = "near_customers"
        elif not name and voice is TO_STAFF:
            name = "no_tie"
        reason = WORDING[name].format(**voice, **facts)
        reasons.append(reason[0].upper() + reason[1:])
    return reasons


def _has_crowd(ranking: Ranking) -> bool:
    """It stops at the last competitor that it needs, among what may be thousands of buyers."""
    own, ledger = ranking.situation.buyer, ranking.situation.market.ledger
    booked = (ledger.buyers[row] for row in ledger.rows_by_buyer)
    competitors = (other for other in booked if other.industry == own.industry and other.key != own.key)
    return len(list(islice(competitors, SMALLEST_CROWD))) == SMALLEST_CROWD


def _own_bookings(ranking: Ranking, row: int) -> dict[str, str]:
    ledger, own_rows = ranking.situation.market.ledger, ranking.situation.own_rows
    starts = ledger.start[own_rows[ledger.face[own_rows] == row]]
    times = "twice" if len(starts) == 2 else f"{len(starts)} times"
    return {"times": times, "month": f"{date.fromordinal(starts.max()):%B %Y}"}


def _distance(kilometres: float) -> str:
    return f"{max(round(kilometres * 1000, -1), 10):.0f} m" if kilometres < 0.995 else f"{kilometres:.1f} km"

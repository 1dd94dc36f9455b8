"""Why a face is recommended, in an advertiser's words. No reason names another advertiser."""

from datetime import date

from billboards.inventory.models import Face
from ooh_market.recommendations.ranking import Ranking
from waypost.learning.media.causes import main_causes

WORDING = {
    "industry": "Booked by others in your industry",
    "industry_area": "Your industry often advertises in {area}",
    "industry_format": "The kind of face that your industry tends to book",
    "popular": "Booked more often than most faces",
    "trending": "In demand lately",
    "together": "Booked by advertisers who chose the same faces as you",
    "area": "In {area}, where you have advertised before",
    "format": "The kind of face that you usually book",
    "near_faces": "Close to {past}, which you have booked",
    "near_door": "{distance} from your business",
    "reach": "Seen by more people than most faces",
    "interest": "Goes with {past}, which you have booked",
    "": "Another face to consider",
}


def reasons_for(ranking: Ranking, faces: dict[int, Face]) -> list[str]:
    """`faces` are keyed by their rows in the ranking."""
    causes = main_causes(ranking.situation, ranking.scorer, list(faces))
    past_ids = {
        cause: int(ranking.face_ids[cause.past_face]) for cause in causes if cause.past_face is not None
    }
    past_faces = Face.objects.only("code", "name").in_bulk(past_ids.values())
    reasons = []
    for (row, face), cause in zip(faces.items(), causes, strict=True):
        past = past_faces[past_ids[cause]].title if cause in past_ids else ""
        if cause.name == "own" or cause.past_face == row:
            reasons.append(_own_bookings(ranking, row))
        elif cause.name == "interest" and not past:
            reasons.append("A likely first choice for a business like yours")
        else:
            distance = _distance(ranking.situation.kilometres_from_door[row])
            reasons.append(WORDING[cause.name].format(area=face.area, past=past, distance=distance))
    return reasons


def _own_bookings(ranking: Ranking, row: int) -> str:
    ledger, own_rows = ranking.situation.market.ledger, ranking.situation.own_rows
    starts = ledger.start[own_rows[ledger.face[own_rows] == row]]
    month = f"{date.fromordinal(starts.max()):%B %Y}"
    if len(starts) == 1:
        return f"You booked it for {month}"
    return f"You have booked it {'twice' if len(starts) == 2 else f'{len(starts)} times'}, last for {month}"


def _distance(kilometres: float) -> str:
    return f"{max(round(kilometres * 1000, -1), 10):.0f} m" if kilometres < 0.995 else f"{kilometres:.1f} km"

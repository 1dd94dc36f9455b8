"""Lead time, minimum flight and posting cycle."""

from collections.abc import Sequence
from datetime import date, timedelta
from operator import attrgetter

from django.utils.formats import date_format

from billboards.inventory.listings import AnyFace, Listing
from billboards.inventory.models import Face
from billboards.occupancy.booking import MAX_YEARS_AHEAD
from waypost.errors import Refusal

RULE_FIELDS = (
    "is_for_sale",
    "timezone",
    "lead_days",
    "minimum_days",
    "posting_cycle_days",
    "posting_cycle_start",
)


def check_dates(face: Face, first: date, last: date | None) -> None:
    """Refuse dates that make no sense, which nobody can waive."""
    if last and last < first:
        raise Refusal(f"The last day, {date_format(last)}, is before the first, {date_format(first)}.")
    this_year = face.today().year
    if first.year < this_year - MAX_YEARS_AHEAD or (last or first).year > this_year + MAX_YEARS_AHEAD:
        raise Refusal(f"Dates must be within {MAX_YEARS_AHEAD} years of today.")


def broken_rule(face: Face | Listing, first: date, last: date | None, *, carries_on: bool = False) -> str:
    """Why the face is not sold for these dates, or nothing if it is."""
    if not face.is_for_sale:
        return "It is not for sale."
    today = face.today()
    if (start := _next_start(face, first, today)) != first and not (carries_on and first >= today):
        if first < today:
            cause = "That start has passed."
        elif (first - today).days < face.lead_days:
            cause = f"It needs {face.lead_days} days’ notice."
        else:
            cause = f"It is posted every {face.posting_cycle_days} days."
        return f"{cause} The next start is {date_format(start)}."
    if last and (last - first).days + 1 < face.minimum_days:
        return f"It is sold for at least {face.minimum_days} days."
    return ""


def sold_for(faces: Sequence[AnyFace], first: date, last: date | None) -> list[AnyFace]:
    """Those whose rules allow these dates. Thousands of faces have few sets of rules between them."""
    rules_of = attrgetter(*RULE_FIELDS)
    examples = {rules_of(face): face for face in faces}
    allowing = {rules for rules, face in examples.items() if not broken_rule(face, first, last)}
    return [face for face in faces if rules_of(face) in allowing]


def next_start(face: Face, wanted: date) -> date:
    """The first day, from the wanted one on, on which a flight may start."""
    return _next_start(face, wanted, face.today())


def _next_start(face: Face | Listing, wanted: date, today: date) -> date:
    start = max(wanted, today + timedelta(days=face.lead_days))
    if face.posting_cycle_days and face.posting_cycle_start:
        start += timedelta(days=(face.posting_cycle_start - start).days % face.posting_cycle_days)
    return start

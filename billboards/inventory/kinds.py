import re
from collections.abc import Iterable, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

from billboards.inventory.changes import check_change, slots_for, zone_at
from billboards.inventory.models import Face, RatePeriod
from billboards.inventory.swaps import Swaps
from billboards.inventory.venues import read_venue
from waypost.files.cells import Choice, Code, Integer, Money, Parsed, Text, Zone, words
from waypost.files.kinds import Field, Kind, coordinates, register
from waypost.files.photos import PHOTO, attach_photo
from waypost.files.storing import save_by_code

if TYPE_CHECKING:
    from waypost.files.batches import Batch

FACE_HEADERS = (
    "face code, face id, face no, face number, face #, panel id, panel, panel no, panel number, panel #, "
    "unit id, unit, unit no, unit number, unit #, screen id, screen, frame id, billboard id, billboard, "
    "site id, site code, sensor id"
)
"""What other files call a face's code."""

PERIODS_IN_HEADERS = {
    RatePeriod.FOUR_WEEKS: r"\b(4|four) ?(weeks?|weekly|wks?|w)\b|\b28 days?\b",
    RatePeriod.MONTH: r"month|monat|mensuel|\bmo\b",
    RatePeriod.WEEK: r"week|woche|hebdo|\bwk\b",
    RatePeriod.DAY: r"\b(day|daily|tag)",
}


def _period_in(header: str) -> dict[str, str]:
    found = (period for period, pattern in PERIODS_IN_HEADERS.items() if re.search(pattern, words(header)))
    return {"rate_period": period.value} if (period := next(found, None)) else {}


PERIOD_WORDS = (
    "daily",
    "day",
    "weekly",
    "week",
    "monthly",
    "month",
    "4 week",
    "4 weeks",
    "4 wk",
    "four week",
)
RATE_HEADERS = ", ".join(
    spelling
    for noun in ("rate", "price", "cost")
    for period in PERIOD_WORDS
    for spelling in (f"{period} {noun}", f"{noun} {period}", f"{noun} per {period}")
)

FIELDS = (
    Field(
        "code", Code(), True, f"face, {FACE_HEADERS}, id, feature id, reference, ref, no, number, nr", "12B"
    ),
    Field(
        "name",
        Text(200),
        synonyms="face name, site name, title, record name, location name, sensor description, "
        "street address, "
        "address, location, site, standort, bezeichnung, nom, adresse, nombre",
        example="Market St at 5th",
    ),
    Field(
        "kind",
        Choice(
            Face.Kind,
            static="classic, printed, print, paper, vinyl, poster, bulletin, analogue, analog, statisch",
            digital="screen, led, lcd, dooh, digital screen, digital billboard, digital bulletin, numérique",
        ),
        synonyms="face type, media type, type, format, typ",
        example="digital",
    ),
    *coordinates(),
    Field(
        "area",
        Text(100),
        synonyms="borough, district, neighbourhood, neighborhood, market, city, town, region, "
        "stadtteil, quartier",
        example="Downtown",
    ),
    Field("timezone", Zone(), synonyms="tz", example="America/Los_Angeles"),
    Field(
        "slots", Integer(1, 120), synonyms="loop slots, slots per loop, spots per loop, spots", example="6"
    ),
    Field(
        "spot_seconds",
        Integer(1, 600, "s|secs?|seconds"),
        synonyms="spot length, spot duration, slot length, slot seconds",
        example="10",
    ),
    Field(
        "weekly_impressions",
        Integer(0, 10**12),
        synonyms="impressions per week, impressions week, impressions weekly, weekly imps",
        example="240000",
    ),
    Field("population", Integer(0, 10**10), synonyms="market population, universe", example="830000"),
    Field(
        "rate",
        Money(),
        False,
        f"{RATE_HEADERS}, price, rate card, preis, prix, tarif",
        "950.00",
        implies=_period_in,
    ),
    Field(
        "rate_period",
        Choice(
            RatePeriod,
            day="daily, per day",
            week="weekly, per week",
            four_weeks="4 weeks, 4 week, 4 weekly, four weekly, 4wk, 4 wk, 4w, 28 days, per 4 weeks",
            month="monthly, per month",
        ),
        synonyms="period, rate per, price period, per",
        example="week",
    ),
    Field("production_charge", Money(), synonyms="production, production cost, production fee", example="0"),
    Field("lead_days", Integer(0, 3660, "d|days?"), synonyms="lead time days", example="3"),
    Field("minimum_days", Integer(0, 3660, "d|days?"), synonyms="min days, minimum term days", example="7"),
    Field("size", Text(50), synonyms="dimensions, dim, größe, taille", example="32 x 18 ft"),
    Field("facing", Text(50), synonyms="direction, orientation", example="North"),
    Field(
        "venue_type",
        Parsed(read_venue, "an OpenOOH venue id or name, like 301 or Bus Shelters"),
        synonyms="venue type id, venue, openooh id",
        example="301",
    ),
    PHOTO,
)


def store_faces(batch: "Batch") -> None:
    swaps = Swaps()

    def prepare(face: Face, values: dict[str, Any]) -> None:
        if "kind" not in values and face.pk is None and values.get("slots", 1) > 1:
            values["kind"] = Face.Kind.DIGITAL
            batch.note("Took faces with several slots to be digital.")
        values.setdefault("slots", slots_for(face, values.get("kind", face.kind)))
        if "latitude" in values:
            _check_place(batch, face, values, swaps)
        elif face.pk is None:
            values.setdefault("timezone", zone_at(None, None))
        check_change(face, values)
        attach_photo(batch, face, values)

    save_by_code(batch, prepare)


def _check_place(batch: "Batch", face: Face, values: dict[str, Any], swaps: Swaps) -> None:
    """Give a new or moved face its zone, and notice a whole file whose coordinates are swapped."""
    north, east = values["latitude"], values["longitude"]
    if (north, east) == (face.latitude, face.longitude):
        return
    zone = zone_at(north, east)
    if doubt := swaps.check(north, east, values.get("timezone")):
        batch.note(doubt)
    # A zone that someone chose stays when the face moves.
    if face.pk is None or face.timezone == zone_at(face.latitude, face.longitude):
        values.setdefault("timezone", zone)


def export_faces(first: date | None, last: date | None) -> Iterable[Sequence[Any]]:
    return Face.objects.values_list(*(field.name for field in FIELDS)).iterator()


register(
    Kind(
        "faces",
        Face,
        FIELDS,
        store_faces,
        key=("code",),
        keeps_notes=True,
        export=export_faces,
        description="Billboards and screens, with their places and rates.",
    )
)

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from billboards.estate.importing import store_faces, store_photos, store_rates
from billboards.estate.trade_words import RATE_HEADERS, KindOfFace, Period, period_in
from billboards.inventory.models import Face, FacePhoto, Rate
from billboards.inventory.sizes import read_size
from billboards.inventory.venues import read_venue
from waypost.files.cells import Code, Integer, Money, Parsed, Reference, Text, Zone
from waypost.files.photos import PHOTO
from waypost.files.registry import Field, Kind, coordinates, register

FACE_HEADERS = (
    "face code, face id, face no, face number, face #, panel id, panel, panel no, panel number, panel #, "
    "unit id, unit, unit no, unit number, unit #, screen id, screen, frame id, billboard id, billboard, "
    "site id, site code, sensor id"
)
"""What other files call a face's code."""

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
        KindOfFace(),
        synonyms="digital, is digital, digital static, static digital, "
        "face type, media type, type, format, typ",
        looks_like=r"^(?!.*(light|illum|venue|location|site|struct|mount|support))"
        r".*\b(type|kind|format|medium|media|product|category|class|tech\w*|digital|tipo|formato|art)\b",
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
    Field(
        "timezone", Zone(), synonyms="tz, zeitzone", looks_like=r"zone|\btz\b", example="America/Los_Angeles"
    ),
    Field(
        "slots",
        Integer(1, 120),
        synonyms="loop slots, slots per loop, spots per loop, spots",
        looks_like=r"\b(slots|spots|flips|rotations|advertisers)\b",
        example="6",
    ),
    Field(
        "spot_seconds",
        Integer(1, 600, "s|secs?|seconds"),
        synonyms="spot length, spot duration, slot length, slot seconds",
        looks_like=r"\b(spot|slot|ad|flip) (time|secs?|seconds|length|duration)|dwell",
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
        f"{RATE_HEADERS}, price, rate card, preis, prix, tarif, tarifa, precio",
        "950.00",
        implies=period_in,
        looks_like=r"^(?!.*(production|install|print|tax|vat|lease|refresh|frame)).*(\brates?\b|price|preis|tarif)",
    ),
    Field(
        "rate_period",
        Period(),
        synonyms="period, rate per, price period, per",
        looks_like=r"period|\b(basis|cycle|term|frequency|unit|per)\b",
        example="week",
    ),
    Field(
        "production_charge",
        Money(),
        synonyms="production, production cost, production fee, production price",
        example="0",
    ),
    Field("lead_days", Integer(0, 3660, "d|days?"), synonyms="lead time days", example="3"),
    Field("minimum_days", Integer(0, 3660, "d|days?"), synonyms="min days, minimum term days", example="7"),
    Field(
        "size",
        Text(50),
        synonyms="dimensions, dim, size h x w, size w x h, größe, taille",
        example="48 x 14 ft",
    ),
    Field("facing", Text(50), synonyms="direction, orientation", example="North"),
    Field(
        "venue_type",
        Parsed(read_venue, "an OpenOOH venue id or name, like 301 or Bus Shelters"),
        synonyms="venue type id, venue, openooh id",
        example="301",
    ),
    PHOTO,
)


def export_faces(first: date | None, last: date | None) -> Iterator[Sequence[Any]]:
    for row in Face.objects.values(*(field.name for field in FIELDS)).iterator():
        if (size := read_size(row["size"])) and size.is_in_doubt:
            row["size"] = size.written(height_first=False, marked=True)
        yield list(row.values())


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
        api_area="inventory",
    )
)
register(
    Kind(
        "rates",
        Rate,
        (
            Field("face", Reference(kind="faces"), True, f"code, {FIELDS[0].synonyms}", "12B"),
            *(
                replace(field, required=field.name == "rate", may_be_empty=True)
                for field in FIELDS
                if field.name in Rate.FIELDS
            ),
        ),
        store_rates,
        key=("face",),
        export=lambda first, last: Face.objects.values_list("code", *Rate.FIELDS).iterator(),
        description="The rate card: what each face costs.",
        api_area="sales",
    )
)
register(
    Kind(
        "photos",
        FacePhoto,
        (
            Field("face", Reference(kind="faces"), True, f"code, {FIELDS[0].synonyms}", "12B"),
            replace(PHOTO, required=True, example="12B-night.jpg"),
            Field("caption", Text(200), synonyms="title, description", example="By night"),
            Field("order", Integer(0, 1000), synonyms="position", example="1"),
        ),
        store_photos,
        key=("face", "photo"),
        export=lambda first, last: FacePhoto.objects.values_list("face__code", "photo", "caption", "order"),
        description="Faces' further photos, in one zip with the table that names them.",
        api_area="inventory",
    )
)

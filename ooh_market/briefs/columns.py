"""The columns of avails, and an agency's own layout of them."""

from typing import NamedTuple

from django.core.exceptions import ValidationError

from waypost.files.cells import words

MOST_COLUMNS = 100
# Each column's heading in a workbook, and other headings that agencies give it.
COLUMNS = {
    "face": "Face, code, unit, unit #, unit id, unit number, panel, panel #, panel id, "
    "panel number, site id, vendor unit",
    "audience_id": "Audience ID, geopath id, geopath spot id, geopath frame id, tab id, route id, frame id",
    "format": "Format, media type, media format, type",
    "area": "Area, market, city, town, dma",
    "location": "Location, location description, address, description",
    "size": "Size, dimensions, unit size",
    "facing": "Facing, direction, orientation",
    "lit": "Lit, illuminated, illumination, lighting, illum",
    "latitude": "Latitude, lat",
    "longitude": "Longitude, long, lng, lon",
    "free_from": "Free from, start, start date, available from",
    "free_to": "Free to, end, end date, available to",
    "free_days": "Free days",
    "impressions": "Four-week impressions, 4 week impressions, 4 wk impressions",
    "card_rate": "Card rate (four weeks), rate card, 4 week rate card, gross rate",
    "net_rate": "Net rate (four weeks), 4 week net rate, negotiated rate",
    "periods": "Four-week periods, number of periods, no of periods, cycles",
    "net_total": "Net media cost, total net, total cost",
    "production": "Production, production cost",
    "installation": "Installation, install, install cost, installation cost",
    "cpm": "CPM",
    "spot_seconds": "Spot (s), spot length",
    "loop_seconds": "Loop (s), loop length",
    "artwork_deadline": "Artwork deadline, artwork due, creative due date, copy deadline",
    "nearest_place": "Nearest place, nearest store",
    "distance_km": "Distance (km)",
    "distance_miles": "Distance (miles)",
}
BY_HEADING = {words(each): name for name, others in COLUMNS.items() for each in [name, *others.split(", ")]}


class Column(NamedTuple):
    heading: str
    source: str
    """One of `COLUMNS`, or else the name of a face's note. It is empty where a face has no such note."""


USUAL = [Column(others.split(", ")[0], name) for name, others in COLUMNS.items()]


def read_layout(text: str) -> list[Column]:
    """A line, or a cell of a pasted row, is a heading. `Heading = source` says what goes under it."""
    entries = [each.partition("=") for each in text.replace("\t", "\n").splitlines() if each.strip()]
    if len(entries) > MOST_COLUMNS:
        raise ValidationError(f"A layout has at most {MOST_COLUMNS} columns.")
    named = [
        (heading.strip(), (source if equals else heading).strip()) for heading, equals, source in entries
    ]
    columns = [Column(heading, BY_HEADING.get(words(source), source)) for heading, source in named]
    if not any(column.source in COLUMNS for column in columns):
        raise ValidationError("None of these is a column of avails. Write one to a line, like “Unit = face”.")
    return columns

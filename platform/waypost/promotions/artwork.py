"""A trip's picture, name and price with a QR code, in the screen's own shape."""

import hashlib
import textwrap
from io import BytesIO

import segno
from font_source_sans_pro import font_files_ttf
from PIL import Image, ImageDraw, ImageFont

from billboards.creatives.fit import shape_of
from billboards.inventory.models import Face
from etourism.bookings.seats import coming_departures
from etourism.catalogue.models import Trip
from etourism.catalogue.pictures import picture_address, trip_picture
from waypost.core.mail import absolute_url
from waypost.core.money import format_money

PANEL, PALE = "#0b3b38", "#99f6e4"
LONG_SIDE = 1920


def mark(face: Face, trip: Trip) -> str:
    """A digest of everything that the artwork shows."""
    shown = (str(trip), _details(trip), picture_address(trip, "card"), _size(face), absolute_url(""))
    return hashlib.sha256(repr(shown).encode()).hexdigest()


def draw(face: Face, trip: Trip, address: str) -> BytesIO:
    width, height = _size(face)
    panel = min(height * 2 // 5, width * 2 // 5)
    margin, code_side = panel // 10, panel * 4 // 5
    poster = Image.new("RGB", (width, height), PANEL)
    poster.paste(trip_picture(trip, (width, height - panel)))

    code = BytesIO()
    segno.make_qr(address, error="m").save(code, "png", scale=1, border=4)
    square = Image.open(code).resize((code_side, code_side), Image.Resampling.NEAREST)
    poster.paste(square, (width - code_side - margin, height - code_side - margin))

    pen, top = ImageDraw.Draw(poster), height - panel + margin
    bold, regular = (
        ImageFont.truetype(font_files_ttf[name], panel // share)
        for name, share in (("SourceSansProBold", 8), ("SourceSansPro", 13))
    )
    room = width - code_side - 3 * margin
    pen.multiline_text((margin, top), _wrapped(str(trip), bold, room, lines=3), "white", bold)
    pen.text(
        (margin, height - margin - panel // 8),
        _wrapped(_details(trip), regular, room),
        "white",
        regular,
        "ld",
    )
    pen.text((margin, height - margin), "Scan to see the trip", PALE, regular, "ld")

    file = BytesIO()
    poster.save(file, "JPEG", quality=88)
    file.seek(0)
    return file


def _size(face: Face) -> tuple[int, int]:
    if face.pixel_width and face.pixel_height:
        return face.pixel_width, face.pixel_height
    shape = shape_of(face) or 16 / 9
    return (LONG_SIDE, round(LONG_SIDE / shape)) if shape >= 1 else (round(LONG_SIDE * shape), LONG_SIDE)


def _details(trip: Trip) -> str:
    lowest = trip.lowest_price(each.price for each, left in coming_departures(trip) if left != 0)
    price = lowest and f"from {format_money(lowest)} a {trip.price_per}"
    return " · ".join(filter(None, [trip.city or trip.country, price or ""]))


def _wrapped(text: str, font: ImageFont.FreeTypeFont, pixels: int, lines: int = 1) -> str:
    for characters in range(max(len(text), 4), 3, -1):
        wrapped = textwrap.wrap(text, characters, max_lines=lines, placeholder="…")
        if all(font.getlength(line) <= pixels for line in wrapped):
            break
    return "\n".join(wrapped)

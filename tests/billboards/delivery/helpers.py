from datetime import UTC, datetime, time, timedelta
from io import BytesIO
from itertools import count
from struct import pack

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from PIL import Image
from pypdf import PdfReader

from billboards.creatives.models import Creative
from billboards.delivery.plays import PlayReport, record_plays
from tests.factories import day, make_contract, make_face, make_screen, make_user

_numbers = count(1)


def at(offset, hour=0, minute=0, second=0):
    return datetime.combine(day(offset), time(hour, minute, second), UTC)


def picture(width=160, height=90, kind="PNG", name="still.png", **options):
    content = BytesIO()
    Image.new("RGB", (width, height), "teal").save(content, kind, **options)
    return SimpleUploadedFile(name, content.getvalue())


def make_creative(flight=None, **fields):
    owner = flight.owner if flight else ""
    creative = Creative.objects.create(
        **{"code": f"AD{next(_numbers)}", "owner": owner, "status": "approved"} | fields
    )
    if flight:
        flight.creatives.add(creative)
    return creative


def screen_line(first, last, screen=None, **fields):
    """One slot of a screen that is open from 10:00 to 11:00, so 60 plays a day, with a creative."""
    screen = screen or make_screen(opens_at=10, closes_at=11)
    line = make_contract(screen, day(first), last if last is None else day(last), **{"slots": 1} | fields)
    line = line.lines.get()
    return line, make_creative(line.flight)


def each_minute(creative, start, plays):
    return [PlayReport(creative.pk, start + timedelta(minutes=minute), 10) for minute in range(plays)]


def play(line, creative, offset, plays=60):
    """The last so many plays of that day's open hour."""
    return record_plays(line.face, each_minute(creative, at(offset, 11) - timedelta(minutes=plays), plays))


def video(seconds, width=160, height=90, codec=b"avc1", name="film.mp4", avc_config=b""):
    """The headers of an MP4 of one frame, laid out as in ISO/IEC 14496-12."""

    def box(kind, *parts):
        return pack(">I4s", 8 + sum(map(len, parts)), kind) + b"".join(parts)

    length, matrix = round(seconds * 1000), pack(">I12xI12xI", 1 << 16, 1 << 16, 1 << 30)
    config = box(b"avcC", avc_config) if avc_config else b""
    entry = box(codec, pack(">6xH16xHHII4xH32xHh", 1, width, height, 72 << 16, 72 << 16, 1, 24, -1), config)
    samples = box(b"stbl", box(b"stsd", pack(">4xI", 1), entry), box(b"stts", pack(">4xIII", 1, 1, length)))
    track = box(
        b"trak",
        box(b"tkhd", pack(">I8xI4xI16x", 3, 1, length), matrix, pack(">II", width << 16, height << 16)),
        box(
            b"mdia",
            box(b"mdhd", pack(">12xII4x", 1000, length)),
            box(b"hdlr", pack(">8x4s13x", b"vide")),
            box(b"minf", box(b"vmhd", pack(">I8x", 1)), samples),
        ),
    )
    header = box(b"mvhd", pack(">12xIIIH10x", 1000, length, 1 << 16, 256), matrix, pack(">24xI", 2))
    content = box(b"ftyp", b"isom\0\0\0\0isom") + box(b"moov", header, track) + box(b"mdat", bytes(64))
    return SimpleUploadedFile(name, content)


def pdf_text(content):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(BytesIO(content)).pages).split())


def poster_line(first, last, **fields):
    return make_contract(make_face(), day(first), last if last is None else day(last), **fields).lines.get()


def client_of(advertiser=None, **fields):
    client = Client()
    client.force_login(make_user(advertiser, **fields))
    return client

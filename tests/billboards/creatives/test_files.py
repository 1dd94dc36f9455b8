import re
import struct
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random
from threading import Thread

import pytest
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image
from storages.backends.s3 import S3Storage

from billboards.creatives.fit import misfit, shape_of
from billboards.creatives.library import create_creative
from billboards.creatives.media import Media, inspect
from billboards.creatives.models import Creative
from billboards.inventory.models import Face
from tests.billboards.delivery.helpers import picture, video
from waypost.core.serving import media_response
from waypost.errors import Refusal


def test_the_bytes_decide_the_type():
    assert inspect(picture(kind="JPEG", name="page.html")) == Media("image/jpeg", 160, 90)
    assert inspect(video(10.04, name="still.png")) == Media("video/mp4", 160, 90, 10.04)


def test_a_photo_taken_upright_is_measured_upright():
    exif = Image.Exif()
    exif[0x0112] = 6
    assert inspect(picture(kind="JPEG", exif=exif)) == Media("image/jpeg", 90, 160)


@pytest.mark.parametrize(
    ("file", "reason"),
    [
        (SimpleUploadedFile("a.png", b""), "empty"),
        (SimpleUploadedFile("a.png", b"<svg><script>alert(1)</script></svg>"), "not a JPEG"),
        (SimpleUploadedFile("a.png", picture(900, 900).read()[:200]), "damaged"),
        (SimpleUploadedFile("a.mp4", video(10).read()[:-20]), "cut short"),
        (picture(save_all=True, append_images=[Image.new("RGB", (160, 90))]), "animated"),
        (video(10, codec=b"hvc1"), "HEVC"),
    ],
)
def test_a_bad_file_is_refused_with_its_reason(file, reason):
    with pytest.raises(Refusal, match=reason):
        inspect(file)


def h264(profile, chroma, bits):
    """A video whose sequence parameter set (H.264, 7.3.2.1.1) states that colour format."""

    def golomb(*numbers):
        return "".join(f"{number + 1:b}".zfill(2 * (number + 1).bit_length() - 1) for number in numbers)

    fields = golomb(0, chroma) + "0" * (chroma == 3) + golomb(bits - 8, bits - 8) + "00"
    fields += golomb(0, 2, 1) + "0" + golomb(9, 5) + "11001"
    fields += "0" * (-len(fields) % 8)
    parameters = bytes([0x67, profile, 0, 30]) + int(fields, 2).to_bytes(len(fields) // 8)
    return video(10, avc_config=bytes([1, profile, 0, 30, 0xFF, 0xE1, 0, len(parameters), *parameters, 0]))


@pytest.mark.parametrize(
    ("profile", "chroma", "bits", "named"),
    [(110, 1, 10, "10-bit 4:2:0"), (122, 2, 8, "8-bit 4:2:2"), (244, 3, 8, "8-bit 4:4:4")],
)
def test_h264_that_players_hardware_cannot_decode_is_refused(profile, chroma, bits, named):
    assert inspect(h264(100, 1, 8)).content_type == "video/mp4"
    with pytest.raises(Refusal, match=f"has {named} colour"):
        inspect(h264(profile, chroma, bits))


def vp9(profile, colour_bits):
    """A WebM whose one frame's header (VP9, 6.2) states that profile and colour format."""

    def element(name, *parts):
        content = b"".join(parts)
        return bytes.fromhex(name) + (0x4000 | len(content)).to_bytes(2) + content

    fields = f"10{profile & 1}{profile >> 1}{'0' * (profile == 3)}0010{0x498342:024b}{colour_bits}"
    frame = int(f"{fields}{159:016b}{89:016b}".ljust(256, "0"), 2).to_bytes(32)
    size = element("e0", element("b0", bytes([160])), element("ba", bytes([90])))
    track = element("ae", element("d7", b"\1"), element("83", b"\1"), element("86", b"V_VP9"), size)
    segment = element(
        "18538067",
        element("1549a966", element("2ad7b1", (10**6).to_bytes(3)), element("4489", struct.pack(">d", 1e4))),
        element("1654ae6b", track),
        element("1f43b675", element("e7", b"\0"), element("a3", b"\x81\0\0\x80", frame)),
    )
    return SimpleUploadedFile("a.webm", element("1a45dfa3", element("4282", b"webm")) + segment)


@pytest.mark.parametrize(("profile", "colour_bits"), [(1, "0100000"), (2, "00100"), (3, "00100100")])
def test_vp9_that_players_hardware_cannot_decode_is_refused(profile, colour_bits):
    assert inspect(vp9(0, "0100")) == Media("video/webm", 160, 90, 10)
    with pytest.raises(Refusal, match="Export it as 8-bit 4:2:0"):
        inspect(vp9(profile, colour_bits))


@pytest.mark.parametrize(
    "limit", ["billboards.creatives.media.MAX_MEGABYTES", "waypost.core.pictures.MAX_MEGAPIXELS"]
)
def test_a_file_past_a_limit_is_refused(limit, monkeypatch):
    monkeypatch.setattr(limit, 0)
    with pytest.raises(Refusal, match=r"MB|megapixels"):
        inspect(picture())


@pytest.mark.parametrize(
    ("size", "shape"),
    [
        ("48 x 14 ft", 48 / 14),
        ("22'9\" x 10'6\"", 22.75 / 10.5),
        ("3,5m×2m", 1.75),
        ("6 sheet", None),
        ("4x0", None),
    ],
)
def test_a_shape_is_read_from_the_size(size, shape):
    assert shape_of(Face(size=size)) == shape


def test_type_size_shape_and_length_are_checked_against_the_face():
    screen = Face(kind="digital", pixel_width=1920, pixel_height=1080)
    assert misfit(Media("video/mp4", 3840, 2160, 10.04), screen) is None
    assert "runs 15 s" in misfit(Media("video/mp4", 1920, 1080, 15), screen)
    assert "wrong shape" in misfit(Media("image/png", 1080, 1920), screen)
    assert "too small" in misfit(Media("image/png", 960, 540), screen)
    screen.venue_type = 301
    assert "stills only" in misfit(Media("video/mp4", 1920, 1080, 10), screen)


def test_a_file_is_served_inert_with_what_players_need(db, rf):
    creative = create_creative(picture(name="page.html"))
    content = creative.file.read()
    whole, head = (media_response(request, creative.file) for request in (rf.get("/"), rf.head("/")))
    assert b"".join(whole) == content
    for response in (whole, head):
        assert (response["Content-Type"], response["Content-Length"]) == ("image/png", str(len(content)))
        assert "sandbox" in response["Content-Security-Policy"]

    def get(**headers):
        return media_response(rf.get("/", headers=headers), creative.file)

    assert get(if_none_match=head["ETag"]).status_code == 304
    assert get(if_modified_since=head["Last-Modified"]).status_code == 304
    assert b"".join(get(range="bytes=1-3", if_range=head["ETag"])) == b"PNG"
    assert b"".join(get(range="bytes=1-3", if_range='"another file"')) == content
    assert b"".join(get(range="bytes=-8")) == content[-8:]
    assert get(range="bytes=99999-").status_code == 416


def test_a_resumed_download_gets_all_the_rest(db, rf):
    content = Random(0).randbytes(25_000_000)
    creative = Creative.objects.create(code="FILM", file=ContentFile(content, "film.mp4"))
    rest = media_response(rf.get("/", headers={"Range": "bytes=1000-"}), creative.file)
    assert (rest.status_code, rest["Content-Range"]) == (206, "bytes 1000-24999999/25000000")
    assert b"".join(rest) == content[1000:]


def test_a_bucket_is_asked_only_for_the_range(rf):
    content, sent = Random(0).randbytes(100_000), []

    class Bucket(BaseHTTPRequestHandler):
        def do_HEAD(self, status=200, length=100_000):
            self.send_response(status)
            self.send_header("Content-Length", str(length))
            self.send_header("Last-Modified", "Fri, 14 Aug 2026 16:00:00 GMT")
            self.end_headers()

        def do_GET(self):
            first, last = map(int, re.findall(r"\d+", self.headers.get("Range", "0-99999")))
            sent.append(last - first + 1)
            self.do_HEAD(206, sent[-1])
            self.wfile.write(content[first : last + 1])

    creative = Creative(file="film.mp4")
    with ThreadingHTTPServer(("127.0.0.1", 0), Bucket) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            creative.file.storage = S3Storage(
                bucket_name="media",
                endpoint_url=f"http://127.0.0.1:{server.server_port}",
                region_name="us-east-1",
                access_key="key",
                secret_key="secret",
            )
            part = b"".join(media_response(rf.get("/", headers={"Range": "bytes=500-599"}), creative.file))
        finally:
            server.shutdown()
    assert (part, sent) == (content[500:600], [100])

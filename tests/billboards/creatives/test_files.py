import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from billboards.creatives import media
from billboards.creatives.fit import misfit, shape_of
from billboards.creatives.library import create_creative
from billboards.creatives.media import Media, inspect
from billboards.creatives.serving import creative_response
from billboards.inventory.models import Face
from tests.billboards.delivery.helpers import picture, video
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


@pytest.mark.parametrize("limit", ["MAX_MEGABYTES", "MAX_MEGAPIXELS"])
def test_a_file_past_a_limit_is_refused(limit, monkeypatch):
    monkeypatch.setattr(media, limit, 0)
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
    whole, head = (creative_response(request, creative) for request in (rf.get("/"), rf.head("/")))
    assert b"".join(whole) == content
    for response in (whole, head):
        assert (response["Content-Type"], response["Content-Length"]) == ("image/png", str(len(content)))
        assert "sandbox" in response["Content-Security-Policy"]

    def get(**headers):
        return creative_response(rf.get("/", headers=headers), creative)

    assert get(if_none_match=head["ETag"]).status_code == 304
    assert get(range="bytes=1-3").content == b"PNG"
    assert get(range="bytes=99999-").status_code == 416

"""Finding the one file that a bid's markup wants shown. No markup or script ever reaches a screen."""

from html.parser import HTMLParser
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from billboards.creatives.fit import SHAPE_TOLERANCE
from ooh_market.programmatic.openrtb import STILLS, VIDEOS
from waypost.errors import Refusal

LONGEST_MARKUP = 100_000


def address_in(markup: str, size: tuple[int, int]) -> str:
    """From an address, HTML with a picture, or VAST. For a VAST wrapper it is the address of more markup."""
    if len(markup := markup.strip()) > LONGEST_MARKUP:
        raise Refusal(f"Its markup is longer than {LONGEST_MARKUP:,} letters.")
    if not markup.startswith("<"):
        return markup
    if "<VAST" in markup:
        return _in_vast(markup, size)
    pictures = _Pictures()
    try:
        pictures.feed(markup)
    except AssertionError:  # how the parser refuses a broken declaration
        raise Refusal("Its markup is not HTML.") from None
    if not pictures.addresses:
        raise Refusal("Its markup has no picture or video. Scripts and web pages cannot be played.")
    return pictures.addresses[0]


class _Pictures(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.addresses: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        named = {name: value or "" for name, value in attrs}
        is_tracker = named.get("width") in ("0", "1") or "display:none" in named.get("style", "").replace(
            " ", ""
        )
        if tag == "img" and named.get("src") and not is_tracker:
            self.addresses.append(named["src"].strip())


def _in_vast(markup: str, size: tuple[int, int]) -> str:
    try:
        vast = ElementTree.fromstring(markup, forbid_dtd=True)
    except (ParseError, ValueError, LookupError):
        raise Refusal("Its VAST is not plain XML.") from None
    files = [each for each in vast.iterfind(".//{*}MediaFile") if each.get("type") in STILLS + VIDEOS]
    if files:
        return (min(files, key=lambda each: _distance(each, *size)).text or "").strip()
    if wrapped := vast.findtext(".//{*}VASTAdTagURI", "").strip():
        return wrapped
    raise Refusal("Its VAST has no MP4, WebM, JPEG, PNG or WebP file.")


def _distance(file: Element, width: int, height: int) -> tuple[bool, bool, int]:
    """The best has the screen's shape, and is the smallest that fills it."""
    stated = [file.get(name, "") for name in ("width", "height")]
    across, down = (max(int(each), 1) if each.isdecimal() and len(each) < 7 else 1 for each in stated)
    return abs(across / down * height / width - 1) > SHAPE_TOLERANCE, across < width, abs(across - width)

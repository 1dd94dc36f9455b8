"""OpenRTB 2.6 for digital out-of-home: writing a request, reading the answer, and filling in macros."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from decimal import ROUND_DOWN, Decimal
from typing import Any
from urllib.parse import quote

from billboards.creatives.fit import shape_of
from billboards.inventory.models import Face
from billboards.playout.won import LATEST_SECONDS
from ooh_market.programmatic.categories import iab_codes
from ooh_market.programmatic.lots import Offer
from ooh_market.programmatic.models import AuctionPolicy
from waypost.core.models import Installation
from waypost.errors import Refusal

HEADERS = {"Content-Type": "application/json", "x-openrtb-version": "2.6"}
STILLS, VIDEOS = ["image/jpeg", "image/png", "image/webp"], ["video/mp4", "video/webm"]
FIRST_PRICE, FIXED_PRICE = 1, 3
OPENOOH_1_1, OUT_OF_HOME_DEVICE, PUBLISHERS_OWN_FIGURE = 5, 8, 2
IAB_CONTENT_1_0 = 1
VAST_2_TO_4_AND_WRAPPERS = [2, 3, 5, 6, 7, 8]
BIDS_A_SPOT = 10  # on average, in one answer
PRICE_UNIT, HIGHEST_PRICE = Decimal("0.0001"), 10**11
_MACRO = re.compile(r"\$\{AUCTION_(\w+)(:\w+)?\}")


@dataclass(frozen=True, eq=False)
class Bid:
    """Its fields have the right types. Whether it may win is for `clearing` to say."""

    offer: Offer
    spot: int | None
    price: Decimal | None
    deal: str
    crid: str
    domains: list[str]
    categories: list[str]
    markup: str
    nurl: str
    burl: str
    lurl: str
    good_for: int | None
    is_grouped: bool
    macros: dict[str, str]


def size_of(face: Face) -> tuple[int, int]:
    width = face.pixel_width or 1920
    return width, face.pixel_height or round(width / (shape_of(face) or 16 / 9))


def write_request(offer: Offer, policy: AuctionPolicy, installation: Installation, now: datetime) -> bytes:
    lot, face, grid, currency = offer.lot, offer.lot.face, offer.lot.rundown.grid, installation.currency
    size = dict(zip("wh", size_of(face), strict=True))
    shared: dict[str, Any] = {
        "tagid": face.code,
        "banner": size | {"mimes": STILLS},
        "bidfloor": float(offer.floor),
        "bidfloorcur": currency,
        "qty": {"multiplier": float(lot.impressions), "sourcetype": PUBLISHERS_OWN_FIGURE},
    }
    if face.takes_video:
        shared["video"] = size | {
            "mimes": VIDEOS,
            "rqddurs": [face.spot_seconds],
            "protocols": VAST_2_TO_4_AND_WRAPPERS,
            "boxingallowed": 0,
        }
    if offer.deals:
        deals = [
            {
                "id": deal.code,
                "bidfloor": float(deal.cpm),
                "bidfloorcur": currency,
                "at": FIXED_PRICE if deal.is_fixed else FIRST_PRICE,
            }
            for deal in offer.deals.values()
        ]
        shared["pmp"] = {"private_auction": int(offer.buyer.is_deals_only), "deals": deals}
    dooh: dict[str, Any] = {
        "id": face.code,
        "name": face.title,
        "publisher": {"name": installation.legal_name},
    }
    if face.venue_type:
        dooh |= {"venuetype": [str(face.venue_type)], "venuetypetax": OPENOOH_1_1}
    offset = now.astimezone(face.zone).utcoffset()
    geo: dict[str, Any] = {"utcoffset": int(offset.total_seconds() // 60) if offset else 0}
    if face.latitude is not None and face.longitude is not None:
        geo |= {"lat": face.latitude, "lon": face.longitude}
    times = {spot: grid.time_of(spot) for spot in lot.spots}
    request = {
        "id": offer.id,
        "at": FIRST_PRICE,
        "tmax": policy.wait_ms,
        "cur": [currency],
        "imp": [
            shared
            | {"id": str(spot), "dt": start * 1000, "exp": int(start - now.timestamp()) + LATEST_SECONDS}
            for spot, start in times.items()
        ],
        "dooh": dooh,
        "device": size | {"devicetype": OUT_OF_HOME_DEVICE, "geo": geo},
    }
    if policy.blocked_domains:
        request["badv"] = policy.blocked_domains
    if codes := iab_codes(lot.banned):
        request |= {"bcat": codes, "cattax": IAB_CONTENT_1_0}
    return json.dumps(request, separators=(",", ":")).encode()


def read_response(body: bytes, offer: Offer, currency: str) -> list[Bid]:
    """An empty body is no bid. Raises `Refusal` where the answer as a whole is wrong."""
    if not body.strip():
        return []
    try:
        response = json.loads(body, parse_float=Decimal)
    except (ValueError, RecursionError, ArithmeticError):
        raise Refusal("Its answer is not JSON.") from None
    if not isinstance(response, dict):
        raise Refusal("Its answer is not a bid response.")
    found = [(seat, bid) for seat in _objects(response, "seatbid") for bid in _objects(seat, "bid")]
    if not found:
        return []
    if response.get("id") != offer.id:
        raise Refusal("Its answer has the id of another request.")
    if (_text(response, "cur") or "USD").upper() != currency:
        raise Refusal(f"Its bids are not in {currency}.")
    if len(found) > BIDS_A_SPOT * len(offer.lot.spots):
        raise Refusal(f"It sent over {BIDS_A_SPOT} bids for each spot.")
    spots = {str(spot): spot for spot in offer.lot.spots}
    return [
        Bid(
            offer=offer,
            spot=spots.get(_text(bid, "impid")),
            price=_price(bid.get("price")),
            deal=_text(bid, "dealid"),
            crid=_text(bid, "crid")[:200],
            domains=[domain_of(each) for each in _texts(bid, "adomain")],
            categories=_texts(bid, "cat"),
            markup=_markup(bid),
            nurl=_text(bid, "nurl"),
            burl=_text(bid, "burl"),
            lurl=_text(bid, "lurl"),
            good_for=bid["exp"] if type(bid.get("exp")) is int and bid["exp"] > 0 else None,
            is_grouped=seat.get("group") == 1 and len(seat["bid"]) > 1,
            macros={
                "ID": offer.id,
                "BID_ID": _text(response, "bidid")[:200],
                "IMP_ID": _text(bid, "impid")[:200],
                "SEAT_ID": _text(seat, "seat")[:200],
                "AD_ID": _text(bid, "adid")[:200],
                "CURRENCY": currency,
            },
        )
        for seat, bid in found
    ]


def fill_macros(address: str, values: dict[str, str], *, keep: str = "") -> str:
    """One without a value is removed, as is one that asks for an encoding. `keep` is left for later."""

    def value(macro: re.Match[str]) -> str:
        if macro[1] == keep:
            return macro[0]
        return "" if macro[2] else quote(values.get(macro[1], ""), safe="")

    return _MACRO.sub(value, address)


def domain_of(text: str) -> str:
    return text.strip().lower().split("://")[-1].split("/")[0].removeprefix("www.")[:200]


def _objects(parent: dict[str, Any], name: str) -> list[dict[str, Any]]:
    found = parent.get(name) or []
    if not (isinstance(found, list) and all(isinstance(each, dict) for each in found)):
        raise Refusal(f"Its {name} is not a list of objects.")
    return found


def _plain(value: Any) -> str:
    """A database may refuse control characters."""
    text = str(value) if type(value) in (str, int) else ""
    return text if text.isprintable() else "".join(filter(str.isprintable, text))


def _text(parent: dict[str, Any], name: str) -> str:
    return _plain(parent.get(name))


def _texts(parent: dict[str, Any], name: str) -> list[str]:
    found = parent.get(name)
    return list(filter(None, map(_plain, found[:20] if isinstance(found, list) else [found])))


def _markup(bid: dict[str, Any]) -> str:
    """The standard's own example of a still has `banner.img` in place of `adm`."""
    match bid:
        case {"adm": str(markup)} if markup.strip():
            return markup.strip()
        case {"banner": {"img": str(address)}}:
            return address.strip()
    return ""


def _price(value: Any) -> Decimal | None:
    if type(value) in (int, Decimal) and 0 < value < HIGHEST_PRICE:
        return Decimal(value).quantize(PRICE_UNIT, ROUND_DOWN)
    return None

"""Avails: for each face, when it is free between two days and what it costs."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import Any

import numpy as np

from billboards.audience.impressions import slot_impressions
from billboards.inventory.listings import Listing
from billboards.inventory.models import Face
from billboards.occupancy.availability import free_slots
from ooh_market.advertisers.models import Advertiser
from ooh_market.artwork.deadlines import DAYS_TO_REVIEW
from ooh_market.briefs.columns import BY_HEADING, COLUMNS, Column
from ooh_market.briefs.models import LONGEST_DAYS
from ooh_market.briefs.places import Place
from ooh_market.pricing.quotes import PriceList
from waypost.core.batches import batched
from waypost.core.money import smallest_unit
from waypost.errors import Refusal
from waypost.files.cells import words
from waypost.learning.globe import kilometres_between, unit_vectors

PERIOD_DAYS, KILOMETRES_A_MILE = 28, 1.609344
Row = dict[str, Any]


def avails(
    faces: Sequence[Face],
    first: date,
    last: date,
    advertiser: Advertiser | None = None,
    agency: Advertiser | None = None,
    places: Sequence[Place] = (),
) -> Iterator[Row]:
    """For one slot. Prices are for the longest free run of days or, where none is free, for all of them."""
    if not 0 <= (last - first).days < LONGEST_DAYS:
        raise Refusal("Avails are for at most two years at a time.")
    days, coin = (last - first).days + 1, smallest_unit()
    is_free, audiences = free_slots(faces, first, last) > 0, slot_impressions(faces, first, last)
    price_list, kept = PriceList(advertiser), (agency.commission_percent if agency else Decimal(0)) / 100
    price_list.read(faces, first, last)

    def whole(amount: Decimal) -> Decimal:
        return amount.quantize(coin, ROUND_HALF_UP)

    for face, free, (place, kilometres) in zip(faces, is_free, nearest(faces, places), strict=True):
        offset, length = (0, days) if free.all() else _longest_run(free)
        start = first + timedelta(offset)
        end = start + timedelta((length or days) - 1)
        periods = Decimal(length or days) / PERIOD_DAYS
        quote, audience = price_list.quote(face, start, end), audiences[face.pk]
        row: Row = _notes(face) | {
            "face": face.code,
            "format": "Digital" if face.is_digital else "Static",
            "area": face.area,
            "location": face.name,
            "size": face.size,
            "facing": face.facing,
            "latitude": face.latitude,
            "longitude": face.longitude,
            "free_from": start if length else None,
            "free_to": end if length else None,
            "free_days": int(free.sum()),
            "impressions": audience and round(audience * PERIOD_DAYS / days),
            "periods": round(float(periods), 2),
            "production": quote.production_charge,
            "installation": None,  # a face's production charge covers posting it
            "spot_seconds": face.spot_seconds if face.is_digital else None,
            "loop_seconds": face.loop_seconds if face.is_digital else None,
            "artwork_deadline": start - timedelta(face.lead_days + DAYS_TO_REVIEW) if length else None,
            "nearest_place": place,
            "distance_km": kilometres and round(kilometres, 2),
            "distance_miles": kilometres and round(kilometres / KILOMETRES_A_MILE, 2),
        }
        row |= dict.fromkeys(("card_rate", "net_rate", "net_total", "cpm"))
        if quote.price is not None and quote.list_price is not None:
            net = quote.price - whole(quote.price * kept)
            row |= {"card_rate": whole(quote.list_price / periods), "net_rate": whole(net / periods)}
            row["net_total"] = net
            row["cpm"] = round(net / periods * 1000 / row["impressions"], 2) if row["impressions"] else None
        if face.is_digital:
            row.setdefault("lit", "yes")
        yield row


def laid_out(rows: Iterator[Row], columns: Sequence[Column]) -> Iterator[list[Any]]:
    sources = [each.source if each.source in COLUMNS else words(each.source) for each in columns]
    return ([row.get(source) for source in sources] for row in rows)


def nearest(faces: Sequence[Face | Listing], places: Sequence[Place]) -> list[tuple[str, float | None]]:
    """Each face's nearest place, and its distance in kilometres."""
    found: list[tuple[str, float | None]] = [("", None)] * len(faces)
    mapped = [at for at, face in enumerate(faces) if face.latitude is not None and face.longitude is not None]
    if not (places and mapped):
        return found
    theirs = unit_vectors(np.array([place[1:] for place in places]))
    for some in batched(mapped):
        ours = unit_vectors(np.array([(faces[at].latitude, faces[at].longitude) for at in some], float))
        distances = kilometres_between(ours, theirs)
        for at, best, distance in zip(some, distances.argmin(1), distances.min(1).tolist(), strict=True):
            found[at] = places[best].name, distance
    return found


def _longest_run(is_free: np.ndarray) -> tuple[int, int]:
    """Its offset and length."""
    starts, ends = np.flatnonzero(np.diff(is_free, prepend=False, append=False)).reshape(-1, 2).T
    if not len(starts):
        return 0, 0
    best = (ends - starts).argmax()
    return int(starts[best]), int(ends[best] - starts[best])


def _notes(face: Face) -> Row:
    """No field holds a face's lighting or its audience body's id: an import keeps them as notes."""
    return {_source_of(name): value for name, value in face.notes.items()}


@lru_cache(1000)
def _source_of(note: str) -> str:
    column = BY_HEADING.get(words(note))
    return column if column in ("lit", "audience_id") else words(note)

import re
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError
from django.utils import timezone

from etourism.catalogue.models import Extra, Trip
from waypost.core.money import places, written_places
from waypost.core.time_zones import zone_name_at
from waypost.files.cells import (
    Choice,
    Code,
    Duration,
    Flag,
    Integer,
    Money,
    Parsed,
    Reference,
    Text,
    Zone,
    words,
)
from waypost.files.photos import PHOTO, attach_photo
from waypost.files.registry import Field, Kind, coordinates, register
from waypost.files.storing import save_by_code

if TYPE_CHECKING:
    from waypost.files.batches import Batch

TRIP_HEADERS = "trip code, trip id, tour code, tour id, product code, product id, item id, poi id, sku"
TRIP = Field("trip", Reference(kind="trips"), True, f"{TRIP_HEADERS}, code, tour, item, poi", "ALP-3")

FROM = "from|starting at|ab|dès|à partir de|desde"
PRICE_LOOKS_LIKE = r"price|preis|\bfare\b"
CHILD_PRICE_HEADERS = "price child, price per child, children price, kids price, kinderpreis"
DAYS = Integer(0, 730, "days?")
EXTRA = re.compile(r"(.{1,100}?)\s*[:=]\s*[^\w\s.,-]?\s*(\d{1,9})(?:[.,](\d\d?)|\.(\d{3}))?\s*[^\w\s]?")


def read_extras(text: str) -> str:
    """As an export writes them. Three digits after a point are taken only in a currency that has them."""
    extras = {}
    for part in filter(None, map(str.strip, re.split(r"[;|\n]", text))):
        if not (found := EXTRA.fullmatch(part)) or (found[4] and places() < 3):
            raise ValueError(text)
        extras[found[1]] = Decimal(f"{found[2]}.{found[3] or found[4] or 0}")
    return _written(extras.items())


def _written(extras: Iterable[tuple[str, Decimal]]) -> str:
    return "; ".join(f"{name}: {price:.{written_places()}f}" for name, price in extras)


def _extras_by_trip() -> dict[int, str]:
    stored = Extra.objects.order_by("trip", "pk").values_list("trip", "name", "price")
    return {trip: _written(row[1:] for row in rows) for trip, rows in groupby(stored, itemgetter(0))}


def _price_per_in(header: str) -> dict[str, str]:
    basis = re.search(r"per (group|person|adult)", words(header))
    return {"price_per": basis[1]} if basis else {}


TRIP_FIELDS = (
    Field("code", Code(), True, f"{TRIP_HEADERS}, id, reference, ref, no, number, nr", "ALP-3"),
    Field(
        "name",
        Text(300),
        False,
        "title, trip name, tour name, trip, tour, poi name, titel, nom",
        "Hut to hut",
    ),
    Field("category", Text(100), False, "trip type, tour type, type, theme, poi cat, kategorie", "Trekking"),
    Field("country", Text(100), synonyms="land, pays, país", example="Austria"),
    Field("city", Text(100), synonyms="town, destination, stadt, ort, ville", example="Innsbruck"),
    Field(
        "duration",
        Duration(),
        synonyms="length, duration days, duration hours, duration minutes, days, hours, dauer, durée",
        example="3 days",
    ),
    Field(
        "price_min",
        Money(prefix=FROM),
        looks_like=PRICE_LOOKS_LIKE,
        synonyms="min price, minimum price, lowest price, price from, from price, price, price per person, "
        "price per adult, price per group, cost, preis, prix, precio",
        example="390.00",
        implies=_price_per_in,
    ),
    Field(
        "price_max", Money(), synonyms="max price, maximum price, highest price, price to", example="450.00"
    ),
    Field(
        "price_per",
        Choice(
            Trip.PricePer,
            person="per person, adult, per adult, pp, pax, traveller, traveler, per traveller, per traveler",
            group="per group, private, per booking, per vehicle",
        ),
        synonyms="per, price basis, price unit",
        looks_like=r"pric|\b(basis|unit|per)\b",
        example="person",
    ),
    Field("description", Text(), synonyms="summary, overview, details, beschreibung"),
    Field("itinerary", Text(), synonyms="programme, program, route, stops"),
    *coordinates(),
    PHOTO,
    Field("group_size", Integer(1, 1000), synonyms="people per group"),
    Field("child_price", Money(), synonyms=CHILD_PRICE_HEADERS, example="250.00"),
    Field("child_age", Integer(1, 25), synonyms="max child age, child max age"),
    Field(
        "extras",
        Parsed(read_extras, "names with prices, like Lunch: 15; Wetsuit: 8.50"),
        synonyms="add ons, addons",
        example="Lunch: 15",
    ),
    Field(
        "is_instant",
        Flag(),
        synonyms="instant, instant booking, instant confirmation, booked at once",
        example="yes",
    ),
    Field("meeting_point", Text(300), synonyms="meeting place, treffpunkt"),
    Field("has_pickup", Flag(), synonyms="offers pickup"),
    Field("deposit_percent", Integer(1, 100, "%"), example="25"),
    Field("balance_days", DAYS, synonyms="balance due days"),
    Field("free_cancellation_days", DAYS),
    Field("cancellation_percent", Integer(0, 100, "%"), synonyms="cancellation fee percent"),
    Field("no_refund_days", DAYS),
    Field("timezone", Zone(), synonyms="tz, zeitzone", example="Europe/Vienna"),
)


def _follow_the_place(trip: Trip, values: dict[str, Any]) -> None:
    zone = trip.zone_if_moved(values["latitude"], values.get("longitude"))
    if trip.timezone and trip.timezone == values.get("timezone") != zone:
        cause = f"the trip has moved to the zone {zone}, so change its old one or leave this empty"
        raise ValidationError({"timezone": cause})
    values.setdefault("timezone", zone)


def store_trips(batch: "Batch") -> None:
    lowest = batch.columns.get("price_min")
    is_only_price = (
        lowest and "price_max" not in batch.frame and not re.search("min|low|from", words(lowest.header))
    )
    starting = set()  # “From $410” says nothing of the highest price
    if lowest and batch.table:
        rows = batch.frame.index.isin(batch.table.row_numbers[lowest.matching(f"^({FROM})")])
        starting = set(batch.frame["code"][rows])

    stored_extras, new_extras = _extras_by_trip() if "extras" in batch.frame else {}, []

    def prepare(trip: Trip, values: dict[str, Any]) -> None:
        if trip.pk is None and "price_min" in values and "price_per" not in values:
            batch.note("Took prices to be for each person, where the file does not say.")
        is_fixed = is_only_price and values["code"] not in starting
        if is_fixed and "price_min" in values and trip.price_max in (None, trip.price_min):
            values["price_max"] = values["price_min"]
        low, high = values.get("price_min", trip.price_min), values.get("price_max", trip.price_max)
        if low is not None and high is not None and high < low:
            raise ValidationError({"price_min": "the lowest price is above the highest"})
        if "latitude" in values:
            _follow_the_place(trip, values)
        attach_photo(batch, trip, values)
        if (extras := values.pop("extras", None)) and extras != stored_extras.get(trip.pk):
            new_extras.append((trip, extras))
            values["changed_at"] = timezone.now()  # so that it counts as changed

    save_by_code(batch, prepare)
    Extra.objects.filter(trip__in=[trip for trip, _ in new_extras if trip.pk in stored_extras]).delete()
    listed: list[Any] = [
        (trip, *each.rsplit(": ", 1)) for trip, extras in new_extras for each in extras.split("; ")
    ]
    Extra.objects.bulk_create(Extra(trip=trip, name=name, price=price) for trip, name, price in listed)


def export_trips(first: date | None, last: date | None) -> Iterable[Sequence[Any]]:
    extras, names = _extras_by_trip(), ["pk" if each.name == "extras" else each.name for each in TRIP_FIELDS]
    for trip in Trip.objects.order_by("pk").values(*names).iterator():
        if trip["timezone"] == zone_name_at(trip["latitude"], trip["longitude"]):
            trip["timezone"] = ""  # so that it follows coordinates that are edited in the file
        yield [extras.get(trip[name], "") if name == "pk" else trip[name] for name in names]


register(
    Kind(
        "trips",
        Trip,
        TRIP_FIELDS,
        store_trips,
        key=("code",),
        keeps_notes=True,
        export=export_trips,
        description="The catalogue that the trip site shows.",
        api_area="trips",
    )
)

import re
from collections.abc import Iterable, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError

from etourism.catalogue.models import Trip
from waypost.files.cells import Choice, Code, Duration, Money, Reference, Text, words
from waypost.files.photos import PHOTO, attach_photo
from waypost.files.registry import Field, Kind, coordinates, register
from waypost.files.storing import save_by_code

if TYPE_CHECKING:
    from waypost.files.batches import Batch

TRIP_HEADERS = "trip code, trip id, tour code, tour id, product code, product id, item id, poi id, sku"
TRIP = Field("trip", Reference(kind="trips"), True, f"{TRIP_HEADERS}, code, tour, item, poi", "ALP-3")

FROM = "from|starting at|ab|dès|à partir de|desde"
PRICE_LOOKS_LIKE = r"price|preis|\bfare\b"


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
)


def store_trips(batch: "Batch") -> None:
    lowest = batch.columns.get("price_min")
    is_only_price = (
        lowest and "price_max" not in batch.frame and not re.search("min|low|from", words(lowest.header))
    )
    starting = set()  # “From $410” says nothing of the highest price
    if lowest and batch.table:
        rows = batch.frame.index.isin(batch.table.row_numbers[lowest.matching(f"^({FROM})")])
        starting = set(batch.frame["code"][rows])

    def prepare(trip: Trip, values: dict[str, Any]) -> None:
        if trip.pk is None and "price_min" in values and "price_per" not in values:
            batch.note("Took prices to be for each person, where the file does not say.")
        is_fixed = is_only_price and values["code"] not in starting
        if is_fixed and "price_min" in values and trip.price_max in (None, trip.price_min):
            values["price_max"] = values["price_min"]
        low, high = values.get("price_min", trip.price_min), values.get("price_max", trip.price_max)
        if low is not None and high is not None and high < low:
            raise ValidationError({"price_min": "the lowest price is above the highest"})
        attach_photo(batch, trip, values)

    save_by_code(batch, prepare)


def export_trips(first: date | None, last: date | None) -> Iterable[Sequence[Any]]:
    return Trip.objects.order_by("pk").values_list(*(field.name for field in TRIP_FIELDS)).iterator()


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

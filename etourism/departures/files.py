from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from etourism.bookings.seats import adopt_bookings, check_departure_change
from etourism.catalogue.files import PRICE_LOOKS_LIKE, TRIP
from etourism.catalogue.models import Departure
from waypost.files.batches import Batch
from waypost.files.cells import Date, Integer, Money
from waypost.files.registry import Field, Kind, register
from waypost.files.storing import save_records


def store_departures(batch: Batch) -> None:
    days = batch.frame["date"]
    stored = Departure.objects.filter(date__range=(days.min(), days.max())).select_related("trip")
    by_key = {(departure.trip_id, departure.date): departure for departure in stored}
    save_records(batch, by_key, lambda values: (values["trip"].pk, values["date"]), _check_seats)
    adopt_bookings(batch.related["trip"])


def _check_seats(departure: Departure, values: dict[str, Any]) -> None:
    """A new departure is checked too: travellers may have asked for its date before it was added."""
    if values.get("seats", departure.seats) != departure.seats:
        departure.trip, departure.date = values["trip"], values["date"]
        check_departure_change(departure, departure.date, departure.start_time, values["seats"])


def export_departures(first: date | None, last: date | None) -> Iterable[Sequence[Any]]:
    departures = Departure.objects.filter(date__range=(first or date.min, last or date.max))
    return departures.order_by("trip", "date").values_list("trip__code", "date", "seats", "price").iterator()


register(
    Kind(
        "departures",
        Departure,
        (
            TRIP,
            Field(
                "date", Date(), True, "departure date, departure, start date, start, day, datum", "2026-07-04"
            ),
            Field(
                "seats",
                Integer(),
                synonyms="places, spaces, capacity, plätze",
                looks_like=r"seats|places|spaces|pax|capacity",
                example="12",
            ),
            Field(
                "price", Money(), synonyms="cost, preis, prix", looks_like=PRICE_LOOKS_LIKE, example="420.00"
            ),
        ),
        store_departures,
        key=("trip", "date"),
        export=export_departures,
        description="The days on which trips leave.",
        api_area="trips",
    )
)

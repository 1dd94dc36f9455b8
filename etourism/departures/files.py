from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, time
from typing import Any

from etourism.bookings.seats import adopt_bookings, check_departure_change
from etourism.catalogue.files import CHILD_PRICE_HEADERS, PRICE_LOOKS_LIKE, TRIP
from etourism.catalogue.models import Departure
from etourism.departures.times import read_time
from waypost.errors import Refusal
from waypost.files.batches import Batch
from waypost.files.cells import Date, Integer, Money, Parsed
from waypost.files.registry import Field, Kind, register
from waypost.files.storing import save_records


def store_departures(batch: Batch) -> None:
    """A row may give its time to the day's departure that has none. One without names the only one."""
    days = batch.frame["date"]
    stored = Departure.objects.filter(date__range=(days.min(), days.max())).select_related("trip")
    of_day: dict[tuple[int, date], list[Departure]] = defaultdict(list)
    for departure in stored:
        of_day[departure.trip_id, departure.date].append(departure)
    named = dict.fromkeys(_key(values) for _, values in batch.records())
    by_key = {(each.trip_id, each.date, each.start_time): each for each in stored}
    timed_days = {key[:2] for key in named if key[2]}
    for key in named:
        untimed, others = (*key[:2], None), of_day[key[:2]]
        if key in by_key:
            continue
        if key[2] and untimed in by_key and untimed not in named:
            by_key[key] = by_key.pop(untimed)
        elif not key[2] and len(others) == 1 and key[:2] not in timed_days:
            by_key[key] = others[0]

    def check(departure: Departure, values: dict[str, Any]) -> None:
        if not departure.pk and "start_time" not in values and len(of_day[_key(values)[:2]]) > 1:
            raise Refusal("the trip leaves more than once on this day; give the start_time")
        # A new departure is checked too: travellers may have asked for its date before it was added.
        if values.get("seats", departure.seats) != departure.seats:
            departure.trip, departure.date = values["trip"], values["date"]
            check_departure_change(departure, departure.date, departure.start_time, values["seats"])

    save_records(batch, by_key, _key, check)
    adopt_bookings(batch.related["trip"])


def _key(values: dict[str, Any]) -> tuple[int, date, time | None]:
    return values["trip"].pk, values["date"], values.get("start_time")


def export_departures(first: date | None, last: date | None) -> Iterable[Sequence[Any]]:
    """Without those that were cancelled, which would be on sale wherever the file was imported."""
    departures = Departure.objects.running().filter(date__range=(first or date.min, last or date.max))
    fields = "trip__code", "date", "seats", "price", "start_time", "child_price"
    for *start, start_time, child_price in (
        departures.order_by("trip", "date", "start_time").values_list(*fields).iterator()
    ):
        yield [*start, start_time and f"{start_time:%H:%M}", child_price]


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
            Field(
                "start_time",
                Parsed(read_time, "a time like 09:30 or 2:30 pm"),
                synonyms="time, departure time, starts at, uhrzeit, heure, hora",
                example="09:30",
            ),
            Field("child_price", Money(), synonyms=CHILD_PRICE_HEADERS),
        ),
        store_departures,
        key=("trip", "date", "start_time"),
        export=export_departures,
        description="The days on which trips leave.",
        api_area="trips",
    )
)

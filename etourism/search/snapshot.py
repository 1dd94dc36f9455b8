"""The whole catalogue in memory, so that a page filters and ranks without asking the database."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from functools import cached_property, lru_cache
from typing import Any, TypeVar

import numpy as np
from django.core.cache import caches
from django.db.models import Count, Max, Min, Sum
from django.db.models.signals import post_delete, post_save
from django.utils.translation import get_language

from etourism.bookings.models import Booking
from etourism.bookings.seats import closed_departures
from etourism.catalogue.models import Departure, LocalTrip, SiteSettings, Trip, days_by_zone, is_past
from etourism.glossary.lookup import current_glossary
from etourism.glossary.models import Part
from etourism.search.index import SearchIndex, index_of
from etourism.search.models import Synonym
from waypost.core.models import Installation
from waypost.core.tokens import digest
from waypost.learning.trips.features import Features, TripFacts

MARK = "trips:catalogue"
ZONES_APART = timedelta(days=2)  # the most by which a trip's date can trail the installation's
Built = TypeVar("Built")


class Catalogue:
    """Arrays have an entry for each trip, at its place in `trips`.

    Hidden trips keep their place, so that what was learned about them lasts.
    """

    def __init__(self, mark: str, today: date, full: frozenset[int] = frozenset()) -> None:
        self.mark, self.today = mark, today
        self.trips = list(Trip.objects.defer("itinerary", "notes").order_by("pk"))
        self.place_of = {trip.pk: place for place, trip in enumerate(self.trips)}
        self.visible = np.array([not trip.is_hidden for trip in self.trips], dtype=bool)
        self.featured = np.flatnonzero([trip.is_featured for trip in self.trips])
        self.headline = SiteSettings.current().headline
        self._worded: dict[tuple[object, str | None], tuple[str, Any]] = {}
        self.facts = [_facts(trip) for trip in self.trips]
        self.features = Features(self.facts)
        self.hours = np.array([facts.hours for facts in self.facts])
        coming = Departure.objects.exclude(is_past(days_by_zone())).filter(date__gte=today - ZONES_APART)
        self._open = coming.exclude(pk__in=full).exclude(seats=0).order_by()
        cheapest = dict(self._open.exclude(price=None).values_list("trip").annotate(Min("price")))
        self.lowest_prices = {trip.pk: trip.lowest_price([cheapest.get(trip.pk)]) for trip in self.trips}
        self.prices = np.array([trip.price_each(self.lowest_prices[trip.pk]) for trip in self.trips], float)

    def places(self, trip_ids: Iterable[int]) -> list[int]:
        return [self.place_of[trip_id] for trip_id in trip_ids if trip_id in self.place_of]

    def visible_trips(self, trip_ids: Iterable[int]) -> list[Trip]:
        return [self.trips[place] for place in self.places(trip_ids) if self.visible[place]]

    def worded(self, build: Callable[["Catalogue"], Built]) -> Built:
        """What `build` makes in the language being read. It is kept until its translations change."""
        key, mark = (build, get_language()), current_glossary().mark
        kept = self._worded.get(key)
        if kept is None or kept[0] != mark:
            kept = self._worded[key] = mark, build(self)
        return kept[1]

    def search_index(self) -> SearchIndex:
        return self.worded(_index)

    @cached_property
    def places_by_month(self) -> dict[date, list[int]]:
        """The trips that still have seats in each month to come."""
        months = defaultdict(set)
        for day, trip_id in self._open.values_list("date", "trip_id"):
            months[day.replace(day=1)].add(trip_id)
        return {month: self.places(trip_ids) for month, trip_ids in months.items()}


def _index(catalogue: Catalogue) -> SearchIndex:
    """Headings keep their original words too, since travellers know many places by those."""
    glossary = current_glossary()
    translated = glossary.by_trip(Part.DESCRIPTION)
    headings = tuple(
        " ".join(dict.fromkeys(f"{each} {each.category} {each.place}" for each in versions))
        for versions in zip(
            catalogue.trips, (LocalTrip(trip, glossary) for trip in catalogue.trips), strict=True
        )
    )
    descriptions = tuple(translated.get(trip.pk, trip.description) for trip in catalogue.trips)
    return index_of(headings, descriptions, get_language() or "", _synonyms())


def current_catalogue() -> Catalogue:
    """A change made by another process shows up to two seconds late."""
    key = caches["local"].get(MARK)
    if key is None:
        installation = Installation.current()
        full = closed_departures(installation.today() - ZONES_APART)
        mark = digest(
            Trip.objects.aggregate(Count("pk"), Max("changed_at")),
            Departure.objects.aggregate(Count("pk"), Max("pk"), Sum("price"), Sum("seats")),
            sorted(full),
            days_by_zone(),
            _synonyms(),
            SiteSettings.current().headline,
            (installation.currency, installation.locale, installation.today()),
        )
        key = mark, installation.today(), full
        caches["local"].set(MARK, key, 2)
    return _catalogue(*key)


_catalogue = lru_cache(maxsize=1)(Catalogue)


def _synonyms() -> tuple[tuple[str, str], ...]:
    return tuple(Synonym.objects.values_list("phrase", "meanings"))


def forget_catalogue(**signal: Any) -> None:
    caches["local"].delete(MARK)


for _model in (Trip, Departure, SiteSettings, Synonym, Booking):
    post_save.connect(forget_catalogue, _model)
    post_delete.connect(forget_catalogue, _model)


def _facts(trip: Trip) -> TripFacts:
    numbers = (
        trip.duration.total_seconds() / 3600 if trip.duration else None,
        trip.price_each(trip.from_price),
        trip.price_each(trip.price_max or trip.from_price),
        trip.latitude,
        trip.longitude,
    )
    known = (np.nan if number is None else float(number) for number in numbers)
    return TripFacts(trip.pk, trip.category, trip.country, trip.city, *known)

"""A search with its filters: which trips it finds, and how many each further choice would."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np
from django.http import QueryDict
from django.utils.formats import date_format
from django.utils.translation import gettext, gettext_lazy

from etourism.catalogue.wording import price_text
from etourism.glossary.lookup import translated
from etourism.glossary.models import Part
from etourism.search.snapshot import Catalogue, current_catalogue
from etourism.search.words import words_of
from waypost.core.languages import other_language, root_of
from waypost.learning.trips.features import DURATION_BANDS

LONGEST_TEXT, MOST_CHOICES = 100, 20
FACETS = {
    "destination": gettext_lazy("Destination"),
    "category": gettext_lazy("Category"),
    "duration": gettext_lazy("Duration"),
    "price": gettext_lazy("Price a person"),
    "month": gettext_lazy("Month"),
}
SORTS = {
    "": gettext_lazy("Recommended"),
    "popular": gettext_lazy("Most popular"),
    "price": gettext_lazy("Lowest price"),
    "-price": gettext_lazy("Highest price"),
    "duration": gettext_lazy("Shortest"),
    "-duration": gettext_lazy("Longest"),
}
DURATIONS = {
    "hours": gettext_lazy("Up to 4 hours"),
    "day": gettext_lazy("4 hours to a day"),
    "2-3-days": gettext_lazy("2 to 3 days"),
    "4-7-days": gettext_lazy("4 to 7 days"),
    "longer": gettext_lazy("Over a week"),
}
"""The learner's `DURATION_BANDS`, in addresses and in the traveller's language."""


@dataclass(frozen=True)
class Search:
    text: str = ""
    choices: tuple[tuple[str, str], ...] = ()
    """Sorted (facet, value) pairs. A trip must match one value of each facet that has any."""
    sort: str = ""

    @classmethod
    def from_query(cls, query: QueryDict) -> "Search":
        choices = {(facet, value[:100]) for facet in FACETS for value in query.getlist(facet) if value}
        text, sort = " ".join(query.get("q", "").replace("\0", " ").split()), query.get("sort", "")
        return cls(text[:LONGEST_TEXT], tuple(sorted(choices))[:MOST_CHOICES], sort if sort in SORTS else "")

    @property
    def is_narrowed(self) -> bool:
        return bool(self.text or self.choices)

    @property
    def months(self) -> list[str]:
        return [value for facet, value in self.choices if facet == "month"]

    def address(self, page: int = 1) -> str:
        pairs = [("q", self.text), *self.choices, ("sort", self.sort), ("page", page > 1 and page)]
        return f"{root_of(other_language())}?{urlencode([pair for pair in pairs if pair[1]])}".rstrip("?")

    def toggled(self, facet: str, value: str) -> "Search":
        return replace(self, choices=tuple(sorted(set(self.choices) ^ {(facet, value)})))


class Option(NamedTuple):
    label: str
    places: np.ndarray


class Choice(NamedTuple):
    label: str
    trip_count: int
    is_chosen: bool
    address: str


def find(catalogue: Catalogue, search: Search) -> np.ndarray:
    """Each trip's relevance; 0 where it is hidden, does not match or is filtered out."""
    return _narrowed(catalogue, search, _relevance(catalogue, search.text))


def count_found(text: str) -> int:
    return int(np.count_nonzero(find(current_catalogue(), Search(text))))


def choices_by_facet(catalogue: Catalogue, search: Search) -> dict[str, list[Choice]]:
    """Each count allows for the text and the other facets. Choices that would find nothing are left out."""
    relevance, facets = _relevance(catalogue, search.text), {}
    for facet, options in catalogue.worded(_options).items():
        found = _narrowed(catalogue, search, relevance, but=facet)
        chosen = {value: _option(catalogue, facet, value) for name, value in search.choices if name == facet}
        facets[facet] = [
            Choice(option.label, count, value in chosen, search.toggled(facet, value).address())
            for value, option in (options | chosen).items()
            if (count := int(np.count_nonzero(found[option.places]))) or value in chosen
        ]
    return facets


def _relevance(catalogue: Catalogue, text: str) -> np.ndarray:
    if not text:
        return catalogue.visible
    return catalogue.visible * catalogue.search_index().relevance(text)


def _narrowed(catalogue: Catalogue, search: Search, relevance: np.ndarray, but: str = "") -> np.ndarray:
    allowed: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(relevance), dtype=bool))
    for facet, value in search.choices:
        if facet != but:
            allowed[facet][_option(catalogue, facet, value).places] = True
    for mask in allowed.values():
        relevance = relevance * mask
    return relevance


def _option(catalogue: Catalogue, facet: str, value: str) -> Option:
    # The price bands move with the catalogue, and a shared address must outlast them.
    if facet == "price" and (band := re.fullmatch(r"([0-9]{1,12})-([0-9]{0,12})", value)):
        return _price_band(catalogue, int(band[1]), int(band[2]) if band[2] else None)
    return catalogue.worded(_options)[facet].get(value, Option(value, np.array([], dtype=int)))


def _options(catalogue: Catalogue) -> dict[str, dict[str, Option]]:
    hours, is_abroad = catalogue.hours, len({trip.country for trip in catalogue.trips}) > 1
    return {
        "destination": _named(catalogue, Part.COUNTRY if is_abroad else Part.CITY),
        "category": _named(catalogue, Part.CATEGORY),
        "duration": {
            value: Option(str(label), np.flatnonzero((hours > over) & (hours <= up_to)))
            for (value, label), (over, up_to) in zip(
                DURATIONS.items(), pairwise([0, *DURATION_BANDS.values()]), strict=True
            )
        },
        "price": {
            f"{low}-{high or ''}": _price_band(catalogue, low, high)
            for low, high in pairwise([0, *_price_edges(catalogue.prices), None])
            if low is not None and (low or high)
        },
        "month": {
            f"{month:%Y-%m}": Option(date_format(month, "YEAR_MONTH_FORMAT"), np.array(places, dtype=int))
            for month, places in sorted(catalogue.places_by_month.items())
        },
    }


def _named(catalogue: Catalogue, part: Part) -> dict[str, Option]:
    """Addresses hold the original names, so that a search keeps its filters in another language."""
    places = defaultdict(list)
    for place, trip in enumerate(catalogue.trips):
        places[getattr(trip, part)].append(place)
    options = {name: Option(translated(part, name), np.array(each)) for name, each in places.items() if name}
    return dict(sorted(options.items(), key=lambda item: words_of(item[1].label)))


def _price_edges(prices: np.ndarray) -> list[int]:
    """Round numbers that cut the catalogue into about five."""
    known = prices[prices >= 1]
    return (
        sorted({int(float(f"{edge:.1g}")) for edge in np.quantile(known, [0.2, 0.4, 0.6, 0.8])})
        if known.size
        else []
    )


def _price_band(catalogue: Catalogue, low: int, high: int | None) -> Option:
    amounts = {"low": price_text(Decimal(low)), "high": price_text(Decimal(high or 0))}
    if high is None:
        return Option(gettext("%(low)s and up") % amounts, np.flatnonzero(catalogue.prices >= low))
    label = gettext("%(low)s to %(high)s") if low else gettext("Under %(high)s")
    return Option(label % amounts, np.flatnonzero((catalogue.prices >= low) & (catalogue.prices < high)))


def whole_number(text: str | None) -> int | None:
    """None for anything in an address that is not a plain number."""
    return int(text) if text and text.isascii() and text.isdigit() and len(text) < 16 else None

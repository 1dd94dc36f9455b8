"""Each age-and-gender group's Q for the values of one feature."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from django.db.models import Count, Exists, OuterRef

from etourism.catalogue.snapshot import Catalogue
from etourism.catalogue.wording import price_text
from etourism.ranking.live import live_model
from etourism.visitors.models import Click, Visitor
from waypost.learning.trips.features import DURATION, DURATION_BANDS, FEATURES, HIGHEST_PRICE, LOWEST_PRICE
from waypost.learning.trips.signals import GROUPS, group_of

SMALLEST_GROUP = 10
"""A smaller group's row would say too much about each of its members."""
MOST_VALUES = 12


@dataclass(frozen=True)
class HeatMap:
    values: list[str]
    rows: list[tuple[str, int, list[tuple[float, float]]]]
    """A group's name, its visitors, and each cell's Q with its heat from 0 to 1."""
    hidden_groups: int
    variant: str


def heat_map(catalogue: Catalogue, feature: str) -> HeatMap:
    block, features = FEATURES.index(feature) + 1, catalogue.features
    trips_with = Counter(values[block - 1] for values in features.values if values[block - 1])
    order = list(DURATION_BANDS).index if block == DURATION else str
    values = sorted(dict(trips_with.most_common(MOST_VALUES)), key=order)
    sizes = _group_sizes()
    shown = sorted(group for group, size in sizes.items() if size >= SMALLEST_GROUP)
    columns = features.places_of([f"{feature}:{each}" for each in values])
    with live_model(catalogue) as model:
        q, variant = model.group_q()[shown][:, columns], model.variant
    heat = (q - q.min()) / (np.ptp(q) or 1) if q.size else q
    rows = [
        (_group_name(group), sizes[group], list(zip(q[row].tolist(), heat[row].tolist(), strict=True)))
        for row, group in enumerate(shown)
    ]
    if block in (LOWEST_PRICE, HIGHEST_PRICE):
        values = [_band_name(catalogue, block, value) for value in values]
    return HeatMap(values, rows, len(sizes) - len(shown), variant)


def _group_sizes() -> Counter[int]:
    active = Visitor.objects.filter(Exists(Click.objects.filter(visitor=OuterRef("pk"))))
    sizes: Counter[int] = Counter()
    for age, gender, count in active.values_list("age", "gender").annotate(Count("pk")):
        sizes[group_of(age, gender)] += count
    return sizes


def _group_name(group: int) -> str:
    return ", ".join(filter(None, reversed(GROUPS[group]))).capitalize() or "Gave neither"


def _band_name(catalogue: Catalogue, block: int, band: str) -> str:
    prices = [
        facts.lowest_price if block == LOWEST_PRICE else facts.highest_price
        for facts, values in zip(catalogue.facts, catalogue.features.values, strict=True)
        if values[block - 1] == band
    ]
    return " to ".join(price_text(Decimal(round(price))) for price in (min(prices), max(prices)))

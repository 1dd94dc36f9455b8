"""Each age-and-gender group's Q for the values of one feature."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from django.db.models import Count, Exists, OuterRef

from etourism.catalogue.wording import price_text
from etourism.ranking.live import live_model
from etourism.search.snapshot import Catalogue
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


def heat_map(catalogue: Catalogue, feature: str, sizes: dict[int, int]) -> HeatMap:
    """`sizes` are those of `group_sizes`."""
    block, features = FEATURES.index(feature) + 1, catalogue.features
    trips_with = np.bincount(features.columns_by_block[block])
    commonest = np.argsort(-trips_with, kind="stable")[: min(MOST_VALUES + 1, features.block_sizes[block])]
    named = [(value, column) for column in commonest if (value := features.labels[column].partition(":")[2])]
    column_of = dict(named[:MOST_VALUES])
    values = sorted(column_of, key=list(DURATION_BANDS).index if block == DURATION else str)
    columns = np.array([column_of[value] for value in values], dtype=int)
    shown = sorted(group for group, size in sizes.items() if size >= SMALLEST_GROUP)
    with live_model(catalogue) as model:
        q, variant = np.array([model.group_q(group, columns) for group in shown]), model.variant
    heat = (q - q.min()) / (np.ptp(q) or 1) if q.size else q
    rows = [
        (_group_name(group), sizes[group], list(zip(q[row].tolist(), heat[row].tolist(), strict=True)))
        for row, group in enumerate(shown)
    ]
    if block in (LOWEST_PRICE, HIGHEST_PRICE):
        values = [_band_name(catalogue, block, column) for column in columns]
    return HeatMap(values, rows, len(sizes) - len(shown), variant)


def group_sizes() -> dict[int, int]:
    """How many of each group have clicked a trip."""
    active = Visitor.objects.filter(Exists(Click.objects.filter(visitor=OuterRef("pk"))))
    sizes: Counter[int] = Counter()
    for age, gender, count in active.values_list("age", "gender").annotate(Count("pk")):
        sizes[group_of(age, gender)] += count
    return sizes


def _group_name(group: int) -> str:
    return ", ".join(filter(None, reversed(GROUPS[group]))).capitalize() or "Gave neither"


def _band_name(catalogue: Catalogue, block: int, column: int) -> str:
    prices = np.array(
        [each.lowest_price if block == LOWEST_PRICE else each.highest_price for each in catalogue.facts]
    )
    prices = prices[catalogue.features.columns_by_block[block] == column]
    return " to ".join(price_text(Decimal(round(price))) for price in (prices.min(), prices.max()))

"""Vehicles' interests and creatives' attributes, as the game's `Market`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np
from django.db.models import Count

from billboards.creatives.models import Creative
from billboards.traces.models import Preference
from waypost.core.batches import batched
from waypost.learning.switching.game import Market, draw_attributes, match

MOST_PRODUCTS, GENERATED_PRODUCTS, GENERATED_ATTRIBUTES = 20, 10, 20
UNKNOWN_MATCH = 0.25


@dataclass(frozen=True)
class SimulatedMarket:
    market: Market
    product_ids: np.ndarray
    """Creatives' ids; negative where they were generated."""
    product_names: list[str]
    generated: list[str]
    """A sentence on each thing that had to be made up."""


def attributes_of(creative: Creative) -> set[str]:
    return {str(attribute).strip().lower() for attribute in creative.attributes}


def live_market(vehicles: np.ndarray, creatives: Sequence[Creative]) -> Market:
    """Nothing is generated: what is unknown of a vehicle or a creative is taken to be average."""
    names, interests = _stored_interests(vehicles)
    matches = _with_average_vehicles(match(interests, _flags(creatives, names)), interests)
    described = np.array([bool(creative.attributes) for creative in creatives]) & interests.any()
    matches[:, ~described] = matches[:, described].mean() if described.any() else UNKNOWN_MATCH
    return Market(matches, _profits(creatives))


def simulated_market(vehicles: np.ndarray, face_ids: Sequence[int]) -> SimulatedMarket:
    """The creatives most booked on these faces. Whatever was not imported is generated, always alike."""
    random, generated = np.random.default_rng(0), []
    creatives = _described_creatives(face_ids)
    names, interests = _stored_interests(vehicles)
    if not names:
        names = sorted(set().union(*map(attributes_of, creatives))) or list(
            map(str, range(GENERATED_ATTRIBUTES))
        )
        interests = draw_attributes(random, len(vehicles), len(names))
        generated.append("No preferences are known for these vehicles, so random interests were generated.")
    if creatives:
        attributes, profits = _flags(creatives, names), _profits(creatives)
        ids, titles = np.array([each.pk for each in creatives]), list(map(str, creatives))
    else:
        attributes = draw_attributes(random, GENERATED_PRODUCTS, len(names))
        profits = random.uniform(1, 2, GENERATED_PRODUCTS).astype(np.float32)
        ids = -1 - np.arange(GENERATED_PRODUCTS)
        titles = [f"Generated ad {-each}" for each in ids]
        generated.append(
            f"Fewer than two creatives have attributes, so {GENERATED_PRODUCTS} ads were generated, "
            "with random attributes and a profit of 1 to 2 a sale."
        )
    matches = _with_average_vehicles(match(interests, attributes), interests)
    return SimulatedMarket(Market(matches, profits), ids, titles, generated)


def _described_creatives(face_ids: Sequence[int]) -> list[Creative]:
    refused = (Creative.Status.REJECTED, Creative.Status.WITHDRAWN)
    usable = Creative.objects.exclude(attributes=[]).exclude(status__in=refused).filter(is_house=False)
    booked = usable.filter(flights__reservation__face__in=face_ids).annotate(bookings=Count("flights"))
    for candidates in (booked.order_by("-bookings", "pk"), usable.order_by("-pk")):
        if len(creatives := list(candidates[:MOST_PRODUCTS])) > 1:
            return creatives
    return []


def _stored_interests(vehicles: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The attributes that any of the vehicles has, and flags shaped (vehicles, attributes)."""
    distinct, rows = np.unique(vehicles, return_inverse=True)
    holders = defaultdict(list)
    for keys in batched(distinct.tolist()):
        for key, name in Preference.objects.filter(vehicle__in=keys).values_list("vehicle", "attribute"):
            holders[name].append(key)
    names, flags = sorted(holders), np.zeros((len(distinct), len(holders)), bool)
    for column, name in enumerate(names):
        flags[distinct.searchsorted(holders[name]), column] = True
    return names, flags[rows]


def _flags(creatives: Sequence[Creative], names: list[str]) -> np.ndarray:
    return np.array(
        [[name in attributes for name in names] for attributes in map(attributes_of, creatives)], bool
    )


def _with_average_vehicles(matches: np.ndarray, interests: np.ndarray) -> np.ndarray:
    if (known := interests.any(axis=1)).any():
        matches[~known] = matches[known].mean(axis=0)
    return matches


def _profits(creatives: Sequence[Creative]) -> np.ndarray:
    stated = [float(each.profit) for each in creatives if each.profit is not None]
    usual = median(stated) if stated else 1
    return np.array([usual if each.profit is None else max(each.profit, 0) for each in creatives], np.float32)

"""The impressions of plays that are sold by the thousand. They follow the counts until they are invoiced."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date

import numpy as np

from billboards.delivery.models import LONGEST_DAY_HOURS, DailyDelivery, FrozenImpressions
from billboards.inventory.models import Face


def delivered_impressions(faces: Mapping[int, Face]) -> list[FrozenImpressions]:
    """Of the flights whose ids are the keys: those frozen, in that order, and then the others by day.

    The others are unsaved. `freeze` stores them.
    """
    frozen = list(FrozenImpressions.objects.filter(flight__in=list(faces)).order_by("pk"))
    rest: dict[tuple[date, int], np.ndarray] = defaultdict(lambda: np.zeros(LONGEST_DAY_HOURS, int))
    played = DailyDelivery.objects.filter(flight__in=list(faces))
    for day, flight_id, hourly in played.values_list("day", "flight", "hourly_plays"):
        rest[day, flight_id] += hourly
    for each in frozen:
        rest[each.day, each.flight_id] -= each.hourly_plays
    if not (new := sorted(key for key, hourly in rest.items() if hourly.sum() > 0)):
        return frozen
    from billboards.delivery.impressions import Audiences

    audiences, unfrozen = Audiences([faces[flight_id] for _, flight_id in new], new[0][0], new[-1][0]), []
    for day, flight_id in new:
        # A detailed log that replaces a sum moves plays between hours. Only what it adds is new.
        hourly, added = rest[day, flight_id], rest[day, flight_id].clip(0)
        seen = audiences.of_plays(faces[flight_id], day, added * hourly.sum() / added.sum())
        figures = {"measured": round(seen.measured), "estimated": round(seen.estimated)}
        unfrozen.append(
            FrozenImpressions(flight_id=flight_id, day=day, hourly_plays=hourly.tolist(), **figures)
        )
    return frozen + unfrozen


def freeze(impressions: Iterable[FrozenImpressions]) -> None:
    """They keep their order, and so their place in line for a campaign's goal."""
    FrozenImpressions.objects.bulk_create(sorted(impressions, key=lambda each: (each.day, each.flight_id)))

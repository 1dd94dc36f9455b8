"""Names the rules that a day's plays do not meet, in words for the operator."""

from collections.abc import Sequence

import numpy as np

from billboards.inventory.models import ROADSIDE_DWELL_SECONDS, Face
from billboards.rules.days import Day


def screen_problems(face: Face) -> list[str]:
    if face.changes_too_fast:
        return [
            f"Spots last {face.spot_seconds} s, and a roadside message must stay "
            f"at least {ROADSIDE_DWELL_SECONDS} s. The screen is blank until you lengthen its spots."
        ]
    return []


def unplayable_artwork(days: Sequence[Day]) -> list[str]:
    return list(
        dict.fromkeys(f"{ad.label}: {each}" for day in days for ad in day.ads for each in ad.unplayable)
    )


def missing_forecasts(day: Day) -> list[str]:
    """A forecast for only some hours may be meant. None for a whole day is an oversight."""
    return [
        f"{ad.label} has a trigger, and this screen has no forecast to judge it by, so it neither plays "
        "nor is billed. Turn on the weather feed, or enter the weather for its area."
        for ad in day.ads
        if len(day.unforecast_hours(ad)) == day.is_open.sum()
    ]


def shortfalls(day: Day, plays: np.ndarray, quotas: np.ndarray, reached: np.ndarray) -> list[str]:
    """`reached` is each ad's part of the audience that it was sold, or NaN where there is no forecast.

    The plays that are left may be in the quieter hours, so their number alone would understate the loss.
    """
    return [
        f"{ad.label} gets {got:,} of its {sold:,} plays, because of {' and '.join(_causes(day, plays, row))}."
        + (
            f" It reaches {int(100 * part + 1e-9)}% of the audience that it was sold."
            if got and part < 1
            else ""
        )
        for row, (ad, got, sold, part) in enumerate(zip(day.ads, plays.sum(1), quotas, reached, strict=True))
        if got < sold
    ]


def missed_pins(day: Day, plays: np.ndarray, is_past: np.ndarray) -> list[str]:
    hourly = day.by_hour(plays)
    return [
        f"{day.ads[row].label} is pinned to {day.clock_hours[hour]:02}:00 for {least} plays, "
        f"but the other rules leave it {hourly[row, hour]}."
        for (row, hour), least in day.pins.items()
        if hourly[row, hour] < least and not is_past[day.hour == hour].any()
    ]


def _causes(day: Day, plays: np.ndarray, row: int) -> list[str]:
    if day.rules.face.changes_too_fast:
        return ["the minimum dwell"]
    ad, hourly = day.ads[row], day.by_hour(plays)
    causes = []
    if (day.sold[row] & ~day.allowed[row]).any():
        causes += [f"the ban “{ban}”" for ban in day.rules.bans if ad.falls_under(ban)]
    causes += [
        f"the cap of {cap.plays_an_hour} plays an hour"
        for cap in day.caps
        if row in cap.ads and hourly[cap.ads].sum(axis=0).max() > cap.plays_an_hour - 2 * day.grid.slots
    ]
    if rivals := sorted({other.label for other in day.ads if ad.competes_with(other)}):
        causes.append(f"separation from {', '.join(rivals)}")
    return causes or ["a lack of room in the hours left to it"]

"""Sixteen weeks of hourly counts at the screens, and the weather and events around them.

The patterns to find: commuters on weekdays and night life at weekends, in a mix that depends on the area;
fewer people on foot in the rain; crowds at events; quiet holidays; and ads that draw more eyes at their
own hours. One sensor is dead for four days, one has a gap, and the newest screen has none.
"""

from datetime import timedelta

import numpy as np
import pandas as pd
from django.db import connection, transaction
from django.utils import timezone

from billboards.audience.hours import local_hours
from billboards.audience.models import AudienceCount, Condition
from billboards.audience.usual_weeks import impressions_a_person
from billboards.creatives.models import Creative
from billboards.inventory.models import Change, Face
from billboards.occupancy.models import Flight
from waypost.demo.context import TIMEZONE, Demo
from waypost.learning.audience.public_holidays import holiday_names

ORDER = 40
WEEKS_PAST, DAYS_AHEAD, WEATHER_DAYS_AHEAD = 16, 28, 7
OFFICE_SHARE = {
    "Financial District": 0.9,
    "SoMa": 0.65,
    "Union Square": 0.4,
    "North Beach": 0.2,
    "Mission": 0.15,
}
# Weather: its share of days, and what it does to people on foot. Drivers feel a third of that.
WEATHER = {"clear": (0.4, 1.08), "cloudy": (0.25, 1.0), "fog": (0.15, 0.93), "rain": (0.2, 0.68)}
# Event: its area, weekdays, first and last hour, how often it is on, and the crowd that it brings.
EVENTS = {
    "Ball game": ("SoMa", (1, 4, 5), 17, 22, 0.45, 1.8),
    "Street market": ("Union Square", (5, 6), 10, 16, 0.4, 1.5),
    "Trade show": ("Financial District", (1, 2, 3), 8, 18, 0.2, 1.3),
}
BEST_HOURS = {
    "Coffee": 8, "Finance": 9, "Software": 10, "Health": 11, "Legal": 12, "Retail": 14, "Travel": 15,
    "Real estate": 16, "Automotive": 17, "Fitness": 18, "Restaurants": 19, "Entertainment": 21,
}  # fmt: skip


@transaction.atomic
def seed_history(demo: Demo) -> None:
    random = demo.random("audience")
    hours = local_hours(
        TIMEZONE, demo.today - timedelta(weeks=WEEKS_PAST), demo.today + timedelta(days=DAYS_AHEAD)
    )
    city = _city(hours, random)
    _announce(city, demo)
    past = city[city.index <= timezone.now() - timedelta(hours=1)]
    times = [connection.ops.adapt_datetimefield_value(hour) for hour in past.index.to_pydatetime()]
    rows = []
    for number, screen in enumerate(list(Face.objects.screens().order_by("pk"))[:-1]):
        ads, categories = _ads_shown(screen, past.index, random)
        events = past.get(screen.area, pd.Series("", past.index))
        people = _people(screen, past, events, categories, random)
        if number == 1:
            people[-24 * 40 : -24 * 36] = 0
        columns = (
            times,
            people.tolist(),
            ads,
            *(each.tolist() for each in (past["weather"], past["temperature"], events)),
        )
        counts = [(screen.pk, *row) for row in zip(*columns, strict=True)]
        if number == 2:
            del counts[-24 * 9 : -24 * 7]
        rows += counts
    # Making a model of each row would take ten times as long.
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {AudienceCount._meta.db_table}"
            " (face_id, time, count, creative_id, weather, temperature, event)"
            " VALUES (%s, %s, %s, %s, %s, %s, %s)",
            rows,
        )
    Face.objects.screens().touch(Change.COUNTS)


def _city(hours: pd.DatetimeIndex, random: np.random.Generator) -> pd.DataFrame:
    """By hour: the weather, the kind of day, and a column of events for each area that has them."""
    day, dates = pd.factorize(hours.date)
    holidays = holiday_names(TIMEZONE, None, dates.astype("datetime64[D]").astype(int)) != ""
    weather = random.choice(list(WEATHER), len(dates), p=[share for share, _ in WEATHER.values()])
    warmth = 13 + random.normal(0, 2, len(dates))[day] + 6 * _bump(hours.hour, 14, 4)
    city = pd.DataFrame(
        {
            "weather": weather[day],
            "temperature": warmth.round(),
            "is_day_off": (hours.day_of_week >= 5) | holidays[day],
            "mood": random.lognormal(0, 0.03, len(dates))[day],
        },
        index=hours,
    )
    for name, (area, weekdays, first, last, chance, _) in EVENTS.items():
        is_on = (random.random(len(dates)) < chance)[day] & hours.day_of_week.isin(weekdays)
        city[area] = np.where(is_on & (hours.hour >= first) & (hours.hour <= last), name, "")
    return city


def _announce(city: pd.DataFrame, demo: Demo) -> None:
    """Events are known from the start, and the weather a week ahead."""
    Condition.objects.bulk_create(
        Condition(time=hour.to_pydatetime(), area=area, event=name)
        for name, (area, *_) in EVENTS.items()
        for hour in city.index[city[area] != ""]
    )
    Condition.objects.update(known_at=city.index[0].to_pydatetime())
    week = city[str(demo.today) : str(demo.today + timedelta(days=WEATHER_DAYS_AHEAD))]
    Condition.objects.bulk_create(
        Condition(time=hour.Index.to_pydatetime(), weather=hour.weather, temperature=hour.temperature)
        for hour in week.itertuples()
    )


def _ads_shown(
    screen: Face, hours: pd.DatetimeIndex, random: np.random.Generator
) -> tuple[list[int | None], list[str]]:
    """The creative that the sensor measured in each hour, of those on air, and its category."""
    links = Flight.creatives.through.objects.filter(
        flight__reservation__face=screen, creative__in=Creative.objects.playable()
    ).order_by("pk")
    aired = list(
        links.values_list(
            "creative", "creative__category", "flight__reservation__start", "flight__reservation__end"
        )
    )
    ads, categories = [], []
    for day, luck in zip(hours.date, random.random(len(hours)), strict=True):
        choices = [(ad, category) for ad, category, start, end in aired if start <= day <= (end or day)]
        ad, category = choices[int(luck * len(choices))] if choices else (None, "")
        ads.append(ad)
        categories.append(category)
    return ads, categories


def _people(
    screen: Face, city: pd.DataFrame, events: pd.Series, categories: list[str], random: np.random.Generator
) -> np.ndarray:
    hour, weekday = city.index.hour.to_numpy(), city.index.day_of_week.to_numpy()
    office = np.clip(OFFICE_SHARE.get(screen.area, 0.3) + random.normal(0, 0.08), 0, 1)
    commuters = _bump(hour, 8, 1.2) + 0.55 * _bump(hour, 12.5, 1.4) + _bump(hour, 17.3, 1.5)
    leisure = 0.6 * _bump(hour, 14, 3.5) + np.where(np.isin(weekday, (4, 5)), 0.8, 0.3) * _bump(hour, 21, 2)
    is_day_off = city["is_day_off"].to_numpy()
    rate = (
        0.03
        + office * commuters * np.where(is_day_off, 0.15, 1)
        + (1 - office) * leisure * np.where(is_day_off, 1.3, 1)
    )

    weather = city["weather"].map({kind: effect for kind, (_, effect) in WEATHER.items()}).to_numpy()
    rate *= weather ** (1 / 3 if screen.is_roadside else 1) * city["mood"].to_numpy()
    rate *= events.map({name: event[-1] for name, event in EVENTS.items()}).fillna(1).to_numpy()
    best_hour = np.array([BEST_HOURS.get(category, np.nan) for category in categories])
    rate *= np.nan_to_num(0.85 + 0.5 * _bump(hour, best_hour, 2.5), nan=1)

    stated = (screen.weekly_impressions or 0) / impressions_a_person(screen)
    rate *= stated / (rate * np.isin(hour, screen.open_hours)).mean() / 168
    return random.poisson(rate * random.lognormal(0, 0.08, len(rate)))


def _bump(hour: np.ndarray, peak: float | np.ndarray, width: float) -> np.ndarray:
    return np.exp(-0.5 * (((np.asarray(hour) - peak + 12) % 24 - 12) / width) ** 2)

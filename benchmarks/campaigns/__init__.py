"""Selling and delivering impressions on real counts, and how quickly offers and plans are made."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import django

SEEDS = range(3)


def run(data: Path | None, counts: Path | None = None, zone: str = "UTC") -> dict[str, float]:
    with TemporaryDirectory() as folder:
        os.environ.update(
            WAYPOST_DATA=folder, DATABASE_URL="", DJANGO_SETTINGS_MODULE="waypost.project.settings"
        )
        django.setup()
        from benchmarks.audience import cities
        from benchmarks.campaigns import replay, speed

        # First, while the process's peak memory is still its own.
        figures = {} if counts else speed.measure()
        if counts:
            places = {"": cities.from_file(counts, zone)}
        elif data:
            places = {"": cities.melbourne(data)[0], "wuerzburg_": cities.wuerzburg(data)[0]}
        else:
            places = {"": cities.simulated()[0]}
        replayed: dict[str, float] = {}
        for prefix, records in places.items():
            city = replay.read_city(records)
            found = replay.figures([replay.replay(city, seed) for seed in SEEDS])
            found["audience_over_first_forecast"] = float(city.counts.sum() / city.forecasts[0].sum())
            replayed |= {
                prefix + name: value for name, value in (found | {"screens": len(city.counts)}).items()
            }
        return replayed | figures

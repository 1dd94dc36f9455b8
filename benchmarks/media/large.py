"""For `python -m benchmarks.media.accuracy large`: `waypost evaluate media` at a large operator's size."""

import os
import subprocess
import sys
from datetime import date, timedelta

import numpy as np
from django.db import transaction

from benchmarks.scale.commands import MANAGE
from billboards.inventory.models import Face
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.models import Contract, ContractLine

FACES, SCREENS, SLOTS, ADVERTISERS, CONTRACTS, WEEKS = 5100, 1500, 8, 6800, 60_000, 110
INDUSTRIES, SIZES = 12, 5


@transaction.atomic
def fill() -> dict[str, float]:
    """Buyers favour their industry's formats, faces near their door, and what they had before."""
    random = np.random.default_rng(0)
    points, doors = (random.uniform((37.7, -122.5), (37.8, -122.4), (n, 2)) for n in (FACES, ADVERTISERS))
    size, industry = random.integers(SIZES, size=FACES), random.integers(INDUSTRIES, size=ADVERTISERS)
    faces = Face.objects.bulk_create(
        Face(
            code=f"F{row}",
            kind=Face.Kind.DIGITAL if row < SCREENS else Face.Kind.STATIC,
            slots=SLOTS if row < SCREENS else 1,
            latitude=latitude,
            longitude=longitude,
            area=f"{latitude * 30:.0f}/{longitude * 30:.0f}",
            size=f"size {size[row]}",
            rate=100 * 2 ** int(size[row]),
            weekly_impressions=int(random.lognormal(10, 1)),
        )
        for row, (latitude, longitude) in enumerate(points)
    )
    advertisers = Advertiser.objects.bulk_create(
        Advertiser(
            name=f"{_word(row % 14)} {_word(20 + industry[row])} {row}",
            industry=f"industry {industry[row]}",
            latitude=latitude,
            longitude=longitude,
        )
        for row, (latitude, longitude) in enumerate(doors)
    )
    liking = random.normal(0, 1.2, (INDUSTRIES, SIZES))[:, size] + random.normal(0, 0.5, FACES)
    appetite = random.lognormal(0, 0.8, ADVERTISERS)
    buyers = random.choice(ADVERTISERS, CONTRACTS, p=appetite / appetite.sum())
    contracts = Contract.objects.bulk_create(
        Contract(reference=f"C{row}", advertiser=advertisers[buyer], status=Contract.Status.BOOKED)
        for row, buyer in enumerate(buyers)
    )
    free = np.repeat([[face.slots for face in faces]], WEEKS + 8, axis=0)
    had: list[list[int]] = [[] for _ in advertisers]
    luck, lines = random.gumbel(size=100 * FACES), []
    for row, buyer in enumerate(buyers):
        week, weeks = row * WEEKS // CONTRACTS, (2, 4, 4, 8)[row % 4]
        taste = liking[industry[buyer]] + luck[random.integers(99 * FACES) :][:FACES]
        taste -= 50 * np.hypot(*(points - doors[buyer]).T)
        taste[had[buyer]] += 2
        taste[free[week] == 0] = -np.inf
        start = date(2024, 1, 1) + timedelta(weeks=week)
        for _ in range((1, 1, 2, 3)[row // 4 % 4]):
            face = int(taste.argmax())
            taste[face] = -np.inf
            free[week : week + weeks, face] -= 1
            had[buyer].append(face)
            end = start + timedelta(weeks=weeks, days=-1)
            lines.append(
                ContractLine(contract=contracts[row], face=faces[face], start=start, end=end, price=100)
            )
    ContractLine.objects.bulk_create(lines)
    return {"large_lines": len(lines)}


def time_evaluation() -> dict[str, float]:
    """The CPU time of the command and its job's process, and the peak memory of the larger of them."""
    environment = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    words = [sys.executable, str(MANAGE), "evaluate", "media"]
    command = subprocess.Popen(words, env=environment, stdout=sys.stderr)
    _, status, usage = os.wait4(command.pid, 0)
    if status:
        raise RuntimeError("waypost evaluate media failed.")
    return {
        "large_evaluate_seconds": usage.ru_utime + usage.ru_stime,
        "large_evaluate_megabytes": usage.ru_maxrss / 1024,
    }


def _word(number: int) -> str:
    return "".join(chr(ord("a") + int(digit)) for digit in f"{number:03}")

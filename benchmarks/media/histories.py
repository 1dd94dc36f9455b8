"""Contract histories to measure on: the FCC orders, and simulated markets of any size."""

import csv
from datetime import date
from pathlib import Path

import numpy as np

from waypost.learning.media.ledger import FACE_FIELDS, Buyer, Faces, Ledger


def fcc_orders(data: Path, *, names: bool = False) -> Ledger:
    """With no industry or names: each station typed `product_codes` and the name, which so give it away."""
    with (data / "contracts/fcc_orders_2014.csv").open(encoding="utf-8") as file:
        orders = list(csv.DictReader(file))
    stations = {name: row for row, name in enumerate(sorted({order["station"] for order in orders}))}
    buyers: dict[str, tuple[int, Buyer]] = {}
    bookings = []
    for order in orders:
        buyer = Buyer(order["advertiser"], name=order["advertiser"] if names else "")
        start, end = (date.fromisoformat(order[name]).toordinal() for name in ("flight_from", "flight_to"))
        row, _ = buyers.setdefault(buyer.key, (len(buyers), buyer))
        bookings.append((row, stations[order["station"]], start, start, end, 1))
    return Ledger.of(plain_faces([""] * len(stations)), [buyer for _, buyer in buyers.values()], bookings)


def plain_faces(areas: list[str]) -> Faces:
    """Static faces of which only the area is known."""
    labels = [[str(row), area] + [""] * (len(FACE_FIELDS) - 2) for row, area in enumerate(areas)]
    count = len(areas)
    return Faces(np.array(labels), np.ones(count, int), np.full((count, 2), np.nan), np.full(count, np.nan))


def simulated(
    faces: int, buyers: int, bookings: int, *, loyalty: float = 1.5, labelled: bool = True, seed: int = 0
) -> Ledger:
    """Exclusive faces. Buyers favour their industry's faces, their home area and what they had before."""
    random = np.random.default_rng(seed)
    area, industry = random.integers(12, size=faces), random.integers(10, size=buyers)
    taste = 1.5 * random.normal(size=(10, faces))[industry] + random.normal(0, 0.7, faces)
    taste += 2.5 * (area == random.integers(12, size=(buyers, 1)))
    appetite = random.lognormal(0, 1, buyers)
    # Terms are short enough that about a third of the faces are taken at a time.
    days = 730
    term = max(1, min(28, faces * days // (3 * bookings)))
    free_from, rows = np.zeros(faces), []
    who = random.choice(buyers, bookings, p=appetite / appetite.sum())
    for day, buyer in zip(np.sort(random.integers(days, size=bookings)), who, strict=True):
        face = int(np.argmax(np.where(free_from <= day, taste[buyer] + random.gumbel(size=faces), -np.inf)))
        taste[buyer, face] += loyalty
        free_from[face] = day + term
        rows.append((buyer, face, day, day, day + term - 1, 1))
    return Ledger.of(
        plain_faces([str(each) if labelled else "" for each in area]),
        [Buyer(str(row), str(each) if labelled else "") for row, each in enumerate(industry)],
        rows,
    )

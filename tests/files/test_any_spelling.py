"""Write values as people do, in a random style, and read the same values back."""

import csv
import gzip
import io
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from random import Random

import pytest
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal

from billboards.audience.models import Condition
from billboards.inventory.models import Face
from tests.files.support import load, workbook, zipped

NAMES = ["Café Müller", 'The "Corner"', "5th, at Main", "a;b|c", "NA", "Total", "two\nlines", "007"]
DAYS = {
    "en_US": ["MM/dd/yyyy", "M/d/yy", "MMM d, yyyy", "yyyy-MM-dd"],
    "en_GB": ["dd/MM/yyyy", "d MMMM yyyy", "dd-MMM-yy"],
    "de_DE": ["dd.MM.yyyy", "d. MMMM yyyy", "d.M.yy"],
    "fr_FR": ["dd/MM/yyyy", "d MMM yyyy", "EEEE d MMMM yyyy"],
}


def saved(random, header, rows):
    header = [random.choice([str.upper, str.title, str])(name) for name in header]
    table = [*random.choice([[], [["Report for 2026"], []]]), header, *random.choice([[], [[]]]), *rows]
    if random.random() < 0.3:
        table = [["", *row] for row in table]
    if random.random() < 0.2:
        return workbook(Sheet=table)
    text = io.StringIO()
    quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=random.choice(",;\t|"), quoting=quoting).writerows(table)
    content = (
        text.getvalue()
        .replace("\u202f", "\u00a0")
        .encode(random.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    )
    return random.choice([bytes, bytes, gzip.compress, lambda each: zipped({"a.csv": each})])(content)


@pytest.mark.django_db
@pytest.mark.parametrize("seed", range(30))
def test_values_survive(seed):
    random = Random(seed)
    locale = random.choice(list(DAYS))
    faces = [
        (
            f"{number:05}",
            random.choice(NAMES),
            Decimal(random.randrange(10 ** random.randint(2, 9))) / 100,
            random.randrange(10 ** random.randint(1, 8)),
            round(37 + random.random(), random.choice([3, 6])),
            round(-122 - random.random(), random.choice([3, 6])),
        )
        for number in range(random.randint(1, 12))
    ]
    places, write_place = random.choice(
        [
            (["lat", "lon"], lambda *both: [format_decimal(each, "0.######", locale) for each in both]),
            (["coordinates"], lambda north, east: [f"{north}, {east}"]),
            (["wkt"], lambda north, east: [f"POINT ({east} {north})"]),
        ]
    )
    rows = [
        [
            f" {code} ",
            name,
            format_currency(rate, "EUR", locale=locale),
            format_decimal(seen, locale=locale),
            *write_place(*at),
        ]
        for code, name, rate, seen, *at in faces
    ]
    header = ["face id", "name", "weekly rate", "weekly impressions", *places]
    load(
        "faces", saved(random, header, [*rows, *random.choice([[], [["Total", "", "1000"]]])]), locale=locale
    )
    assert (
        list(Face.objects.values_list("code", "name", "rate", "weekly_impressions", "latitude", "longitude"))
        == faces
    )

    start = datetime(2024, 1, 1, tzinfo=UTC)
    times = [start + timedelta(minutes=minutes) for minutes in sorted(random.sample(range(10**6), 6))]
    day, clock = random.choice(DAYS[locale]), random.choice(["%H:%M", "%H:%M:%S", "%I:%M %p"])
    rows = [[f"{format_date(time, day, locale)} {time:{clock}}", "rain"] for time in times]
    load("conditions", saved(random, ["time", "weather"], rows), locale=locale)
    assert list(Condition.objects.order_by("time").values_list("time", flat=True)) == times

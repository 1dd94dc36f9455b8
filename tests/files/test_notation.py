from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest

from billboards.audience.models import Condition
from billboards.inventory.models import Face
from etourism.catalogue.models import Departure, Trip
from tests.factories import make_trip
from tests.files.support import install, load, said, workbook
from waypost.errors import Refusal
from waypost.files.notation.durations import read_duration
from waypost.files.report import BadRows

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def weekly_rates(db):
    install(rate_period="week")


def column(header, values):
    return f"code\t{header}\n" + "".join(f"{code}\t{value}\n" for code, value in enumerate(values))


def stored(name):
    return list(Face.objects.order_by("pk").values_list(name, flat=True))


def departures(*days, **options):
    make_trip(code="T")
    report = load("departures", "trip\tdate\n" + "".join(f"T\t{day}\n" for day in days), **options)
    return list(Departure.objects.order_by("pk").values_list("date", flat=True)), said(report)


def test_amounts_in_any_style():
    styles = [
        "1.299,00 €",
        "$1,299.00",
        "1 299,00",
        "1\u202f299",
        "CHF 1'299.00",
        "1299,-",
        "1.299E+3",
        "１２９９",
    ]
    report = load("faces", column("rate", styles), answers={"currency": "same"})
    assert stored("rate") == [1299] * len(styles)
    assert "amounts in CHF, €: took them as USD" in said(report)


def test_what_is_not_an_amount_is_never_guessed():
    values = ["12k", "1.2.3", "12,34,5", "10-20", "-5", "(5)", "50%", "1 2", "1e99", "$"]
    with pytest.raises(BadRows) as refusal:
        load("faces", column("rate", values))
    assert refusal.value.report.bad == len(values)


@pytest.mark.parametrize(
    ("locale", "others", "rate", "reason"),
    [
        ("de_DE", [], "1299", "by the locale de_DE"),
        ("en_US", [], "1.30", "by the locale en_US"),
        ("en_US", ["12,50"], "1299", "as “12,50” shows"),
        ("de_DE", ["12.50"], "1.30", "as “12.50” shows"),
    ],
)
def test_a_doubtful_number_is_settled_and_explained(locale, others, rate, reason):
    install(locale=locale, rate_period="week")
    report = load("faces", column("rate", ["1.299", *others]))
    assert stored("rate")[0] == Decimal(rate)
    assert reason in said(report)


def test_another_column_settles_a_number():
    load("faces", "code;rate;production charge;weekly impressions\nA;1.299;80,50;12.000\n")
    assert (stored("rate"), stored("weekly_impressions")) == ([1299], [12000])


def test_a_doubtful_number_among_both_styles_stops():
    with pytest.raises(Refusal, match=r"“1\.299” could be read two ways"):
        load("faces", column("rate", ["1.299", "1,50", "1.50"]))


def test_a_typed_number_ignores_the_locale():
    install(locale="de_DE", rate_period="week")
    load("faces", workbook(Faces=[["code", "rate"], [7, 12.125], ["00123", "1.299"]]))
    assert (stored("code"), stored("rate")) == (["7", "00123"], [Decimal("12.13"), 1299])


@pytest.mark.parametrize(
    "text",
    ["2026-03-14", "14/03/26", "3/14/2026", "14.3.2026", "14-MAR-2026", "March 14th, 2026",
     "Sat, 14 Mar 2026", "14. März 2026", "14 mars 2026", "20260314",
     "46095", "2026/03/14 00:00:00", "2026年3月14日"],
)  # fmt: skip
def test_dates_in_any_spelling(text):
    assert departures(text)[0] == [date(2026, 3, 14)]


def test_what_is_not_a_whole_date_is_bad():
    values = ["March 2026", "14 March", "31/02/2026", "2026-14-03", "2026", "soon", "12:30", "1/2", "3 4"]
    with pytest.raises(BadRows) as refusal:
        departures(*values)
    assert refusal.value.report.bad == len(values)


@pytest.mark.parametrize(
    ("locale", "others", "month", "reason"),
    [
        ("en_US", [], 3, "month first, by the locale en_US"),
        ("en_GB", [], 4, "day first, by the locale en_GB"),
        ("en_US", ["25/04/2026"], 4, "day first, as “25/04/2026” shows"),
    ],
)
def test_a_doubtful_date_is_settled_and_explained(locale, others, month, reason):
    days, notes = departures("03/04/2026", *others, locale=locale)
    assert days[0].month == month
    assert reason in notes


def test_a_doubtful_date_among_both_orders_stops():
    with pytest.raises(Refusal, match="could be read two ways"):
        departures("03/04/2026", "25/04/2026", "04/26/2026")


def test_times_in_any_spelling():
    install(timezone="Europe/Berlin")
    texts = ["2026-03-14 13:00", "3/14/2026 1:00:00 PM", "14 Mar 2026 1pm", "2026-03-14T12:00:00.000Z",
             "2026-03-14 17:30+05:30", "14/03/2026 12:00:00 PM +0000", "1773489600", "1773489600000",
             "46095,5416666667", "Sat Mar 14 12:00:00 UTC 2026", "14.03.2026, 13:00 Uhr"]  # fmt: skip
    load("conditions", "area\ttime\n" + "".join(f"{area}\t{text}\n" for area, text in enumerate(texts)))
    assert [each.time for each in Condition.objects.all()] == [datetime(2026, 3, 14, 12, tzinfo=UTC)] * len(
        texts
    )


def test_a_zone_abbreviation_is_not_dropped():
    with pytest.raises(BadRows):
        load("conditions", "time\n2026-03-14 13:00 EST\n")


def test_a_day_and_an_hour_in_two_columns():
    load("conditions", "Date,Hour\n2026-03-14,0\n2026-03-14,13\n")
    assert sorted(each.time.hour for each in Condition.objects.all()) == [0, 13]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Location", "(37.75, -122.5)"),
        ("geometry", "POINT (-122.5 37.75)"),
        ("Koordinaten", "37,75; -122,5"),
        ("lon, lat", "-122.5, 37.75"),
        ("GPS", "37°45'0\"N 122°30'0\"W"),
        ("Lng\tLat", "122.5 W\t37,750"),
    ],
)
def test_coordinates_in_any_form(header, cells):
    load("faces", column(header, [cells]))
    assert (stored("latitude"), stored("longitude"), stored("name")) == ([37.75], [-122.5], [""])


def test_swapped_and_impossible_coordinates_are_reported():
    rows = [
        "43.6\t3.8",
        "43.7\t3.9",
        "43.5\t3.7",
        "43.6\t3.9",
        "3.8\t43.6",
        "-122.4\t37.7",
        "0\t0",
        "43.6\t",
        "4e6\t3",
    ]
    report = load("faces", column("lat\tlon", rows), skip_bad_rows=True)
    assert (report.new, report.bad) == (4, 5)
    assert [row for each in report.problems if "swapped" in each.message for row, _ in each.examples] == [
        6,
        7,
    ]


def test_a_whole_file_that_is_swapped_is_reported():
    text = "code,lat,lon\nA,9.19,45.46\n"
    with pytest.raises(BadRows, match="look swapped"):
        load("faces", text, values={"timezone": "Europe/Rome"})
    install(timezone="Europe/Rome")
    with pytest.raises(BadRows, match="if they are right, give the timezone Africa/Mogadishu"):
        load("faces", text)
    assert load("faces", text, values={"timezone": "Africa/Mogadishu"}).new == 1


def test_a_swapped_file_is_known_by_the_faces_that_are_stored():
    load("faces", "code,lat,lon\nA,45.46,9.19\n")
    with pytest.raises(BadRows, match="look swapped, for Europe/Rome"):
        load("faces", "code,lat,lon\nB,9.2,45.4\n")


def test_a_file_that_may_be_swapped_is_loaded_with_a_warning():
    install(timezone="Europe/Berlin")
    assert "swapped would lie in Europe/Rome" in said(load("faces", "code,lat,lon\nA,9.19,45.46\n"))


def test_faces_that_were_stored_swapped_can_be_put_right():
    load("faces", "code,lat,lon\nA,9.19,45.46\n")
    install(timezone="Europe/Rome")
    assert load("faces", "code,lat,lon\nA,45.46,9.19\n").changed == 1


def test_a_face_over_the_border_is_not_refused_as_swapped():
    install(timezone="Europe/Istanbul")
    assert load("faces", "code,lat,lon\nAleppo,36.2,37.15\n").new == 1


def test_durations():
    hours = {
        "3 days": 72,
        "1,5 h": 1.5,
        "1h 30m": 1.5,
        "2:30": 2.5,
        "3 Days / 2 Nights": 72,
        "P2D": 48,
        "8-day": 192,
    }
    assert {text: read_duration(text) / timedelta(hours=1) for text in hours} == hours
    load("trips", "code,Duration (hours)\nA,9.5\n")
    assert Trip.objects.get().duration == timedelta(hours=9.5)
    with pytest.raises(BadRows, match="with its unit"):
        load("trips", "code,Duration\nA,long\n")

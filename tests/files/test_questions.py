"""What a file leaves open is settled by the file, an option or a setting, or else is asked."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
from django.core.management import call_command

from billboards.audience.models import AudienceCount
from billboards.creatives.fit import shape_of
from billboards.inventory.models import Face
from etourism.catalogue.models import Trip
from etourism.visitors.models import Click
from tests.factories import make_face, make_trip
from tests.files.support import asked, counts, exported_text, install, load, said
from waypost.errors import Refusal
from waypost.files import parts
from waypost.files.report import BadRows, Stopped

pytestmark = pytest.mark.django_db

OPEN = "code,Media type,Price,size\n42,Citylight,900,68 x 47 in\n"


def stored(*names):
    return list(Face.objects.values_list(*names, flat=len(names) == 1))


def test_one_stop_asks_everything_and_each_printed_answer_works(tmp_path, capsys):
    make_face(code="0042")
    (path := tmp_path / "a.csv").write_text(OPEN + "042.0,Poster,800,68 x 47 in\n")
    with pytest.raises(Refusal, match="4 open questions") as stop:
        call_command("import_data", "faces", path)
    answers = [
        "--value kind:CITYLIGHT=static",
        "--set rate_period=month",
        "--answer size=height_first",
        "--answer twins=different",
    ]
    assert all(answer in str(stop.value) for answer in answers)
    assert stored("code") == ["0042"]
    call_command("import_data", "faces", path, *" ".join(answers).split())
    assert stored("code", "rate_period", "size")[2] == ("42", "month", "47 x 68 in")
    assert capsys.readouterr().out.endswith("Control totals: rows 2; sum of rate 1,700.00.\n")


def test_a_word_is_remembered_once_it_has_been_imported():
    text, word = "code,kind\nA,Totem\nB,totem \n", {"kind:TOTEM": "digital"}
    load("faces", text, meanings=word, dry_run=True)
    assert asked("faces", text) == ["value.kind:TOTEM"]
    with pytest.raises(Refusal, match="cannot mean “tall”"):
        load("faces", text, meanings={"kind:totem": "tall"})
    load("faces", text, meanings=word)
    assert "read “Totem” as digital" in said(load("faces", "code,kind\nC,Totem\n"))
    assert stored("kind") == ["digital"] * 3
    load("faces", "code\nA\n", meanings={"kind:Totem": "Totem"})
    assert asked("faces", text) == ["value.kind:TOTEM"]


def test_the_trades_words_need_no_option():
    rows = {
        "Billboard,monthly": ("static", "month"),
        "Digital Poster,2 weeks": ("digital", "two_weeks"),
        "48 Sheet,fortnight": ("static", "two_weeks"),
        "Bulletins,4-week": ("static", "four_weeks"),
        "Bus Shelter,annual": ("static", "year"),
        "LED Screen,mensual": ("digital", "month"),
        "fijo,catorcenal": ("static", "two_weeks"),
        "Hoarding,per month": ("static", "month"),
        "Jr Posters,p.a.": ("static", "year"),
        "Shelters,a week": ("static", "week"),
        "Non-digital,Four weeks": ("static", "four_weeks"),
    }
    load("faces", "Site ID,Rate,Media type,Period\n" + "".join(f"{n:x},9,{r}\n" for n, r in enumerate(rows)))
    assert stored("kind", "rate_period") == list(rows.values())


@pytest.mark.parametrize("word", ["Digital print", "LED lit poster", "Static/Digital"])
def test_a_word_that_could_be_either_kind_is_asked(word):
    assert asked("faces", f"code,kind\nA,{word}\n") == [f"value.kind:{word.upper()}"]


@pytest.mark.parametrize(
    "table",
    [
        "productType,Lighting type\nA,Digital,none\nB,BULLETINS,LED",
        "Type,Digital?\nA,Billboard,Y\nB,Billboard,N",
    ],
)
def test_a_column_that_plainly_gives_the_kind_is_taken(table):
    assert "no stated kind" not in said(load("faces", f"code,{table}"))
    assert stored("kind") == ["digital", "static"]


def test_a_column_that_may_hold_a_number_that_matters_is_asked_about():
    text = "code,kind,No. of flips\nA,digital,8\n"
    assert asked("faces", text) == ["map.slots"]
    assert "usual loop of 6" in said(load("faces", text, mapping={"slots": ""}, dry_run=True))
    load("faces", text, mapping={"slots": "No. of flips"})
    assert stored("slots") == [8]


def test_a_rates_period_comes_from_the_file_the_face_or_the_settings():
    text = "code,Price\nA,4000\n"
    assert asked("faces", text) == ["set.rate_period"]
    assert asked("faces", "code,rate,period\nA,1,week\nB,2,\n") == ["answer.rate_period"]
    install(rate_period="four_weeks")
    assert asked("faces", "code,Rate (8 weeks)\nA,1\n") == ["set.rate_period"]
    make_face(code="B", rate=1, rate_period="day"), make_face(code="C", rate=1, rate_period="day")
    load("faces", text + "B,2\n")
    load("faces", "code,Annual rate\nC,\nD,9\n")
    assert stored("rate", "rate_period") == [(4000, "four_weeks"), (2, "day"), (1, "day"), (9, "year")]


@pytest.mark.parametrize("table", ["Weekly rate\nA,900 €", "Weekly rate (EUR)\nA,900"])
def test_another_currency_is_never_taken_as_ours_unasked(table):
    install(currency="USD")
    assert asked("faces", f"code,{table}") == ["answer.currency"]
    assert load("faces", f"code,{table}", answers={"currency": "same"}).new == 1
    install(currency="EUR")
    assert load("faces", f"code,{table}").unchanged == 1


def test_a_face_without_coordinates_takes_the_zone_of_the_others():
    install(timezone="Europe/Rome")
    report = load("faces", "code,Lat,Long\n201,34.05,-118.24\n202,,\n")
    assert "Put 1 face without coordinates in America/Los_Angeles" in said(report)
    assert "Took 2 faces of no stated kind to be static" in said(report)
    load("faces", "code,Lat,Long\n301,34.05,-118.24\n302,40.7,-74\n303,,\n")
    assert stored("timezone")[1::3] == ["America/Los_Angeles", "Europe/Rome"]


@pytest.mark.parametrize(
    ("header", "sizes", "shape"),
    [
        ("size", ["14' x 48'"], 48 / 14),
        ("size", ["10'6\" x 22'9\""], 22.75 / 10.5),
        ("size", ["14H x 48W"], 48 / 14),
        ("size", ["14' H x 48' W"], 48 / 14),
        ("size", ["48 x 14 ft"], 48 / 14),
        ("size", ["48' H x 14' W"], 14 / 48),
        ("size", ["6' x 4'", "14' x 48'"], 4 / 6),
        ("size", ["4 x 6 ft", "48 x 14 ft"], 4 / 6),
        ("size", ["1,2 x 1,8 m", "14' x 48'"], 1.2 / 1.8),
        ("size", ["1080x1920"], 1080 / 1920),
        ("Size (H x W)", ["180 x 120 cm"], 120 / 180),
        ("Size (W x H)", ["14 x 48 ft"], 14 / 48),
    ],
)
def test_a_size_is_read_the_right_way_round(header, sizes, shape):
    text = f"code\t{header}\n" + "".join(f"{code}\t{size}\n" for code, size in zip("AB", sizes, strict=False))
    load("faces", text)
    export = exported_text("faces")
    assert counts(load("faces", text)) == counts(load("faces", export)) == (0, 0, len(sizes), 0)
    Face.objects.all().delete()
    load("faces", export)
    assert shape_of(Face.objects.get(code="A")) == pytest.approx(shape)


def test_likely_twins_are_named():
    load("faces", "code,Weekly rate\n0042,900\n0107,800\n")
    text = "code,rate\n42,950\n107,850\n"
    with pytest.raises(Stopped, match="“42” and “0042”, “107” and “0107”"):
        load("faces", text)
    load("faces", text, answers={"twins": "same"})
    assert stored("code", "rate") == [("0042", 950), ("0107", 850)]
    counted = "face,time,count\n42,2026-01-01 10:00,5\n"
    assert asked("audience", counted, create_missing=True) == ["answer.twins"]
    load("audience", counted, answers={"twins": "same"})
    assert AudienceCount.objects.get().face.code == "0042"
    assert load("faces", "code\n0042\n42\n").new == 1  # this file tells them apart


@pytest.mark.parametrize(
    ("header", "extra", "options", "hour"),
    [
        ("time", "", {}, 7),
        ("time", "", {"zone": "utc"}, 2),
        ("time", "", {"values": {"timezone": "UTC"}}, 2),
        ("Start Time (UTC)", "", {}, 2),
        ("time_utc", "", {}, 2),
        ("Time (GMT+1)", "", {}, 1),
        ("Time (UTC)", "", {"zone": "local"}, 7),
        ("time,Time zone", ",Europe/Berlin", {}, 1),
        ("time,UTC offset", ",-08:00", {}, 10),
    ],
)
def test_the_zone_of_a_files_times(header, extra, options, hour):
    make_face(code="A", timezone="America/New_York")
    load("audience", f"face,count,{header}\nA,5,2026-12-15 02:00{extra}\n", **options)
    assert AudienceCount.objects.get().time == datetime(2026, 12, 15, hour, tzinfo=UTC)


def test_a_zone_that_is_not_certain_is_asked():
    assert asked("conditions", "Time (CST),weather\n2026-07-01 10:00,rain\n") == ["zone"]
    with pytest.raises(Refusal, match="not a time zone"):
        load("conditions", "time\n2026-07-01 10:00\n", zone="Mars")


def readings(header, rows):
    return f"face,count,time,{header}\n" + "".join(f"A,1,2026-{day} 12:00,{t}\n" for day, t in rows.items())


@pytest.mark.parametrize(
    ("zone", "header", "rows", "celsius"),
    [
        ("America/New_York", "temperature", {"07-01": 91, "07-02": 94, "01-15": 28}, [32.78, 34.44, -2.22]),
        ("America/New_York", "temperature", {"07-01": 28}, [28]),
        ("America/New_York", "temperature", {"01-15": 41}, [5]),
        ("America/New_York", "Temp (°C)", {"01-15": 5}, [5]),
        ("Europe/Berlin", "temperature", {"01-15": "32°F"}, [0]),
        ("Europe/Berlin", "temperature", {"01-15": 5}, [5]),
        ("UTC", "temp", {"01-15": 288.15, "01-16": 0, "01-17": 273.15}, [15, None, 0]),
    ],
)
def test_temperatures_whose_unit_is_plain(zone, header, rows, celsius):
    make_face(code="A", timezone=zone)
    load("audience", readings(header, rows))
    by_day = {f"{each.time:%m-%d}": each.temperature for each in AudienceCount.objects.all()}
    assert [by_day[day] for day in rows] == celsius
    assert load("audience", exported_text("audience")).unchanged == len(rows)


def test_a_long_log_asks_before_its_first_part(monkeypatch):
    monkeypatch.setattr(parts, "ROWS_AT_ONCE", 1)
    make_face(code="A", timezone="America/Chicago")
    text = readings("temperature", {"01-15": 23, "01-16": 14})
    assert asked("audience", text) == ["answer.temperature"]
    assert not AudienceCount.objects.exists()
    load("audience", text, answers={"temperature": "fahrenheit"})
    assert {each.temperature for each in AudienceCount.objects.all()} == {-5, -10}


@pytest.mark.parametrize("nobody", ["0", ""])
def test_an_empty_row_for_a_skipped_hour_is_passed_over(nobody):
    make_face(code="A", timezone="America/New_York")
    rows = "".join(f"A,03/08/2026 0{hour}:00:00 AM,{n}\n" for hour, n in enumerate([12, nobody, 7], 1))
    report = load("audience", "face,time,count\n" + rows)
    assert "Passed over 1 empty row in an hour that the clocks skipped" in said(report)
    assert report.control_totals() == "Control totals: rows 3 read, 2 imported; sum of count 19."


def test_an_hour_listed_for_each_of_its_weathers_counts_once_even_as_clocks_go_back():
    make_face(code="A", timezone="America/Chicago")
    text = "face,time,count,weather\nA,2026-11-01 01:00,5,rain\nA,2026-11-01 01:00,5,mist\n"
    assert str(load("audience", text).totals["sum of count"]) == "10 read, 5 imported"
    assert AudienceCount.objects.get().weather == "rain"


def test_durations_and_prices_as_tour_operators_write_them():
    rows = {
        "3–4 hours\t20": (4, 20, 20),
        "6+ hours\t80": (6, 80, 80),
        "2-3 hours\t30": (3, 30, 30),
        "Half day\t40": (4, 40, 40),
        "Full day\t90": (8, 90, 90),
        "6.0\t25": (6, 25, 25),
        "14 days\tUS $1,245": (336, 1245, 1245),
        "8 days\tFrom $410": (192, 410, None),
        "8 days\tUS$410": (192, 410, 410),
    }
    install(currency="USD")
    text = "Code\tDuration\tPrice\n" + "".join(f"T{n}\t{row}\n" for n, row in enumerate(rows))
    assert asked("trips", text) == ["answer.duration"]
    assert load("trips", text, answers={"duration": "hours"}).totals["sum of price_min"].read == Decimal(2350)
    trips = Trip.objects.order_by("code")
    assert [(t.duration / timedelta(hours=1), t.price_min, t.price_max) for t in trips] == [*rows.values()]


def test_the_admins_form_takes_a_duration_in_words(owner_client):
    trip = make_trip(duration=timedelta(days=3))
    page = owner_client.get(f"/admin/etourism/trip/{trip.pk}/change/")
    field = page.context["adminform"].form["duration"]
    assert (field.value(), field.field.clean("6 hours")) == ("3 days", timedelta(hours=6))


def test_summed_clicks_are_asked_about():
    make_trip(code="T")
    text = "visitor,trip,time,Clicks\nv,T,2026-01-01 10:00,7\n"
    assert asked("clicks", text) == ["answer.clicks"]
    load("clicks", text, answers={"clicks": "once"})
    assert Click.objects.count() == 1


def test_a_refused_import_claims_to_have_created_nothing():
    with pytest.raises(BadRows) as stop:
        load("audience", "face,time,count\nA,2026-01-01 10:00,5\nA,never,5\n", create_missing=True)
    assert "Created" not in said(stop.value.report)


def test_an_import_ends_well_on_a_terminal_that_knows_only_ascii(new_site, tmp_path):
    (table := tmp_path / "a.csv").write_text("Panel ID,Straße\nA,1\n", "utf-8")
    site = new_site(PYTHONIOENCODING="ascii")
    assert site.run("import_data", "faces", table).endswith("Control totals: rows 1.\n")

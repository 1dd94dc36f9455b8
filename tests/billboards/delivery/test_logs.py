"""What the rows of other systems' play logs are taken to mean."""

from datetime import UTC, date, datetime, timedelta

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from billboards.delivery.matching import match_plays
from billboards.delivery.models import DailyDelivery, Play, PlaySum, SetAsidePlay
from billboards.delivery.plays import record_plays
from billboards.delivery.retention import pack_old_plays
from tests.billboards.delivery.helpers import at, each_minute, make_creative, screen_line
from tests.factories import day, make_advertiser, make_screen
from tests.files.support import counts, exported, exported_text, load, said, workbook
from waypost.files import parts, streaming
from waypost.files.reading import archives
from waypost.files.report import BadRows, OpenQuestions

XIBO = "Stat Date,Type,FromDT,ToDT,Layout,Campaign,Display,Media,Tag,Duration,Count,Engagements"
COUNTS = "Screen,Ad,Date,Plays,Duration"
SINGLES = "face,creative,time,seconds"
TEN = datetime(2025, 12, 14, 10)  # noqa: DTZ001


@pytest.fixture(autouse=True)
def screen(db):
    make_creative(code="ad")
    return make_screen(code="S", timezone="America/New_York")


def plays(header, *rows, **options):
    return load("plays", "\n".join([header, *rows]), **options)


def xibo(start, seconds, duration, count, display="S", layout="%Y-%m-%d %H:%M:%S"):
    times = f"{start:{layout}},{start + timedelta(seconds=seconds):{layout}}"
    rows = ("layout", ""), ("media", "ad")
    return "\n".join(f",{kind},{times},A,,{display},{media},,{duration},{count},[]" for kind, media in rows)


def minutes(start, count):
    return [f"S,ad,{start + timedelta(minutes=minute)},10" for minute in range(count)]


def delivered():
    return {row["date"]: int(row["plays"]) for row in exported("delivery")}


def test_a_days_count_is_stored_as_a_sum_with_no_times():
    report = plays(COUNTS, "S,ad,2025-12-14,1440,10", "S,ad,2025-12-15,1440,10")
    assert delivered() == {"2025-12-14": 1440, "2025-12-15": 1440}
    assert (report.new, Play.objects.count(), PlaySum.objects.count()) == (2880, 0, 2)
    assert report.control_totals() == "Control totals: rows 2; sum of count 2,880."
    assert exported("delivery")[0]["seconds"] == "14400"
    assert counts(load("plays", exported_text("plays"))) == (0, 0, 2880, 0)


SOURCES = {
    "day": (COUNTS, "S,ad,2025-12-14,200,10"),
    "hours": (COUNTS, "S,ad,2025-12-14 10:00,60,10", "S,ad,2025-12-14 11:00,70,10"),
    "early plays": (SINGLES, *minutes(TEN, 45)),
    "late plays": (SINGLES, *minutes(TEN + timedelta(minutes=110), 31)),
}


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(list(SOURCES)), min_size=1, max_size=5))
def test_accounts_of_the_same_plays_never_double_in_any_order(names):
    with transaction.atomic():
        new = sum(plays(*SOURCES[name]).new for name in names)
        late = 31 * ("late plays" in names)
        finer = 130 + 21 * bool(late) if "hours" in names else 45 * ("early plays" in names) + late
        row = DailyDelivery.objects.get()
        assert row.plays == sum(row.hourly_plays) == new == (200 if "day" in names else finer)
        assert row.seconds == 10 * row.plays
        transaction.set_rollback(True)


def test_a_sum_knows_packed_plays_and_finds_a_later_contract(screen):
    advertiser = make_advertiser()
    creative = make_creative(code="own", owner=advertiser.owner_key)
    record_plays(screen, each_minute(creative, at(-2, 15), 30))
    Play.objects.update(stored_at=at(-400))
    assert pack_old_plays() == 30
    assert plays(COUNTS, f"S,own,{day(-2)},100,10").new == 70
    line, _ = screen_line(-5, 5, screen, advertiser=advertiser)
    record_plays(screen, each_minute(creative, at(-2, 17), 10))
    match_plays()
    record_plays(screen, each_minute(creative, at(-2, 18), 10))
    assert list(DailyDelivery.objects.values_list("flight", "plays")) == [(line.flight_id, 100)]


def test_a_day_in_another_zone_is_shared_between_local_days_and_cannot_cross_a_stored_sum():
    plays(COUNTS, "S,ad,2025-12-14,1440,10", zone="UTC")
    assert delivered() == {"2025-12-13": 300, "2025-12-14": 1140}
    assert "might count twice" in said(plays(COUNTS, "S,ad,2025-12-14,1400,10"))
    assert sum(delivered().values()) == 1440


@pytest.mark.parametrize(
    ("header", "options"), [("Start Time (UTC)", {}), ("Start", {"zone": "UTC"}), ("start_time_utc", {})]
)
def test_the_files_zone(header, options):
    plays(f"Screen,Media Name,{header},Duration", "S,ad,2025-12-15 02:00:00,10", **options)
    assert exported("plays")[0]["time"].startswith("2025-12-14T21:00:00")


def test_xibos_zone_is_asked_for():
    with pytest.raises(OpenQuestions, match=r"(?s)Xibo does not write the zone.*--zone"):
        plays(XIBO, xibo(TEN, 3600, 600, 60))
    assert not delivered()


@pytest.mark.parametrize("second", ["plays", "hours"])
@pytest.mark.parametrize("first", ["plays", "hours"])
def test_the_same_log_in_another_zone_is_refused(first, second):
    logs = {
        "plays": (XIBO, *(xibo(TEN + timedelta(minutes=each), 10, 10, 1) for each in range(120))),
        "hours": (XIBO, *(xibo(TEN + timedelta(hours=each), 3600, 600, 60) for each in range(2))),
    }
    plays(*logs[first], zone="UTC")
    with pytest.raises(OpenQuestions, match="120 of its plays on S are already stored, 5 h earlier"):
        plays(*logs[second], zone="local")
    assert plays(*logs[second], zone="UTC").new == 0
    assert plays(*logs[second], zone="local", answers={"shifted": "different"}).new == 120


def test_a_steady_loop_that_goes_on_is_not_taken_for_another_zone():
    plays(SINGLES, *minutes(TEN, 600))
    assert plays(SINGLES, *minutes(TEN + timedelta(hours=10), 60)).new == 60
    assert plays(SINGLES, *minutes(TEN + timedelta(hours=11), 900)).new == 900


def test_equal_xibo_rows_add_up_once():
    rows = [xibo(TEN, 3600, 600, 60)] * 2
    assert [plays(XIBO, *rows, zone="UTC").new for _ in range(2)] == [120, 0]


def test_xibos_short_plays_and_deleted_displays_are_set_aside():
    report = plays(XIBO, xibo(TEN, 3600, 53, 6), xibo(TEN, 3600, 40, 4, "Not Found"), zone="UTC")
    assert (report.new, delivered()) == (5, {"2025-12-14": 5})
    assert "Set aside 5 plays" in said(report)
    assert sorted(SetAsidePlay.objects.values_list("creative_named", flat=True)) == ["ad × 1", "ad × 4"]


def test_xibo_as_a_spreadsheet_saved_it():
    row = xibo(TEN, 3600, 600, 60, layout="%d/%m/%Y %H:%M")
    assert load("plays", f"{XIBO}\n{row}".replace(",", ";"), zone="UTC").new == 60
    with pytest.raises(BadRows, match="column “FromDT”, row 3"):
        plays(XIBO, row.replace("14/12/2025 10:00", "soon"), zone="UTC")


def test_a_count_shows_how_its_total_is_written():
    assert plays(XIBO, xibo(TEN, 86_400, "14.400", "1.440"), zone="UTC").new == 1440


def test_xibos_single_plays_without_their_seconds_are_the_same_plays():
    starts = [TEN + timedelta(seconds=each) for each in (7, 37, 67)]
    assert (
        plays(XIBO, *(xibo(each, 10, 10, 1, layout="%Y-%m-%d %H:%M") for each in starts), zone="UTC").new == 3
    )
    assert plays(XIBO, *(xibo(each, 10, 10, 1) for each in starts), zone="UTC").new == 0


@pytest.mark.parametrize(
    ("header", "text"),
    [
        ("Duration", "00:00:10"),
        ("Duration", "0:10"),
        ("Duration", "10 s"),
        ("Duration", "10000 ms"),
        ("Duration (ms)", "10000"),
        ("duration_ms", '"10,000"'),
    ],
)
def test_lengths(header, text):
    plays(f"face,creative,time,{header}", f"S,ad,{TEN},{text}")
    assert Play.objects.get().seconds == 10


def test_an_unlikely_length_is_asked_about():
    log = "face,creative,time,Duration", f"S,ad,{TEN},3000"
    with pytest.raises(OpenQuestions, match="--answer lengths=milliseconds"):
        plays(*log)
    assert "It ran 3 s of its 10 s" in said(plays(*log, answers={"lengths": "milliseconds"}))
    assert plays(COUNTS, "S,ad,2025-12-14,60,600", answers={"lengths": "total"}).new == 60
    assert DailyDelivery.objects.get().seconds == 600


def test_equal_rows_are_one_play_only_if_they_give_the_second():
    assert plays(SINGLES, *[f"S,ad,{TEN},10"] * 2).new == 1
    rows = ["S,ad,2025-12-14 12:00,10"] * 2
    with pytest.raises(OpenQuestions, match="--answer repeats=add"):
        plays(SINGLES, *rows)
    assert plays(SINGLES, *rows, answers={"repeats": "add"}).new == 2
    assert plays(SINGLES, *["S,ad,2025-12-20,10"] * 3).new == 3


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        ((f"{SINGLES},Qty shown", f"S,ad,{TEN},10,60"), "--map 'count=Qty shown'"),
        (("face,creative,time", f"S,ad,{TEN}"), "--set seconds="),
        ((COUNTS, *(f"S,ad,2025-12-{each:02},900,10" for each in (1, 8, 15))), "a week or more apart"),
        ((COUNTS, "S,ad,2025-12-01,43200,10"), "do not fit"),
        ((f"{COUNTS},Period end", "S,ad,2025-12-01,900,10,2025-12-07"), "more than a day"),
        ((XIBO, xibo(TEN, 3600, 600, 60).replace("media", "medium")), "“Type”, row 3"),
        ((SINGLES, "S,ad,2025-12-14 10:00:00,"), "seconds is required"),
        ((SINGLES, f",ad,{TEN},10"), "face is required"),
    ],
)
def test_what_is_in_doubt_stops_the_import(log, cause):
    with pytest.raises((OpenQuestions, BadRows), match=cause):
        plays(*log)
    assert not delivered()


def test_a_workbook_of_days():
    rows = [COUNTS.split(","), ["S", "ad", date(2025, 11, 2), 1500, 10]]  # a day of 25 hours
    load("plays", workbook(Log=rows), "log.xlsx")
    assert DailyDelivery.objects.get().hourly_plays[:25] == [60] * 25


class TestStreaming:
    @pytest.fixture(autouse=True)
    def _small_pieces(self, monkeypatch):
        monkeypatch.setattr(streaming, "PIECE_ROWS", 20)
        monkeypatch.setattr(archives, "BLOCK_BYTES", 200)
        for name in ("ROWS_AT_ONCE", "FEWEST_ROWS", "MOST_ROWS"):
            monkeypatch.setattr(parts, name, 7)
        monkeypatch.setattr(parts, "SQLITE_RETRY_SECONDS", 0)

    ROWS = [f'T{n % 3},"two\nlines",{n // 7 + 1:02}/03/2025 10:{n % 60:02}:05,10' for n in range(100)]

    def test_the_last_piece_shows_how_the_first_writes_dates(self):
        report = plays(SINGLES, *self.ROWS, create_missing=True, zone="UTC")
        assert (report.new, report.control_totals()) == (100, "Control totals: rows 100.")
        assert Play.objects.earliest("start").start == datetime(2025, 3, 1, 10, 0, 5, tzinfo=UTC)
        assert "Created 3 faces" in said(report)

    def test_a_bad_row_in_any_piece_is_named_and_nothing_is_stored(self):
        rows = [*self.ROWS[:70], "T1,ad,never,10", *self.ROWS[70:]]
        with pytest.raises(BadRows, match=r"row 72 \(“never”\)"):
            plays(SINGLES, *rows, create_missing=True)
        assert not delivered()
        report = plays(SINGLES, *rows, create_missing=True, skip_bad_rows=True)
        assert counts(report) == (100, 0, 0, 1) and "never" in report.bad_rows[0][1]

    def test_equal_rows_far_apart_add_up(self):
        rows = [xibo(TEN + timedelta(hours=hour), 3600, 600, 60) for hour in range(30)]
        assert plays(XIBO, *rows, *rows, zone="UTC").new == 3600


@pytest.mark.parametrize(("header", "good", "bad"), [("Status", "OK", "Failed"), ("Played", "yes", "no")])
def test_rows_that_did_not_play_are_passed_over(header, good, bad):
    first, second = minutes(TEN, 2)
    assert plays(f"{SINGLES},{header}", f"{second},{bad}").new == 0
    report = plays(f"{SINGLES},{header}", f"{first},{good}", f"{second},{bad}")
    assert (Play.objects.count(), report.totals["rows"].read) == (1, 2)
    assert "did not play" in said(report)
    assert "Not used" not in said(report)
    assert "Not used: Colour." in said(plays(f"{SINGLES},{header},Colour", f"{first},{good},red"))


def test_other_words_for_a_count_are_taken_or_asked_about():
    with pytest.raises(OpenQuestions, match="Repetitions"):
        plays(COUNTS.replace("Plays", "Repetitions"), "S,ad,2025-12-14,100,10")
    assert plays(COUNTS.replace("Plays", "Total Spots"), "S,ad,2025-12-14,100,10").new == 100


def test_a_start_may_carry_its_zone_in_its_name():
    plays("Screen,Ad,start_utc,duration_ms", f"S,ad,{TEN},10000")
    assert [(row["time"], row["seconds"]) for row in exported("plays")] == [
        ("2025-12-14T05:00:00-05:00", "10")
    ]


def test_a_refused_log_does_not_say_that_plays_were_set_aside():
    rows = f"Not Found,ad,{TEN},10", f"S,ad,{TEN},soon"
    with pytest.raises(BadRows) as stop:
        plays(SINGLES, *rows)
    assert "Set aside" not in said(stop.value.report)
    assert "Set aside" in said(plays(SINGLES, *rows, skip_bad_rows=True))


def test_the_one_screen_that_is_stored_in_another_zone_is_found_among_busier_ones():
    def on(code, start, count):
        return [f"{code},ad,{start + timedelta(minutes=each)},10" for each in range(count)]

    others = [make_screen(timezone="America/New_York").code for _ in range(6)]
    plays(
        SINGLES, *on("S", TEN, 20), *(on(code, TEN - timedelta(hours=9), 1)[0] for code in others), zone="UTC"
    )
    with pytest.raises(OpenQuestions, match="20 of its plays on S are already stored"):
        plays(
            SINGLES, *(row for code in others for row in on(code, TEN, 30)), *on("S", TEN, 20), zone="local"
        )

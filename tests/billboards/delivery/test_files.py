from io import BytesIO

import pytest

from billboards.audience.models import AudienceCount
from billboards.creatives.models import Creative
from billboards.delivery import exporting
from billboards.delivery.models import DailyDelivery, Play, SetAsidePlay
from billboards.delivery.plays import record_plays
from tests.billboards.delivery.helpers import at, each_minute, make_creative, play, screen_line
from tests.factories import day, make_advertiser, make_screen
from tests.support import run_job
from waypost.files.exporting import export_table
from waypost.files.importing import import_files
from waypost.files.options import Options
from waypost.files.report import BadRows
from waypost.files.writing import csv_chunks

pytestmark = pytest.mark.django_db

XIBO_HEADER = '"Stat Date",Type,FromDT,ToDT,Layout,Campaign,Display,Media,Tag,Duration,Count,Engagements\n'


def xibo(start, end, media, duration, count=1, layout="Loop"):
    times = f'"2026-03-24 {start}","2026-03-24 {end}"'
    return (
        f'"2026-03-25 00:00:00",layout,{times},{layout},,Lobby,,,{duration},{count},[]\n'
        f'"2026-03-25 00:00:00",media,{times},{layout},,Lobby,"{media}",,{duration},{count},[]\n'
    )


def load(text, **options):
    options.setdefault("zone", "local")
    return import_files("plays", [("stats.csv", BytesIO(text.encode()))], Options(**options))


def test_xibo_counts_media_rows_in_local_time_and_sets_bad_ones_aside():
    stats = XIBO_HEADER + "".join(
        [
            xibo("23:30:00", "23:30:08", "Spring, 8 s", 8),
            xibo("23:31:00", "23:31:08", "Spring, 8 s", 8),
            xibo("23:32:00", "23:32:03", "Spring, 8 s", 3),
            xibo("10:00:05", "09:00:15", "Spring, 8 s", 3590),
            xibo("23:33:00", "23:33:10", "Not Found", 10),
        ]
    )
    report = load(stats, create_missing=True, values={"timezone": "America/Sao_Paulo"})
    assert (report.new, SetAsidePlay.objects.count(), Creative.objects.count()) == (2, 3, 1)
    assert "Set aside 3 plays" in " ".join(report.notes)
    assert (
        "".join(csv_chunks(*export_table("delivery"))).splitlines()[1]
        == 'Lobby,2026-03-24,"Spring, 8 s",2,16,'
    )
    assert Play.objects.earliest("start").start.isoformat() == "2026-03-25T02:30:00+00:00"
    assert load(stats).new == 0


def test_xibos_hourly_totals_may_grow_between_exports():
    make_screen(code="Lobby"), make_creative(code="Ad")
    load(XIBO_HEADER + xibo("10:00:00", "11:00:00", "Ad", 200, 20))
    later = xibo("10:00:00", "11:00:00", "Ad", 600, 60) + xibo("10:00:00", "11:00:00", "Ad", 50, 5, "Other")
    assert load(XIBO_HEADER + later).new == 45
    row = DailyDelivery.objects.get()
    assert (row.plays, row.seconds, row.hourly_plays[10]) == (65, 650, 65)


def test_an_absurd_count_is_a_bad_row():
    with pytest.raises(BadRows, match="row 3"):
        load(XIBO_HEADER + xibo("10:00:00", "11:00:00", "Ad", 10, 10**12), create_missing=True)


def test_exported_plays_come_back_as_the_same_plays():
    record_plays(make_screen(timezone="Asia/Kolkata"), each_minute(make_creative(), at(-1, 3, 0, 7), 3))
    report = load("".join(csv_chunks(*export_table("plays"))))
    assert (report.new, report.unchanged) == (0, 3)


@pytest.mark.parametrize(("formula", "impressions"), [("dwell", 60), ("spot", 10)])
def test_a_play_has_its_share_of_the_hours_audience(formula, impressions):
    screen = make_screen(impression_formula=formula)
    record_plays(screen, each_minute(make_creative(), at(-1, 10), 1))
    AudienceCount.objects.create(face=screen, time=at(-1, 10), count=3600)
    assert [row[3:] for row in export_table("delivery", day(-1), day(-1))[1]] == [(1, 10, impressions)]


def test_plays_that_came_before_their_contract_find_it():
    screen, advertiser = make_screen(), make_advertiser()
    creative = make_creative(owner=advertiser.owner_key)
    record_plays(screen, each_minute(creative, at(-1, 10), 3))
    line, _ = screen_line(-5, 5, screen, advertiser=advertiser)
    record_plays(screen, each_minute(creative, at(-1, 11), 2))
    assert run_job("match_plays").result == {"matched": 3}
    assert list(DailyDelivery.objects.values_list("flight", "plays")) == [(line.flight_id, 5)]
    assert Play.objects.filter(flight=line.flight).count() == 5


def test_delivery_is_the_same_however_it_is_cut(monkeypatch):
    for people in (600, 1200, 2400):
        line, creative = screen_line(-2, 5)
        play(line, creative, -2, 30), play(line, creative, -1, 60)
        AudienceCount.objects.create(face=line.face, time=at(-2, 10), count=people)
    whole = list(exporting.delivery_rows(None, None))
    assert sorted(row[-1] for row in whole if row[1] == day(-2)) == [300, 600, 1200]
    monkeypatch.setattr(exporting, "FACES_A_QUERY", 2)
    monkeypatch.setattr(exporting, "FIRST_ROWS", 1)
    monkeypatch.setattr(exporting, "ROWS_AT_ONCE", 2)
    assert list(exporting.delivery_rows(None, None)) == whole

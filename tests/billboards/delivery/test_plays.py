from datetime import UTC, date, datetime, time, timedelta

import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from billboards.delivery.models import DailyDelivery, Play, SetAsidePlay
from billboards.delivery.plays import PlayReport, UnreadableReport, record_plays, try_again
from billboards.delivery.retention import has_old_plays, pack_old_plays
from billboards.occupancy.windows import Window
from tests.billboards.delivery.helpers import at, each_minute, make_creative, screen_line
from tests.factories import make_advertiser, make_screen
from tests.support import race

pytestmark = pytest.mark.django_db


def age_plays(days):
    Play.objects.update(stored_at=timezone.now() - timedelta(days=days))


def test_a_late_upload_counts_in_the_hours_played_and_only_once():
    screen, creative = make_screen(), make_creative()
    reports = each_minute(creative, at(-1, 10), 120)
    assert record_plays(screen, reports).stored == 120
    again = record_plays(screen, reports)
    assert (again.stored, again.repeated) == (0, 120)
    row = DailyDelivery.objects.get()
    assert (row.plays, row.seconds, row.hourly_plays[9:13]) == (120, 1200, [0, 60, 60, 0])


def test_a_play_counts_for_the_local_day():
    screen = make_screen(timezone="America/Sao_Paulo")
    record_plays(screen, [PlayReport(make_creative().pk, datetime(2026, 3, 24, 1, 30, tzinfo=UTC), 10)])
    assert DailyDelivery.objects.get().day == date(2026, 3, 23)


def test_an_unknown_creative_is_set_aside_once_and_can_be_tried_again():
    screen, creative = make_screen(), make_creative()
    reports = [*each_minute(creative, at(-1), 2), PlayReport("new ", at(-1, 5), 10)]
    receipt = record_plays(screen, reports)
    record_plays(screen, reports)
    assert (receipt.stored, list(receipt.set_aside)) == (2, [2])
    assert "no creative" in SetAsidePlay.objects.get().reason
    make_creative(code="NEW")
    assert try_again(SetAsidePlay.objects.all()) == 1
    assert (Play.objects.count(), SetAsidePlay.objects.count()) == (3, 0)


def test_bad_reports_never_block_the_rest():
    screen, ad = make_screen(), make_creative().pk
    bad = {
        "ends before it starts": PlayReport(ad, at(-1, 10, 0, 5), -3590),
        "9.4 s of its 10 s": PlayReport(ad, at(-1, 11), 9.4),
        "lasts nan": PlayReport(ad, at(-1, 12), float("nan")),
        "clock is wrong": PlayReport(ad, at(2), 10),
        "1-01-01": PlayReport(ad, datetime.min.replace(tzinfo=UTC), 10),
        "did not carry": PlayReport(ad, at(-1, 13), 10, flight=10**30),
        "no creative “1000": PlayReport(10**30, at(-1, 14), 10),
        "no creative “a": PlayReport("a\0\ud800", at(-1, 15), 10),
        "No start": UnreadableReport("{}", "No start."),
    }
    receipt = record_plays(screen, [*bad.values(), PlayReport(ad, at(-1, 16), 9.5)])
    assert all(words in receipt.set_aside[place] for place, words in enumerate(bad))
    assert (SetAsidePlay.objects.count(), DailyDelivery.objects.get().seconds) == (len(bad), 9.5)


def test_a_play_goes_to_the_flight_whose_window_it_is_in():
    screen, advertiser = make_screen(), make_advertiser()
    morning, creative = screen_line(
        -3, 3, screen, advertiser=advertiser, windows=[Window(time(6), time(12)).to_json()]
    )
    evening, _ = screen_line(
        -3, 3, screen, advertiser=advertiser, windows=[Window(time(18), time(23)).to_json()]
    )
    evening.flight.creatives.add(creative)
    record_plays(
        screen, [PlayReport(creative.code, start, 10) for start in (at(-5, 7), at(-1, 7), at(-1, 19))]
    )
    assert [play.flight for play in Play.objects.order_by("start")] == [None, morning.flight, evening.flight]


def test_retention_runs_from_storing_and_still_knows_a_repeat():
    screen, creative = make_screen(), make_creative()
    record_plays(screen, each_minute(creative, at(-400, 23, 58), 4))
    assert not has_old_plays()
    age_plays(91)
    assert has_old_plays()
    assert (pack_old_plays(), Play.objects.count()) == (4, 0)
    receipt = record_plays(screen, each_minute(creative, at(-400, 23, 58), 5))
    assert (receipt.stored, receipt.repeated) == (1, 4)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.lists(st.integers(0, 30), max_size=12), st.booleans()), max_size=4))
def test_any_mix_of_resending_and_packing_counts_each_play_once(uploads):
    screen, creative = make_screen(timezone="Asia/Kolkata"), make_creative()
    for numbers, then_pack in uploads:
        starts = [at(-9) + number * timedelta(hours=2, microseconds=1700) for number in numbers]
        record_plays(screen, [PlayReport(creative.pk, start, 10) for start in starts])
        if then_pack:
            age_plays(100)
            pack_old_plays()
    sent = {number for numbers, _ in uploads for number in numbers}
    rows = screen.deliveries.all()
    assert sum(row.plays for row in rows) == sum(sum(row.hourly_plays) for row in rows) == len(sent)


@pytest.mark.race
@pytest.mark.django_db(transaction=True)
def test_the_same_upload_racing_itself_counts_once():
    screen = make_screen()
    reports = each_minute(make_creative(), at(-1), 30)
    receipts = race([lambda: record_plays(screen, reports)] * 4)
    assert sorted(receipt.stored for receipt in receipts) == [0, 0, 0, 30]
    assert DailyDelivery.objects.get().plays == 30

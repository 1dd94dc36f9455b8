import io
import subprocess
import sys
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from django.core.management import call_command

from billboards.audience.conditions import announce
from billboards.audience.export import forecast_rows
from billboards.audience.following import faces_behind
from billboards.audience.forecasts import forecast_audience
from billboards.audience.impressions import face_impressions
from billboards.audience.learner import advice, data_mark
from billboards.audience.live import live_forecaster
from billboards.inventory.models import Change, Face
from tests.billboards.audience.counts import count, hours
from tests.factories import make_screen
from tests.support import run_job
from waypost.errors import NotEnoughData, Refusal
from waypost.jobs import versions
from waypost.jobs.learners import get_learner
from waypost.learning.results import no_progress

pytestmark = pytest.mark.django_db
DAY, NOON = date(2026, 2, 10), hours("2026-02-10 12:00", 1)


def train(variant="default"):
    return run_job("train", model="audience", variant=variant).versions.get()


def test_a_live_model_follows_the_weather_of_each_area_into_impressions(screen):
    assert train().is_live
    assert Face.objects.get().changed_at > screen.changed_at
    before = face_impressions([screen], DAY, DAY)[screen.pk]
    day = (NOON[0] - timedelta(hours=12), NOON[0] + timedelta(hours=12))
    announce(*day, weather="Sunny")
    announce(*day, area="Hills", weather="Showers")
    assert forecast_audience([screen], NOON)[0, 0] == pytest.approx(300, rel=0.1)
    announce(*day, area="docks", weather="Showers")
    assert forecast_audience([screen], NOON)[0, 0] == pytest.approx(150, rel=0.1)
    assert face_impressions([screen], DAY, DAY)[screen.pk] == pytest.approx(before * 0.5 / 0.85, rel=0.1)


def test_new_counts_move_tomorrows_forecast_with_no_training(screen):
    version, tomorrow = train(), hours("2026-02-16 12:00", 1)
    assert run_job("follow_counts").result == {"faces": 0}
    before, day = forecast_audience([screen], tomorrow)[0, 0], tomorrow[0].date()
    count(screen, hours("2026-02-09", 168), lambda local: 120 if 8 <= local.hour < 20 else 12)
    Face.objects.touch(Change.COUNTS)
    marked, priced = (
        (face := Face.objects.get()).schedule_changed_at,
        face_impressions([face], day, day)[face.pk],
    )

    assert run_job("follow_counts").result == {"faces": 1}

    face.refresh_from_db()
    assert 0.4 * before < forecast_audience([face, face], tomorrow)[0, 0] < 0.65 * before
    assert face_impressions([face], day, day)[face.pk] < 0.65 * priced
    assert face.schedule_changed_at > marked
    assert not faces_behind() and live_forecaster().stored.version_id == version.pk
    face.counts.filter(time__gte=hours("2026-02-09", 1)[0]).delete()
    Face.objects.touch(Change.COUNTS)
    run_job("follow_counts")
    assert forecast_audience([face], tomorrow)[0, 0] == pytest.approx(before, rel=0.01)


def test_training_twice_gives_the_same_file(screen):
    assert train().checksum == train().checksum


def test_faces_that_the_model_never_saw_get_the_best_that_is_known(screen):
    train()
    newer, stated, unknown = make_screen(), make_screen(weekly_impressions=6 * 7 * 7920), make_screen()
    count(newer, hours("2026-02-02", 168), 77)
    audience = forecast_audience(
        [newer, stated, unknown, screen], hours("2026-02-10", 24), [(None, "Law"), (5, "")]
    )
    assert (audience[0] == 77).all()
    assert audience[1, 0, [3, 12]] == pytest.approx([60, 600], rel=0.25)
    assert np.isnan(audience[2]).all()
    assert audience[3, 0, 12] == pytest.approx(255, rel=0.15)


def test_the_papers_form_can_be_pinned(screen):
    by_rule = forecast_audience([screen], NOON)
    versions.pin(train("paper"))
    audience = forecast_audience([screen, make_screen(weekly_impressions=6 * 168 * 50)], NOON)
    assert audience[0] != by_rule
    assert audience[:, 0] == pytest.approx([255, 50], rel=0.25)


def test_the_export_has_each_open_hour_of_each_counted_face_in_local_time(screen):
    berlin = make_screen(code="B", timezone="Europe/Berlin")
    count(berlin, hours("2026-01-05", 168), 40)
    make_screen(code="C", weekly_impressions=1000)
    rows = list(forecast_rows(date(2030, 10, 27), date(2030, 10, 27)))
    assert [row[0] for row in rows] == ["A"] * 18 + ["B"] * 25
    assert rows[0][1] == "2030-10-27T06:00:00+00:00"
    assert rows[0][3] == pytest.approx(100 * rows[0][2] / 50_000)
    assert rows[20:22] == [("B", f"2030-10-27T02:00:00+0{offset}:00", 40, None) for offset in (2, 1)]


def test_the_export_is_in_order_of_code_across_zones_and_batches(monkeypatch):
    monkeypatch.setattr("billboards.audience.export.FIRST_CELLS", 50)
    for people, code in enumerate("DACEB"):
        face = make_screen(code=code, timezone=("UTC", "Asia/Tokyo")[people % 2])
        count(face, hours("2026-01-05", 24), people + 1)
    rows = [(code, people) for code, _, people, _ in forecast_rows(DAY, DAY)]
    assert rows == [row for row in zip("ABCDE", [2, 5, 3, 1, 4], strict=True) for _ in range(24)]


@pytest.mark.parametrize(
    ("first", "last", "cause"),
    [
        (DAY, date(2026, 1, 1), "before the first"),
        (DAY, date(2040, 1, 1), "ten years"),
        (date.max, None, "years 1970"),
    ],
)
def test_the_export_refuses_dates_that_make_no_sense(first, last, cause):
    with pytest.raises(Refusal, match=cause):
        forecast_rows(first, last)


def test_the_commands_go_from_a_file_of_counts_to_a_file_of_forecasts(tmp_path, capsys):
    times = hours("2026-01-05", 168 * 3).tz_localize(None)
    (tmp_path / "counts.csv").write_text(
        "face,time,count\n" + "".join(f"Pier,{time},{100 + 10 * time.hour}\n" for time in times)
    )
    call_command(
        "import_data", "audience", tmp_path / "counts.csv", "--create-missing", "--set=timezone=Asia/Kolkata"
    )
    versions.pin(train())  # with no noise in the counts, nothing beats their mean
    capsys.readouterr()
    call_command("export_data", "forecasts", "--from=2026-02-10", "--to=2026-02-11")
    table = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert list(table) == ["face", "time", "audience", "grp"]
    assert table["time"][0] == "2026-02-10T00:00:00+05:30"
    assert table["audience"].tolist() == pytest.approx([100 + 10 * hour for hour in range(24)] * 2, rel=0.03)


def test_with_no_counts_it_says_what_to_import():
    assert data_mark() == ""
    assert "Import audience counts" in advice()[0]
    with pytest.raises(NotEnoughData, match="no audience counts"):
        get_learner("audience").train("default", no_progress)


def test_a_corrected_count_is_new_data(screen):
    mark = data_mark()
    screen.counts.filter(time=hours("2026-01-05", 1)[0]).update(count=9999)
    assert data_mark() != mark


def test_serving_loads_neither_numba_nor_torch():
    script = f"""
import sys
sys.path[:] = {sys.path}
import django
django.setup()
import billboards.audience.totals, billboards.audience.face_page
sys.exit("numba" in sys.modules or "torch" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)

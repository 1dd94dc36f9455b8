from datetime import date

import pytest

from billboards.audience.models import AudienceCount, Condition
from billboards.inventory.models import Face
from tests.factories import make_face
from tests.files.support import counts, exported, exported_text, load
from waypost.errors import Refusal
from waypost.files.report import BadRows

pytestmark = pytest.mark.django_db


def test_times_are_local_to_each_face_and_follow_the_clocks():
    make_face(code="B", timezone="Europe/Berlin"), make_face(code="T", timezone="Asia/Tokyo")
    rows = "B,2025-03-30 02:30,1\nT,2025-03-30 02:30,2\nB,2025-10-26 02:00,3\nB,2025-10-26 02:00,4\n"
    report = load("audience", "face,time,count\n" + rows, skip_bad_rows=True)
    assert "clocks in Europe/Berlin skipped this time" in str(report.problems[0])
    assert [(row["time"], row["count"]) for row in exported("audience")] == [
        ("2025-10-26T02:00:00+02:00", "3"),
        ("2025-10-26T02:00:00+01:00", "4"),
        ("2025-03-30T02:30:00+09:00", "2"),
    ]
    assert len(exported("audience", date(2025, 3, 30), date(2025, 3, 30))) == 1
    assert counts(load("audience", exported_text("audience"))) == (0, 0, 3, 0)


def test_a_correction_keeps_the_weather():
    first = "face,time,count,creative,weather,temp\nA,2026-01-01 10:00,5,,rain,3\nA,2026-01-01 10:00,2,X,,\n"
    load("audience", first, create_missing=True)
    assert counts(load("audience", first)) == (0, 0, 2, 0)
    assert counts(
        load("audience", "face,time,count,temp\na,2026-01-01 10:00,6,\nA,2026-01-01 11:00,7,\n")
    ) == (1, 1, 0, 0)
    assert AudienceCount.objects.values_list("creative", "weather", "temperature").get(count=6) == (
        None,
        "rain",
        3,
    )


def test_unknown_faces_are_bad_unless_they_may_be_created():
    text = "face,time,count\nA,2026-01-01 10:00,5\n"
    with pytest.raises(BadRows, match="--create-missing"):
        load("audience", text)
    load("audience", text, create_missing=True, values={"timezone": "Asia/Tokyo", "kind": "digital"})
    assert Face.objects.values_list("slots", "timezone").get() == (6, "Asia/Tokyo")
    assert AudienceCount.objects.get().time.hour == 1


def test_a_condition_is_known_from_when_it_last_changed():
    load("conditions", "time,Temp (°F)\n2026-01-01 10:00,50\n")
    first = Condition.objects.get()
    assert counts(load("conditions", exported_text("conditions"))) == (0, 0, 1, 0)
    assert (Condition.objects.get().known_at, first.temperature) == (first.known_at, 10)
    load("conditions", "time,event\n2026-01-01 10:00,Parade\n")
    assert Condition.objects.get().known_at > first.known_at


@pytest.mark.parametrize(
    "days", [["2026-03-01"], ["01.03.2026", "02.03.2026"], [f"2026-03-0{day} 00:00:00" for day in (1, 2, 3)]]
)
def test_daily_totals_are_refused(days):
    with pytest.raises(Refusal, match="gives days, but each row must be an hour"):
        load(
            "audience", "face,date,total\n" + "".join(f"A,{day},9000\n" for day in days), create_missing=True
        )

"""Long logs, which are stored in parts."""

import io
import threading
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection, transaction

from billboards.audience.models import AudienceCount
from billboards.inventory.models import Face
from tests.factories import make_face, make_trip
from tests.files.support import counts, exported_text, load
from waypost.files import parts
from waypost.files.importing import import_files
from waypost.files.options import Options
from waypost.files.report import BadRows

pytestmark = pytest.mark.django_db

ROWS = 30
TIMES = [datetime(2025, 3, 1, tzinfo=UTC) + timedelta(hours=7 * row % ROWS) for row in range(ROWS)]


def table(header, row):
    return "\n".join([header, *(row(number, time.isoformat()) for number, time in enumerate(TIMES))]) + "\n"


LOGS = {
    "audience": table("face,time,count,creative", lambda n, time: f"F{n % 3},{time},{n},{'AD' * (n % 2)}"),
    "conditions": table("time,weather", lambda n, time: f"{time},rain {n}"),
    "plays": table("face,creative,time,seconds", lambda n, time: f"S{n % 3},AD{n % 2},{time},10"),
    "clicks": table("visitor,trip,time,age", lambda n, time: f"v{n % 4},ALP,{time},{20 + n}"),
}


@pytest.fixture(autouse=True)
def _parts_of_seven_rows(monkeypatch):
    for name in ("ROWS_AT_ONCE", "FEWEST_ROWS", "MOST_ROWS"):
        monkeypatch.setattr(parts, name, 7)
    monkeypatch.setattr(parts, "SQLITE_RETRY_SECONDS", 0)


def import_counts(progress):
    file = io.BytesIO(LOGS["audience"].encode())
    return import_files("audience", [("counts.csv", file)], Options(create_missing=True), progress)


@pytest.mark.parametrize("kind", LOGS)
def test_parts_store_and_foretell_what_one_transaction_stores(kind, monkeypatch):
    make_trip(code="ALP")
    make_face(code="F1")
    with transaction.atomic(), monkeypatch.context() as patch:
        patch.setattr(parts, "ROWS_AT_ONCE", ROWS)
        whole, stored = load(kind, LOGS[kind], create_missing=True), exported_text(kind)
        transaction.set_rollback(True)

    rehearsed = load(kind, LOGS[kind], create_missing=True, dry_run=True)
    assert (Face.objects.count(), exported_text(kind).count("\n")) == (1, 1)
    in_parts = load(kind, LOGS[kind], create_missing=True)
    assert counts(whole) == counts(rehearsed) == counts(in_parts) == (ROWS, 0, 0, 0)
    assert (exported_text(kind), in_parts.notes) == (stored, whole.notes)


@pytest.mark.parametrize("bad_row", ["F0,2026-01-01 10:00,many,", "F0,2025-03-01T00:00Z,999,"])
def test_a_bad_row_anywhere_leaves_nothing_stored_and_no_face_made(bad_row):
    with pytest.raises(BadRows):
        load("audience", LOGS["audience"] + bad_row, create_missing=True)
    assert not AudienceCount.objects.exists() and not Face.objects.exists()
    report = load("audience", LOGS["audience"] + bad_row, create_missing=True, skip_bad_rows=True)
    assert counts(report) == (ROWS, 0, 0, 1) and "Row 32" in report.bad_rows[0][1]


def test_an_interrupted_import_says_so_and_a_second_completes_it():
    def interrupt(fraction, step):
        if step == "Saved 14 of 30 rows":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt, match=r"14 of 30 rows were saved\. Import the file again"):
        import_counts(interrupt)
    assert counts(import_counts(None)) == (16, 0, 14, 0)
    assert sorted(AudienceCount.objects.values_list("count", flat=True)) == list(range(ROWS))


@pytest.mark.race
@pytest.mark.django_db(transaction=True)
def test_others_write_between_the_parts():
    seen = []

    def write():
        Face.objects.update(name="Renamed")
        seen.append(AudienceCount.objects.count())
        connection.close()

    def let_another_write(fraction, step):
        if step.startswith("Saved"):
            (writer := threading.Thread(target=write)).start()
            writer.join()

    import_counts(let_another_write)
    assert seen == [7, 14, 21, 28, 30]

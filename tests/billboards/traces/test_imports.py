import io
import tarfile
from zoneinfo import ZoneInfo

import pandas as pd
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from billboards.switching.models import Replay
from billboards.traces import recent, storage
from billboards.traces.models import Place, Preference, TraceFile, vehicle_key
from billboards.traces.storage import read_traces
from tests.factories import make_screen
from waypost.errors import Refusal
from waypost.files.exporting import export_table
from waypost.files.importing import import_files, import_rows
from waypost.files.options import Options
from waypost.files.writing import csv_chunks
from waypost.jobs.models import Job, ModelVersion
from waypost.jobs.queue import enqueue
from waypost.learning.switching.traffic import Grid

pytestmark = pytest.mark.django_db

CAB = "37.75134 -122.39488 0 1213084687\n37.75136 -122.39527 1 1213084659\n"
GEOLIFE = (
    "Geolife trajectory\r\nWGS 84\r\nAltitude is in Feet\r\nReserved 3\r\n"
    "0,2,255,My Track,0,0,2,8421376\r\n0\r\n"
    "39.9,116.3,0,492,39744.1201851852,2008-10-23,02:53:04\r\n"
)
TABLE = "taxi,timestamp,lat,lng\nSecret-7,2025-03-03T07:00:00+01:00,37.75,-122.4\n"


def archive(**files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as tar:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            tar.addfile(entry, io.BytesIO(text.encode()))
    return content.getvalue()


def load(name, content, kind="trajectories", **options):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    return import_files(kind, [(name, file)], Options(**options))


def stored():
    return pd.concat(read_traces(TraceFile.objects.get())).to_numpy(object).tolist()


def fix(vehicle, time, latitude, longitude):
    return [vehicle_key(vehicle), time, pytest.approx(latitude, abs=1e-5), pytest.approx(longitude, abs=1e-5)]


def test_cabspotting_names_each_cab_after_its_file():
    load("cabs.tgz", archive(**{"c/_cabs.txt": '<cab id="ab" updates="2"/>', "c/new_ab.txt": CAB}))

    assert stored() == [
        fix("ab", 1213084687, 37.75134, -122.39488),
        fix("ab", 1213084659, 37.75136, -122.39527),
    ]


def test_rome_has_latitude_first_and_an_offset():
    load("taxi.txt", "156;2014-02-01 00:00:00.739166+01;POINT(41.88367 12.48777)\n")

    assert stored() == [fix("156", 1391209200, 41.88367, 12.48777)]


def test_geolife_names_each_person_after_their_folder():
    load(
        "geolife.tgz", archive(**{"Data/000/Trajectory/1.plt": GEOLIFE, "Data/001/Trajectory/1.plt": GEOLIFE})
    )

    assert stored() == [fix("000", 1224730384, 39.9, 116.3), fix("001", 1224730384, 39.9, 116.3)]


def test_the_real_rome_sample(real_data):
    assert load("roma.txt", (real_data / "trajectories/roma_taxi_february.txt").read_bytes()).new == 462


def test_a_table_is_stored_once_and_without_its_ids():
    first, again = load("fleet.csv", TABLE), load("copy.csv", TABLE)

    assert (first.new, again.new, again.unchanged) == (1, 0, 1)
    assert stored() == [fix("secret-7", 1740981600, 37.75, -122.4)]


def test_the_hash_depends_on_the_installations_key(settings):
    before = vehicle_key("cab")
    settings.SECRET_KEY = "another"

    assert vehicle_key("cab") != before


def test_a_bad_line_is_named_and_a_refusal_or_dry_run_leaves_no_file():
    load("fleet.csv", TABLE)
    before, text = default_storage.listdir("traces"), CAB + "\n37.7 oops\n97.0 -122.3 0 1213084600\n"

    with pytest.raises(Refusal, match=r"(?s)2 bad rows.*row 4.*row 5"):
        load("new_ab.txt", text)
    load("new_ab.txt", CAB, dry_run=True)

    assert default_storage.listdir("traces") == before
    assert load("new_ab.txt", text, skip_bad_rows=True).new == 2


def test_a_file_from_a_newer_release_is_refused(monkeypatch):
    load("fleet.csv", TABLE)
    monkeypatch.setattr(storage, "FORMAT_VERSION", 0)

    with pytest.raises(Refusal, match="newer release"):
        stored()


def test_only_the_latest_days_near_the_screens_are_loaded(monkeypatch):
    monkeypatch.setattr(recent, "MOST_DAYS", 2)
    for day, latitude in ((1, 37.75), (2, 37.75), (9, 37.75), (20, 10)):
        row = {
            "vehicle": f"v{day}",
            "time": f"2025-03-{day:02}T03:00Z",
            "latitude": latitude,
            "longitude": -122.4,
        }
        import_rows("trajectories", [row])

    recording = recent.load_recent(Grid.around([37.75], [-122.4]), ZoneInfo("America/Los_Angeles"))

    assert [each.day for each in recording.days] == [1, 8]
    assert set(recording.keys) == {vehicle_key("v2"), vehicle_key("v9")}


def test_places_and_preferences_survive_an_export_and_import():
    load("places.csv", "type,lat,lon\nCoffee,37.75,-122.4\n", "places")
    load("likes.csv", 'vehicle,attribute\nab,"Coffee, Golf"\nAB,golf\n', "preferences")

    for kind, count in (("places", 1), ("preferences", 2)):
        columns, rows = export_table(kind)
        report = import_rows(kind, [dict(zip(columns, row, strict=True)) for row in rows])
        assert (report.new, report.unchanged) == (0, count)
    assert Place.objects.get().category == "Coffee"
    assert set(Preference.objects.values_list("vehicle", "attribute")) == {
        (vehicle_key("ab"), each) for each in ("coffee", "golf")
    }


def test_inferred_preferences_come_back_as_inferred():
    def preferences():
        return set(Preference.objects.values_list("vehicle", "attribute", "is_inferred"))

    Preference.objects.create(vehicle=vehicle_key("ab"), attribute="golf")
    Preference.objects.create(vehicle=vehicle_key("cd"), attribute="coffee", is_inferred=True)
    before, exported = preferences(), "".join(csv_chunks(*export_table("preferences")))

    report = load("preferences.csv", exported, "preferences")
    assert (report.new, report.changed, report.unchanged, preferences()) == (0, 0, 2, before)
    Preference.objects.all().delete()
    assert (load("preferences.csv", exported, "preferences").new, preferences()) == (2, before)

    text = "vehicle,attribute,inferred\nab,golf,yes\ncd,coffee,\ncd,coffee,yes\n"
    assert load("likes.csv", text, "preferences").changed == 1
    assert not Preference.objects.filter(is_inferred=True).exists()


def test_no_model_or_replay_outlives_deleted_traces(owner_client, django_capture_on_commit_callbacks):
    make_screen(latitude=1, longitude=1)
    for vehicle in "ab":
        load(f"{vehicle}.csv", f"vehicle,time,latitude,longitude\n{vehicle},2026-03-01 10:00,1,1")
    file = default_storage.save("models/learned", ContentFile(b"model"))
    ModelVersion.objects.create(learner="switching", file=file, backtest={}, is_live=True, is_pinned=True)
    other = ModelVersion.objects.create(learner="trips", backtest={})
    Replay.objects.create(day="2026-03-01", content={})
    training = enqueue("train", model="switching", variant="default")
    Job.objects.filter(pk=training.pk).update(status="running")
    with django_capture_on_commit_callbacks(execute=True):
        owner_client.post(f"/admin/billboards/tracefile/{TraceFile.objects.first().pk}/delete/", {"post": 1})
    assert list(ModelVersion.objects.all()) == [other]
    assert not (default_storage.exists(file) or Replay.objects.exists())
    states = Job.objects.filter(kind="train").order_by("pk").values_list("status", flat=True)
    assert list(states) == ["cancelled", "queued"]

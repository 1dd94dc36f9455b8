"""The whole demo, as its user runs it."""

import json
import re
import signal
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.processes import Site, eventually

pytestmark = pytest.mark.slow

EXPORT_EVERYTHING = """
import hashlib, json
from waypost.files.exporting import export_table
from waypost.files.registry import exportable
tables = {name: sorted(map(repr, export_table(name)[1])) for name in exportable()}
digests = {name: hashlib.sha256("".join(rows).encode()).hexdigest() for name, rows in tables.items()}
print(json.dumps({name: [len(rows), digests[name]] for name, rows in tables.items()}))
"""
IS_BUSY = "print(Job.objects.filter(queue='training', status__in=Job.UNFINISHED).exists())"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """Serving, with its history generated and its models trained."""
    site = Site(tmp_path_factory.mktemp("demo") / "data", WAYPOST_DEMO="1")
    site.server = site.serve("--demo")
    try:
        eventually(lambda: site.python(IS_BUSY) == "False", 900, pause=10)
        yield site
    finally:
        site.stop()


def exports(site):
    digests = json.loads(site.python(EXPORT_EVERYTHING))
    # These are planned again as the clock moves, so they need only be there.
    return digests | {name: digests[name][0] > 0 for name in ("schedule", "campaigns")}


def test_every_model_goes_live_and_no_job_fails(demo):
    assert (
        demo.python("print(list(Job.objects.filter(status='failed').values_list('title', 'error')))") == "[]"
    )
    live = demo.python(
        "print(*sorted(ModelVersion.objects.filter(is_live=True).values_list('learner', flat=True)))"
    )
    assert live == "audience media switching trips"
    assert "This is a demo" in urlopen(demo.server.address).read().decode()
    assert not (demo.folder / "waypost.sqlite3").exists()


def test_a_backup_made_while_serving_restores_whole_and_moves_to_postgresql(
    demo, new_site, postgres, tmp_path
):
    before = exports(demo)
    demo.run("backup", tmp_path / "backup.zip")
    assert min(before[kind][0] for kind in ("faces", "plays", "forecasts", "recommendations", "clicks")) > 0

    restored = new_site()
    restored.run("restore", tmp_path / "backup.zip")
    assert exports(restored) == before
    assert (restored.folder / "secret_key").read_text() == (demo.folder / "demo/secret_key").read_text()
    assert "already holds data" in restored.run("restore", tmp_path / "backup.zip", succeeds=False)

    moved = new_site(restored.folder, DATABASE_URL=postgres.new_database())
    moved.run("move_to_postgres")
    assert exports(moved) == before

    moved.run("backup", tmp_path / "postgres.zip")
    back = new_site()
    back.run("restore", tmp_path / "postgres.zip")
    assert exports(back) == before
    moved.python("Advertiser.objects.create(name='Its id follows the copied ones')")


def test_a_backup_from_a_newer_release_or_of_something_else_is_refused(new_site, tmp_path):
    site = new_site()
    with zipfile.ZipFile(tmp_path / "newer.zip", "w") as newer:
        newer.writestr("manifest.json", '{"format": 2}')
    assert "newer Waypost" in site.run("restore", tmp_path / "newer.zip", succeeds=False)
    assert "not a Waypost backup" in site.run("restore", __file__, succeeds=False)


def test_generated_requests_find_no_server_error_and_no_answer_outside_the_schema(demo, tmp_path):
    secret = demo.python(
        "from waypost.api.models import SCOPES\n"
        "owner = User.objects.get(role='owner')\n"
        "print(ApiKey(name='Fuzz', scopes=list(dict(SCOPES)), created_by=owner).issue())"
    )
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{demo.server.address}/api/schema/"]
    command += ["--header", f"Authorization: Bearer {secret}", "--checks", checks, "--seed", "1"]
    command += [
        "--phases",
        "fuzzing",
        "--max-examples",
        "10",
        "--rate-limit",
        "18/s",
        "--request-timeout",
        "60",
    ]
    command += ["--suppress-health-check", "all", "--generation-database", "none"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=1500)
    assert done.returncode == 0, done.stdout[-40000:] + demo.server.output[-6000:]


def test_a_second_start_keeps_the_data_and_the_logins(demo):
    demo.python("Advertiser.objects.create(name='Added by hand')")
    assert demo.server.signal(signal.SIGINT) == 0
    again = demo.serve("--demo")
    first, second = (
        eventually(lambda each=each: re.findall(r"password: (\w+)", each.output))
        for each in (demo.server, again)
    )
    assert first == second
    assert demo.python("print(Advertiser.objects.filter(name='Added by hand').count())") == "1"

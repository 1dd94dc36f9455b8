"""Crashes under load. Restarting a killed process is all that a supervisor does, and all that these do."""

import os
import subprocess
from contextlib import suppress
from urllib.request import urlopen

import pytest

from tests.processes import eventually
from tests.samples import CONTRACTS
from tests.services.load import SET_UP, Load
from tests.support import require

pytestmark = pytest.mark.slow


def finished(load, job):
    job = eventually(lambda: (now := load.api(f"jobs/{job['id']}/"))["finished_at"] and now, 180)
    assert job["status"] == "succeeded", job
    return job


def test_killing_each_server_in_turn_loses_nothing_and_doubles_nothing(new_site, postgres, redis, tmp_path):
    site = new_site(DATABASE_URL=postgres.new_database(), REDIS_URL=redis.address)
    secret, player = site.python(SET_UP).split()
    (tmp_path / "contracts.csv").write_text(CONTRACTS)
    site.run("import_data", "contracts", tmp_path / "contracts.csv", "--create-missing")
    web, workers = site.serve("--processes", 2, "--no-worker"), [site.start("worker") for _ in range(2)]
    playlist = f"{web.address}/player/{player}/playlist.json"

    with Load(site, web.address, secret) as load:
        load.wait_for_progress()
        web.kill()
        web.start()
        load.wait_for_progress()

        eventually(lambda: not load.api("jobs/?kind=train&status=running")["count"], 180)
        training = load.api("models/train/", {"model": "media", "variant": "paper"})
        eventually(lambda: load.api(f"jobs/{training['id']}/")["status"] == "running")
        for worker in workers:
            worker.kill()
        load.wait_for_progress()
        assert urlopen(playlist).status == 200
        for worker in workers:
            worker.start()
        assert finished(load, training)["attempt"] == 2
        assert [each["job"] for each in load.api("models/")["results"]].count(training["id"]) == 1

        redis.kill()
        training = load.api("models/train/", {"model": "media"})
        load.wait_for_progress()
        assert urlopen(playlist).status == 200
        redis.start()
        finished(load, training)

        postgres.kill()
        postgres.start()
        load.wait_for_progress()
        finished(load, eventually(lambda: load.api("models/train/", {"model": "media"})))

    assert load.failures > 0
    load.check_nothing_was_lost_or_doubled()


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    mounted = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", folder]).returncode == 0
    require(mounted, "the right to mount a tmpfs")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_full_disk_refuses_writes_and_recovers_once_there_is_room(small_disk, new_site):
    site = new_site(small_disk / "data")
    secret, _ = site.python(SET_UP).split()
    with Load(site, site.serve().address, secret) as load:
        load.wait_for_progress()
        with suppress(OSError), (small_disk / "ballast").open("wb", buffering=0) as ballast:
            while True:
                ballast.write(os.urandom(4096))
        eventually(lambda: load.failures > 10, 120)
        (small_disk / "ballast").unlink()
        load.wait_for_progress()
        finished(load, load.api("models/train/", {"model": "trips"}))
    load.check_nothing_was_lost_or_doubled()

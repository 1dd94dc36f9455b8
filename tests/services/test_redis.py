from redis import Redis

from tests.processes import eventually
from tests.samples import CONTRACTS


def test_training_travels_through_redis_to_a_separate_worker(new_site, postgres, redis, tmp_path):
    site = new_site(DATABASE_URL=postgres.new_database(), REDIS_URL=redis.address)
    (tmp_path / "contracts.csv").write_text(CONTRACTS)
    site.run("import_data", "contracts", tmp_path / "contracts.csv", "--create-missing")
    worker = site.start("worker")
    eventually(lambda: "running" in worker.output)

    assert "Stored media version" in site.run("train", "media")

    assert Redis.from_url(redis.address).info("commandstats")["cmdstat_lpush"]["calls"] >= 1
    assert (
        len({line.split(",")[0] for line in site.run("export_data", "recommendations").splitlines()[1:]}) == 9
    )

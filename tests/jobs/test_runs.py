from concurrent.futures import ThreadPoolExecutor, wait
from datetime import timedelta

import pytest
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from billboards.inventory.models import Face
from tests.factories import make_face
from tests.processes import eventually
from tests.support import race
from waypost.errors import Refusal
from waypost.jobs import queue
from waypost.jobs.dispatch import Timetable, worker_is_alive
from waypost.jobs.models import Job
from waypost.jobs.queue import enqueue, job
from waypost.jobs.runs import Run
from waypost.jobs.waiting import wait_for
from waypost.jobs.worker import Worker

pytestmark = pytest.mark.django_db


@job("Add face {code}")
def add_test_face(run, code, error=None):
    run.log("Started")
    run.on_completion(lambda: {"face": make_face(code=code).pk})
    if error:
        raise {"refusal": Refusal, "bug": KeyError}[error]("no good")


@job("Add face {code}, at the second try")
def add_test_face_shakily(run, code, fault):
    run.on_completion(lambda: {"face": make_face(code=code).pk})
    if run.job.attempt == 1 and fault == "locked":
        raise OperationalError("database is locked")
    if run.job.attempt == 1 and connection.vendor == "postgresql":
        connection.cursor().execute("SELECT pg_terminate_backend(pg_backend_pid())")


def let_lease_run_out():
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))


def test_a_job_that_was_taken_over_takes_effect_once():
    queued = enqueue("add_test_face", code="A")
    first = Run.claim(queued.pk)
    assert Run.claim(queued.pk) is None
    let_lease_run_out()
    second = Run.claim(queued.pk)

    first.execute()
    assert not Face.objects.exists()
    second.execute()

    queued.refresh_from_db()
    assert (queued.status, queued.attempt, queued.result) == ("succeeded", 2, {"face": Face.objects.get().pk})


def test_a_cancelled_job_has_no_effect():
    run = Run.claim(enqueue("add_test_face", code="A").pk)
    assert queue.cancel(run.job.pk)
    run.execute()
    assert (Job.objects.get().status, Face.objects.count()) == ("cancelled", 0)


@pytest.mark.parametrize(("error", "shown"), [("refusal", "no good"), ("bug", "KeyError: 'no good'")])
def test_a_failure_keeps_its_cause_and_has_no_effect(error, shown):
    Run.claim(enqueue("add_test_face", code="A", error=error).pk).execute()
    failed = Job.objects.get()
    assert (failed.status, failed.error, Face.objects.count()) == ("failed", shown, 0)
    assert ("Traceback" in failed.log) == (error == "bug")
    assert queue.failures_to_look_at() == [failed]
    queue.retry(failed, None)
    assert queue.failures_to_look_at() == []


@pytest.mark.parametrize("restarts", [0, 5])
def test_a_job_that_keeps_losing_its_process_is_given_up_and_restarts_do_not_count(restarts):
    queued = enqueue("add_test_face", code="A")
    for _ in range(restarts):
        Run.claim(queued.pk).stop()
    while run := Run.claim(queued.pk):
        run.hand_back("Its process ended.")
    queued.refresh_from_db()
    assert (queued.error, queued.attempt) == ("Its process ended. It was tried 3 times.", restarts + 3)


@pytest.mark.race
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("fault", ["locked", "dropped"][: 1 + (connection.vendor == "postgresql")])
def test_a_job_that_loses_the_database_is_tried_again(fault):
    queued = enqueue("add_test_face_shakily", code="A", fault=fault)
    while run := Run.claim(queued.pk):
        run.execute()
    queued.refresh_from_db()
    assert (queued.status, queued.attempt, Face.objects.count()) == ("succeeded", 2, 1)


def test_a_periodic_job_is_not_skipped_because_the_database_was_locked():
    def lock_out(execute, sql, parameters, *rest):
        if sql.startswith("INSERT") and "prune_jobs" in str(parameters):
            raise OperationalError("database is locked")
        return execute(sql, parameters, *rest)

    timetable = Timetable()
    with pytest.raises(OperationalError), transaction.atomic(), connection.execute_wrapper(lock_out):
        timetable.add_due_jobs()
    timetable.add_due_jobs()
    assert Job.objects.filter(kind="prune_jobs").count() == 1


def test_asking_twice_for_what_is_waiting_makes_one_job():
    assert enqueue("add_test_face", code="A") == enqueue("add_test_face", code="A")
    assert enqueue("add_test_face", code="B") != enqueue("add_test_face", code="A")


@pytest.mark.race
@pytest.mark.django_db(transaction=True)
def test_a_waiting_job_that_is_asked_for_again_starts_only_once_the_asker_has_committed():
    queued = enqueue("add_test_face", code="A")
    with ThreadPoolExecutor() as pool, transaction.atomic():
        assert enqueue("add_test_face", code="A") == queued
        claiming = pool.submit(race, [lambda: Run.claim(queued.pk)])
        assert not wait([claiming], 0.3).done
    assert isinstance(claiming.result()[0], Run)


def test_two_workers_add_a_periodic_job_once():
    Timetable().add_due_jobs()
    Job.objects.update(status="succeeded")
    Timetable().add_due_jobs()
    assert Job.objects.filter(kind="prune_jobs").count() == 1


@pytest.mark.race
@pytest.mark.django_db(transaction=True)
def test_one_of_eight_racing_workers_claims_a_job():
    queued = enqueue("add_test_face", code="A")
    claims = race([lambda: Run.claim(queued.pk)] * 8)
    assert sorted(type(claim).__name__ for claim in claims) == ["NoneType"] * 7 + ["Run"]


@pytest.mark.django_db(transaction=True)
def test_a_worker_runs_what_is_queued_and_what_a_dead_worker_left(client):
    Run.claim(enqueue("add_test_face", code="ABANDONED").pk)
    let_lease_run_out()
    assert client.get("/healthz").json() == {"status": "degraded", "database": "ok", "worker": "down"}
    with Worker():
        enqueue("add_test_face", code="NEW")
        eventually(lambda: Face.objects.count() == 2 and worker_is_alive())
        assert client.get("/healthz").json()["status"] == "ok"
    assert not worker_is_alive()


@pytest.mark.django_db(transaction=True)
def test_a_command_gets_a_training_processs_refusal_and_leaves_other_jobs_alone():
    other = enqueue("add_test_face", code="A")
    with pytest.raises(Refusal, match="There is no model “weather”"):
        wait_for(enqueue("evaluate", model="weather"))
    other.refresh_from_db()
    assert other.status == "queued"

import numpy as np
import pytest
from django.core.files.storage import default_storage

from tests.support import run_job
from waypost.jobs import learners, model_files, versions
from waypost.jobs.model_files import live_model
from waypost.jobs.models import Job, ModelVersion
from waypost.learning.results import Backtest, Trained

pytestmark = pytest.mark.django_db


@pytest.fixture
def train(monkeypatch):
    """Trains a learner whose error is given, against a simple rule's 100 and noise of 2."""
    next_error = []

    def fit(variant, progress):
        figures = {variant: {"rmse": next_error[-1]}, "mean": {"rmse": 100}}
        backtest = Backtest(figures, "On later days.", {variant: 2})
        return Trained({"weights": np.arange(6.0).reshape(2, 3).T}, {"rank": 2}, backtest, {"Error": [3, 2]})

    learner = learners.Learner(
        name="toy",
        title="Toy",
        purpose="Stands in.",
        metric="rmse",
        metric_title="error",
        higher_is_better=False,
        simple_rule="mean",
        form_titles={"mean": "Mean"},
        train=fit,
        evaluate=lambda progress: fit("default", progress).backtest,
        data_mark=lambda: "some data",
        advice=lambda: ["Import more counts."],
    )
    monkeypatch.setitem(learners.all_learners(), "toy", learner)

    def train(error, variant="default"):
        next_error.append(error)
        return run_job("train", model="toy", variant=variant).versions.get()

    return train


def test_a_stored_model_comes_back_whole(train):
    train(80)
    model = live_model("toy")
    assert (model.arrays["weights"].tolist(), model.settings) == ([[0, 3], [1, 4], [2, 5]], {"rank": 2})


def test_a_model_worse_than_the_simple_rule_beyond_noise_does_not_serve(train):
    assert "103 against 100 for the simple rule" in train(103).verdict
    assert live_model("toy") is None
    assert train(101).is_live


def test_a_model_worse_than_the_live_one_beyond_noise_does_not_serve(train):
    first = train(80)
    assert not train(90).is_live
    assert live_model("toy").version_id == first.pk
    assert train(82).is_live


def test_an_operator_pins_the_papers_form_and_it_stays_until_unpinned(train, owner_client):
    train(80)
    paper = train(150, "paper")
    owner_client.post("/admin/models/toy/", {"pin": paper.pk})
    assert f"version {paper.pk} is pinned" in train(50).verdict
    page = owner_client.get("/admin/models/toy/").text
    assert f"Version {paper.pk} (paper form) serves" in page
    assert "Import more counts." in page
    owner_client.post("/admin/models/toy/", {"unpin": ""})
    assert train(50).is_live


def test_a_version_that_was_held_back_shows_its_own_backtest_and_curves(train, owner_client):
    live, paper = train(80), train(150, "paper")
    assert f'href="?version={paper.pk}"' in owner_client.get("/admin/models/toy/").text
    page = owner_client.get(f"/admin/models/toy/?version={paper.pk}").text
    assert f"Backtest of version {paper.pk}" in page
    assert "150.0" in page
    assert "<h2>Error</h2>" in page
    assert f"Backtest of version {live.pk}" in owner_client.get("/admin/models/toy/?version=gone").text


def test_old_versions_and_their_files_are_pruned_but_never_the_live_one(
    train, django_capture_on_commit_callbacks
):
    live, oldest = train(50), train(99)
    with django_capture_on_commit_callbacks(execute=True):
        for _ in range(versions.VERSIONS_KEPT):
            train(99)
    assert ModelVersion.objects.count() == versions.VERSIONS_KEPT + 1
    assert default_storage.exists(live.file.name)
    assert not default_storage.exists(oldest.file.name)


def test_a_damaged_file_gives_way_to_the_simple_rule_and_is_trained_again(train):
    version = train(80)
    run_job("retrain")
    assert not Job.objects.filter(status="queued").exists()
    with default_storage.open(version.file.name, "r+b") as file:
        file.write(b"damage")
    model_files.read.cache_clear()

    assert live_model("toy") is None
    run_job("retrain")
    assert Job.objects.get(status="queued").arguments == {"model": "toy", "variant": "default"}


def test_a_storage_that_fails_for_a_moment_costs_a_model_neither_its_place_nor_its_pin(train, monkeypatch):
    def fail(name):
        raise TimeoutError("The storage did not answer.")

    versions.pin(version := train(80))
    model_files.read.cache_clear()
    with monkeypatch.context() as away:
        away.setattr(default_storage, "open", fail)
        assert live_model("toy") is None
    assert live_model("toy").version_id == version.pk
    assert ModelVersion.objects.get().is_pinned


def test_a_missing_file_takes_its_model_out_of_service(train):
    default_storage.delete(train(80).file.name)
    assert live_model("toy") is None
    assert ModelVersion.objects.get().verdict == "Taken out of service. Its file is missing."


def test_unpinning_serves_what_would_have_served_without_the_pin(train, owner_client):
    train(80)
    versions.pin(train(150, "paper"))
    better, lost, _ = train(60), train(40), train(90)
    default_storage.delete(lost.file.name)
    page = owner_client.post("/admin/models/toy/", {"unpin": ""}, follow=True).text
    assert live_model("toy").version_id == better.pk
    assert "is pinned" not in page


def test_unpinning_a_version_worse_than_the_simple_rule_gives_way_to_the_rule(train):
    versions.pin(train(150))
    versions.unpin("toy")
    assert live_model("toy") is None
    assert "150 against 100" in ModelVersion.objects.get().verdict

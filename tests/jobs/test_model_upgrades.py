"""Model files that the releases made, with what each answered: see commands/released/make_models.py."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from benchmarks.media.histories import simulated
from etourism.catalogue.models import Trip
from etourism.ranking import checkpoints
from etourism.ranking.live import live_model as live_trip_model
from etourism.search.snapshot import current_catalogue
from etourism.visitors.models import Click, Visitor
from tests.learning.audience.towns import records, town
from waypost.jobs import model_upgrades
from waypost.jobs.model_files import live_model, read
from waypost.jobs.models import ModelVersion
from waypost.learning.audience.model import AudienceModel
from waypost.learning.media.scoring import Model, Scorer
from waypost.learning.media.terms import situations
from waypost.learning.switching.episodes import foresee
from waypost.learning.switching.game import Episode, Market, play
from waypost.learning.switching.serving import Served
from waypost.learning.switching.sites import Sights
from waypost.learning.switching.traffic import Traffic

RELEASED = Path(__file__).parents[1] / "commands" / "released"
MORNING = int(datetime(2025, 3, 3, 7, tzinfo=UTC).timestamp())


@pytest.fixture(params=["0.1.0", "0.2.0"])
def install(request, db):
    """Puts a release's file live, and gives what that release answered with it."""

    read.cache_clear()

    def install(title):
        with ZipFile(RELEASED / f"models-{request.param}.zip") as archive:
            entry = json.loads(archive.read("index.json"))[title]
            file = default_storage.save(entry["file"], ContentFile(archive.read(entry["file"])))
        learner, _, variant = title.partition(" ")
        stored = {"file": file, "checksum": entry["checksum"], "data_mark": "old", "backtest": {}}
        ModelVersion.objects.create(learner=learner, variant=variant or "default", is_live=True, **stored)
        return entry["answers"]

    return install


@pytest.mark.parametrize("variant", ["default", "paper"])
def test_an_audience_model_forecasts_what_it_did(install, variant):
    answers, stored = install(f"audience {variant}"), live_model("audience")
    past, _ = records(town(8, "Europe/London", 1, start="2024-11-18"), "Europe/London").past()
    assert (past["holiday"][::7] != "").any()
    forecasts = AudienceModel.restore(stored.arrays, stored.settings).predict(past)
    np.testing.assert_allclose(forecasts[::7], answers, rtol=1e-4, atol=1e-3)


def test_a_switching_model_gives_the_chances_that_it_did(install):
    answers, stored = install("switching"), live_model("switching")
    served, seconds = Served("default", stored.arrays, stored.settings), np.arange(0, 900, 60)
    traffic = Traffic(served.grid, 0 * seconds, MORNING + seconds, seconds * (5 + 0j), 1)
    chances = served.mobility(None).chances(traffic.sightings(MORNING + np.array([400, 850])), None)
    np.testing.assert_allclose(chances.ravel(), answers, rtol=1e-4)


def test_the_papers_switching_model_chooses_what_it_did(install):
    answers, stored = install("switching paper"), live_model("switching")
    served, random = Served("paper", stored.arrays, stored.settings), np.random.default_rng(0)
    chances = random.random((6, 4, 5), np.float32)
    episode, market = Episode(chances > 0.5, chances, random.random((6, 5, 2))), Market.generate(random, 5, 3)
    turns = play(episode, market, served.policy(served.trained_on))
    assert np.ravel([turn.choices for turn in turns]).tolist() == answers
    traffic = Traffic(served.grid, np.zeros(1, int), np.array([MORNING]), np.zeros(1, complex), 1)
    sights = Sights.of(*served.grid.coordinates(np.array([100 + 100j])))
    expected, _ = foresee(
        traffic, np.array([MORNING]), served.sites_of(sights), served.mobility(np.arange(1))
    )
    assert expected == 1


@pytest.mark.parametrize("variant", ["default", "paper"])
def test_a_media_model_scores_faces_as_it_did(install, variant):
    answers, stored = install(f"media {variant}"), live_model("media")
    market = simulated(faces=12, buyers=20, bookings=120)
    scorer = Scorer(Model(stored.arrays, stored.settings["words"]), market.faces)
    scores = [scorer.scores(situation) for _, situation in situations(market, range(110, 120))]
    np.testing.assert_allclose(np.ravel(scores), answers, atol=1e-4)


def test_a_trip_model_serves_and_its_next_fold_is_the_logs(install):
    answers = install("trips")
    trips = [Trip.objects.create(pk=n, code=n, category=["Diving", "Food"][n % 2]) for n in range(1, 7)]
    with live_trip_model(current_catalogue()) as model:
        assert model.popularity.tolist() == answers
    for number in range(8):
        visitor = Visitor.objects.create(key=number)
        for turn in range(3):
            time = datetime(2026, 3, 1, tzinfo=UTC) + timedelta(hours=number, minutes=turn)
            Click.objects.create(
                pk=3 * number + turn + 1, visitor=visitor, trip=trips[number % 4 + turn], time=time
            )
    folded = checkpoints.fold(current_catalogue(), "default")
    for name, array in checkpoints.replay(current_catalogue(), "default").arrays.items():
        np.testing.assert_allclose(folded.arrays[name], array, rtol=1e-5, atol=1e-8, err_msg=name)


def test_a_model_that_no_step_can_convert_makes_way_for_a_new_one(install, monkeypatch):
    def step(arrays, settings):
        raise model_upgrades.NeedsRetraining

    monkeypatch.setattr(model_upgrades, "FORMAT_VERSION", model_upgrades.FORMAT_VERSION + 1)
    monkeypatch.setitem(model_upgrades.STEPS, ("switching", model_upgrades.FORMAT_VERSION), step)
    install("switching")
    assert live_model("switching") is None
    version = ModelVersion.objects.get()
    assert (version.is_live, version.data_mark) == (False, "")
    assert "trained again" in version.verdict

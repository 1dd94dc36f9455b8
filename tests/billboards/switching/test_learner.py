import numpy as np
import pytest
from django.urls import reverse

from billboards.creatives.models import Creative
from billboards.switching.comparison import latest_comparison
from billboards.switching.learner import LEARNER
from billboards.switching.markets import live_market, simulated_market
from billboards.switching.models import Replay
from billboards.switching.replays import make_replay
from billboards.traces.models import Preference
from tests.billboards.switching.roadside import road_screens, store_road_traces
from tests.support import run_job, run_queued_jobs
from waypost.errors import NotEnoughData, Refusal
from waypost.jobs import versions
from waypost.jobs.models import ModelVersion
from waypost.learning.results import no_progress

pytestmark = pytest.mark.django_db


def test_it_says_what_is_missing():
    assert LEARNER.data_mark() == ""
    with pytest.raises(NotEnoughData, match="digital faces"):
        LEARNER.train("default", no_progress)
    road_screens()
    with pytest.raises(NotEnoughData, match="trajectories"):
        LEARNER.train("default", no_progress)


def test_editing_a_creatives_attributes_or_profit_calls_for_training():
    road_screens()
    store_road_traces(hours=1)
    Creative.objects.create(code="A", attributes=["golf"], profit=1)
    marks = {LEARNER.data_mark()}
    for change in ({"profit": 2}, {"attributes": ["coffee"]}):
        Creative.objects.update(**change)
        marks.add(LEARNER.data_mark())

    assert len(marks) == 3


def test_screens_and_traces_alone_give_a_model_a_replay_and_a_comparison(owner_client):
    road_screens()
    store_road_traces()

    run_job("train", model="switching", variant="default")
    versions.pin(ModelVersion.objects.get())  # on so little data it may fall just short of greedy
    assert {row["title"] for row in latest_comparison()["rows"]} == {
        "Default actor",
        "Coordinated greedy",
        "Rotation",
    }
    assert "Learned predictor" in owner_client.get(reverse("admin:switching_comparison")).text
    owner_client.post(reverse("admin:switching_comparison"))
    run_queued_jobs()

    version = ModelVersion.objects.get(is_live=True)
    figures = version.backtest["figures"]
    assert figures["default"]["profit"] > figures["rotation"]["profit"]
    assert "interests were generated" in version.backtest["method"]
    # The replay, through the stored model, earns what the backtest did in the held-out episode.
    held_out = Replay.objects.get().content["slices"][72:108]
    assert sum(each["profit"] for each in held_out) == pytest.approx(figures["default"]["profit"])
    assert sum(each["rotation"] for each in held_out) == pytest.approx(figures["rotation"]["profit"])
    assert "10 ads were generated" in owner_client.get(reverse("admin:switching_replay")).text
    comparison = owner_client.get(reverse("admin:switching_comparison")).text
    assert all(title in comparison for title in LEARNER.form_titles.values())
    assert "How MADDPG learned" in comparison
    whole, small = (group["charts"] for group in latest_comparison()["sweeps"])
    assert [chart["labels"] for chart in small.values()] == [[1, 2, 3], [2, 3, 6], [6, 12, 24]]
    assert [len(charts["ads"]["datasets"]) for charts in (whole, small)] == [3, 4]
    assert whole["ads"]["datasets"][0]["data"][-1] == pytest.approx(figures["default"]["profit"], rel=0.02)


def test_a_new_version_replaces_one_that_was_tested_against_rotation():
    def version(**profits):
        figures = {name: {"profit": profit} for name, profit in profits.items()}
        backtest = {"figures": figures, "margins": {"default": 1}}
        return ModelVersion.objects.create(learner="switching", variant="default", backtest=backtest)

    for each in (version(default=110, rotation=100), new := version(default=50, greedy=50, rotation=45)):
        versions.consider(each)
    versions.consider(worse := version(default=47, greedy=50, rotation=45))

    assert ModelVersion.objects.get(is_live=True) == new
    assert "Coordinated greedy" in worse.verdict


def test_the_papers_form_can_be_pinned_and_needs_no_backtest():
    road_screens()
    store_road_traces(hours=3)
    with pytest.raises(Refusal, match="Train one first"):
        make_replay(None, None)

    version = run_job("train", model="switching", variant="paper").versions.get()
    versions.pin(version)

    assert version.backtest["figures"] == {}
    assert sum(each["profit"] for each in make_replay(None, None).content["slices"]) > 0


def test_stored_attributes_are_used_and_what_is_unknown_is_average():
    for vehicle, attribute in ((1, "coffee"), (1, "golf"), (2, "coffee")):
        Preference.objects.create(vehicle=vehicle, attribute=attribute)
    creatives = [
        Creative.objects.create(code=code, attributes=attributes, profit=profit)
        for code, attributes, profit in (("A", ["Coffee"], 2), ("B", ["golf", "cars"], 4), ("C", [], None))
    ]

    market = live_market(np.array([1, 2, 3]), creatives)

    assert market.match.tolist() == [[0.5, 0.5, 0.5], [1, 0, 0.5], [0.75, 0.25, 0.5]]
    assert market.profit.tolist() == [2, 4, 3]
    assert simulated_market(np.array([1, 2, 3]), []).generated == []

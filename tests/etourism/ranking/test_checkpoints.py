from datetime import timedelta

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from etourism.bookings.models import Booking
from etourism.insights.models import DailyViews
from etourism.privacy.choices import CLICKS_KEPT
from etourism.ranking import checkpoints
from etourism.ranking.learner import evaluate
from etourism.ranking.live import forget_source, live_model
from etourism.ranking.models import Checkpoint
from etourism.search.snapshot import current_catalogue
from etourism.visitors.models import Click, Visitor
from tests.etourism.traveller import Traveller
from tests.factories import make_trip
from tests.support import run_job
from waypost.errors import NotEnoughData
from waypost.jobs import versions
from waypost.jobs.models import ModelVersion
from waypost.learning.results import no_progress

pytestmark = pytest.mark.usefixtures("trips")


def assert_live_state_is_the_logs():
    forget_source()
    catalogue = current_catalogue()
    with live_model(catalogue) as model:
        for name, array in checkpoints.replay(catalogue, model.variant).arrays.items():
            np.testing.assert_allclose(model.arrays()[name], array, err_msg=name)


def import_clicks(trips, visitors=30):
    start = timezone.now() - timedelta(days=9)
    Click.objects.bulk_create(
        Click(
            visitor=visitor,
            trip=trips[number % 5 + 5 * turn],
            time=start + timedelta(hours=number, minutes=turn),
        )
        for number, visitor in enumerate(Visitor.objects.bulk_create(Visitor(key=n) for n in range(visitors)))
        for turn in range(4)
    )


def test_checkpoints_and_the_tail_add_up_to_a_replay(traveller):
    for category in ("Diving", "Beach", "Food"):
        traveller.look_at(category, 2)
        Traveller().look_at(category, 2)
        assert checkpoints.is_behind()
        assert_live_state_is_the_logs()
        run_job("fold_clicks")
        assert not checkpoints.is_behind()
        assert_live_state_is_the_logs()
    assert Checkpoint.objects.count() == 2


@pytest.mark.parametrize("change", ["erasure", "older clicks", "new trip", "lost file"])
def test_a_fold_starts_again_when_the_past_changes(traveller, trips, change):
    traveller.look_at("Diving", 3)
    Traveller().look_at("Beach", 2)
    run_job("fold_clicks")
    {
        "erasure": lambda: traveller.post("/you/delete/"),
        "older clicks": lambda: import_clicks(trips, 3),
        "new trip": lambda: make_trip(category="Diving"),
        "lost file": lambda: default_storage.delete(Checkpoint.objects.get().file.name),
    }[change]()
    assert traveller.get("/").status_code == 200
    run_job("fold_clicks")
    assert_live_state_is_the_logs()


def test_old_clicks_go_and_are_unlearned_while_requests_and_tallies_stay(traveller, trips):
    traveller.look_at("Diving", 2)
    traveller.post(trips[0].get_absolute_url(), {"name": "A", "email": "a@example.com", "party_size": 1})
    assert "Picked for you" in traveller.get("/").text
    Click.log.update(stored_at=timezone.now() - CLICKS_KEPT)
    Traveller().look_at("Beach", 1)
    run_job("tally_trip_views")
    run_job("fold_clicks")
    tallies = list(DailyViews.objects.values())

    assert run_job("forget_visits").result["clicks"] == 3
    assert Click.log.get().trip.category == "Beach"
    assert Booking.objects.get().email == "a@example.com"
    assert list(DailyViews.objects.values()) == tallies
    assert "Picked for you" not in traveller.get("/").text
    assert checkpoints.is_behind()
    run_job("fold_clicks")
    assert_live_state_is_the_logs()


def test_an_imported_log_is_kept_from_the_day_that_it_was_stored(trips):
    import_clicks(trips, 3)
    Click.log.update(time=timezone.now() - 5 * CLICKS_KEPT)
    run_job("fold_clicks")
    assert run_job("forget_visits").result["clicks"] == 0
    Click.log.update(stored_at=timezone.now() - CLICKS_KEPT)
    assert run_job("forget_visits").result["clicks"] == 12
    run_job("fold_clicks")
    assert not checkpoints.is_behind()
    assert_live_state_is_the_logs()


def test_training_goes_live_and_the_papers_form_can_be_pinned(traveller, trips):
    import_clicks(trips)
    assert run_job("train", model="trips", variant="default").result["live"]
    figures = ModelVersion.objects.get().backtest["figures"]
    assert figures["default"]["hit_at_5"] > figures["popularity"]["hit_at_5"]
    run_job("train", model="trips", variant="paper")
    versions.pin(ModelVersion.objects.get(variant="paper"))
    traveller.look_at("Sailing", 2)
    assert len(traveller.trips("/", "recommended")) == 5
    run_job("fold_clicks")
    assert Checkpoint.objects.get().form == "paper"
    assert_live_state_is_the_logs()


def test_popularity_serves_while_the_default_is_held_back_and_the_admin_says_which(
    traveller, trips, owner_client
):
    import_clicks(trips)
    assert "The default form serves" in owner_client.get("/admin/models/trips/").text
    run_job("train", model="trips", variant="default")
    ModelVersion.objects.update(is_live=False)
    forget_source()
    assert traveller.trips() == trips[:10]
    assert "The simple rule serves: most clicked" in owner_client.get("/admin/models/trips/").text


def test_no_clicks_is_a_clear_refusal():
    with pytest.raises(NotEnoughData, match="import clicks"):
        evaluate(no_progress)

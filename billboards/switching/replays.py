"""Playing a recorded day with the model that serves, beside rotation."""

from datetime import date, datetime
from typing import Any

import numpy as np

from billboards.switching.display import REASONS, dots, markers_for
from billboards.switching.live_model import served_model
from billboards.switching.markets import simulated_market
from billboards.switching.models import Network, Replay
from billboards.switching.screens import simulated_screens
from billboards.traces.recent import Recording, load_recent
from billboards.traces.sights import sights_of
from waypost.errors import Refusal
from waypost.learning.results import Progress, no_progress
from waypost.learning.switching.episodes import (
    EPISODE_HOURS,
    ON_AIR_LAG_SECONDS,
    Split,
    foresee,
    local_time,
    slice_starts,
)
from waypost.learning.switching.game import Episode, Turn, play
from waypost.learning.switching.reasons import explain
from waypost.learning.switching.rules import Rotation
from waypost.learning.switching.serving import Roster
from waypost.learning.switching.sites import Sights, seen_at

REPLAYS_KEPT = 20


def make_replay(network: Network | None, day: date | None, progress: Progress = no_progress) -> Replay:
    """By default, of the last day with traffic. The record is not yet saved."""
    if (model := served_model()) is None:
        raise Refusal("There is no switching model. Train one first.")
    if not (screens := list(simulated_screens(network))):
        raise Refusal("There is no screen on the map to replay.")
    recording, sights = load_recent(model.grid, screens[0].zone), sights_of(screens)
    if recording is None or not (days := _days_with_passes(recording, sights)):
        raise Refusal("No recorded vehicle passes these screens. Import trajectories.")
    if (day := day or days[-1]) not in days:
        raise Refusal(f"No recorded vehicle passes these screens on {day}. Try {days[-1]}.")

    face_ids = [face.pk for face in screens]
    products = simulated_market(recording.keys, face_ids)
    policy = model.policy(Roster(recording.keys, np.array(face_ids), products.product_ids))
    mobility, slices = model.mobility(recording.keys), []
    for done, hour in enumerate(EPISODE_HOURS):
        progress(done / len(EPISODE_HOURS), f"Replaying {day} from {hour}:00")
        times = slice_starts(local_time(day, hour, recording.zone))
        foreseen = foresee(recording.traffic, times, model.sites_of(sights), mobility, ON_AIR_LAG_SECONDS)
        episode = Episode(seen_at(sights, recording.traffic, times), *foreseen)
        turns = play(episode, products.market, policy), play(episode, products.market, Rotation())
        for time, turn, in_rotation in zip(times.tolist(), *turns, strict=True):
            slices.append(_slice(recording, time, turn) | {"rotation": float(in_rotation.rewards.sum())})
    content = {
        "days": [each.isoformat() for each in days],
        "generated": products.generated,
        "products": products.product_names,
        "reasons": [REASONS[reason] for reason in sorted(REASONS)],
        "screens": markers_for(screens),
        "slices": slices,
    }
    return Replay(network=network, day=day, content=content)


def keep(replay: Replay) -> None:
    replay.save()
    Replay.objects.filter(pk__in=list(Replay.objects.values_list("pk", flat=True)[REPLAYS_KEPT:])).delete()


def _days_with_passes(recording: Recording, sights: Sights) -> list[date]:
    split = Split.of(recording.traffic, sights, recording.days, recording.zone)
    starts = [*split.training.tolist(), *split.test.tolist()]
    return sorted({datetime.fromtimestamp(start, recording.zone).date() for start in starts})


def _slice(recording: Recording, time: int, turn: Turn) -> dict[str, Any]:
    points = recording.traffic.sightings(np.array([time])).point
    return {
        "time": f"{datetime.fromtimestamp(time, recording.zone):%H:%M}",
        "vehicles": dots(recording.traffic.grid, points),
        "choices": turn.choices.tolist(),
        "reasons": explain(turn.situation, turn.choices).tolist(),
        "expected": turn.situation.chances.sum(axis=1).astype(float).round(1).tolist(),
        "profit": float(turn.rewards.sum()),
    }

"""Rank all trips, then learn from one click: Waypost beside Vowpal Wabbit, on the same simulated clicks."""

import time
from collections.abc import Sequence

import numpy as np

from waypost.learning.trips.default import DefaultRanker
from waypost.learning.trips.features import Features
from waypost.learning.trips.model import TripModel
from waypost.learning.trips.signals import BOX, Context, Lesson, Signal, lessons
from waypost.learning.trips.simulation import browse, draw_travellers

CLICKS = 10_000


def speed(features: Features) -> dict[str, float]:
    random = np.random.default_rng(0)
    travellers = draw_travellers(features, 1000, random)
    log = [
        (page.traveller, Signal(trip, page.time, int(travellers.groups[page.traveller]), shown))
        for page in browse(DefaultRanker(features), travellers, CLICKS, random)
        for shown, clicked in zip(page.lists, page.clicked, strict=True)
        for trip in clicked
    ]
    # As in the backtest's protocol, every trip counts as shown; then again with the lists that were served.
    logs = {"": [(visitor, signal._replace(shown=())) for visitor, signal in log], "_on_served_lists": log}
    figures = {}
    for suffix, signals in logs.items():
        clicks = list(lessons(signals[:CLICKS]))
        own, peer = _waypost(features, clicks), _vowpal_wabbit(features, clicks)
        figures[f"speed_vs_peer{suffix}"] = peer / own
        figures[f"microseconds_a_click{suffix}"] = own / len(clicks) * 1e6
        figures[f"peer_microseconds_a_click{suffix}"] = peer / len(clicks) * 1e6
    return figures


def _waypost(features: Features, clicks: Sequence[Lesson]) -> float:
    model = TripModel(features, "default")
    start = time.process_time()
    for place, (signal, history) in enumerate(clicks):
        context = Context(history, signal.group, signal.time, place)
        model.pick(model.scores(context).box, BOX, context)
        model.learn([(signal, history)])
    return time.process_time() - start


def _vowpal_wabbit(features: Features, clicks: Sequence[Lesson]) -> float:
    """Label-dependent features, with the visitor's group, last click and last ten crossed with each trip's.

    It ranks every trip, and learns from those shown. Its examples are parsed, and freed, off the clock.
    """
    from vowpalwabbit import Workspace

    trips = ["|t " + " ".join(f"c{column}" for column in columns) for columns in features.columns]
    examples = []
    for signal, history in clicks:
        recent = " ".join(f"r{each.trip}" for each in history[-10:])
        shared = f"shared |v g{signal.group} l{history[-1].trip if history else 'none'} {recent}"
        shown = signal.shown or range(len(trips))
        examples.append(
            (
                [shared, *(f"{trip + 1} {text}" for trip, text in enumerate(trips))],
                [shared, *(f"{trip + 1}:{int(trip != signal.trip)} {trips[trip]}" for trip in shown)],
            )
        )
    workspace = Workspace("--csoaa_ldf mc --csoaa_rank -q vt --loss_function logistic --quiet")
    seconds = 0.0
    for texts in examples:
        candidates, lesson = map(workspace.parse, texts)
        start = time.process_time()
        workspace.predict(candidates)
        workspace.learn(lesson)
        seconds += time.process_time() - start
        workspace.finish_example(candidates)
        workspace.finish_example(lesson)
    return seconds

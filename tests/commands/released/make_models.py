"""Makes a release's model files, and notes what it answers with them. To remake those beside this file:

    git worktree add /tmp/0.2.0 6c33dbf    # 0.1.0 is eadc41a
    WAYPOST_DATA=$(mktemp -d) python /tmp/0.2.0/manage.py shell -c "exec(open('make_models.py').read(), {})"

It writes models.zip to the current folder; name it after the release.
"""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zipfile import ZIP_LZMA, ZipFile

import numpy as np
from django.core.files.storage import default_storage
from etourism.catalogue.snapshot import current_catalogue
from waypost.learning.switching.maddpg_training import train_maddpg

from benchmarks.media.histories import simulated
from etourism.catalogue.models import Trip
from etourism.ranking import checkpoints
from etourism.visitors.models import Click, Visitor
from tests.billboards.switching import roadside
from tests.learning.audience.towns import records, town
from waypost.jobs import model_files
from waypost.learning.audience import default, paper
from waypost.learning.media import cases, terms, training
from waypost.learning.results import Backtest, Trained
from waypost.learning.switching import maddpg, serving
from waypost.learning.switching.game import Episode, Market, play
from waypost.learning.switching.semi_markov import SemiMarkov
from waypost.learning.switching.serving import Served
from waypost.learning.switching.traffic import Traffic

archive, index = ZipFile("models.zip", "w", ZIP_LZMA), {}


def keep(title, learner, trained, answers):
    name, checksum = model_files.write(learner, trained)
    archive.write(default_storage.path(name), name)
    index[title] = {"file": name, "checksum": checksum, "answers": np.ravel(answers).tolist()}


past, _ = records(town(8, "Europe/London", 1, start="2024-11-18"), "Europe/London").past()
for variant, form in (("default", default), ("paper", paper)):
    model = form.fit(past).model
    keep(
        f"audience {variant}",
        "audience",
        Trained(*model.stored(), Backtest({}, "")),
        model.predict(past)[::7],
    )

settings = roadside.Settings
roadside.Settings = lambda **given: replace(settings(**given), width=2)  # for a small file
trained = roadside._road_model()
served, seconds = Served("default", trained.arrays, trained.settings), np.arange(0, 900, 60)
traffic = Traffic(served.grid, 0 * seconds, roadside.MORNING + seconds, seconds * (5 + 0j), 1)
sightings = traffic.sightings(roadside.MORNING + np.array([400, 850]))
keep("switching", "switching", trained, served.mobility(None).chances(sightings, None))

random = np.random.default_rng(0)
chances = random.random((6, 4, 5), np.float32)
episode, market = Episode(chances > 0.5, chances, random.random((6, 5, 2))), Market.generate(random, 5, 3)
policy, _ = train_maddpg([episode], market, maddpg.Settings(hidden=8, updates=2, panel=4))
chain = SemiMarkov.fit(traffic, roadside.MORNING + seconds, np.arange(4))
roster = serving.Roster(np.arange(5), np.arange(4), np.arange(3))
arrays = serving.pack_paper(chain, policy) | serving.pack_setting(roster, chain.cells, np.zeros(0))
choices = [turn.choices for turn in play(episode, market, policy)]
keep("switching paper", "switching", replace(trained, arrays=arrays), choices)

trips = [Trip.objects.create(pk=n, code=n, category=["Diving", "Food"][n % 2]) for n in range(1, 7)]
for number in range(8):
    visitor = Visitor.objects.create(key=number)
    for turn in range(3):
        time = datetime(2026, 3, 1, tzinfo=UTC) + timedelta(hours=number, minutes=turn)
        Click.objects.create(
            pk=3 * number + turn + 1, visitor=visitor, trip=trips[number % 4 + turn], time=time
        )
state = checkpoints.replay(current_catalogue(), "default")
keep("trips", "trips-checkpoint", state, state.arrays["clicks"][0, : len(trips)])

market = simulated(faces=12, buyers=20, bookings=120)
for variant in ("default", "paper"):
    fit, _ = training.fitted(training.FORMS[variant], market, cases.build_cases(market), epochs=2)
    scores = [fit.ranker()(situation) for _, situation in terms.situations(market, np.arange(110, 120))]
    arrays, words = fit.model()
    keep(f"media {variant}", "media", Trained(arrays, {"words": words}, Backtest({}, "")), scores)

archive.writestr("index.json", json.dumps(index))
archive.close()

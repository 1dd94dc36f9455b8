"""Training and backtesting on the stored traces, screens, preferences and creatives."""

from dataclasses import asdict
from itertools import pairwise

import numpy as np

from billboards.switching.markets import simulated_market
from billboards.switching.screens import mapped_screens, simulated_screens
from billboards.traces.recent import load_recent
from billboards.traces.sights import sights_of
from billboards.traces.summaries import summarise
from waypost.errors import NotEnoughData
from waypost.learning.results import Backtest, Progress, Trained, part_of
from waypost.learning.switching.episodes import Split
from waypost.learning.switching.paper_policy import PaperPolicy
from waypost.learning.switching.predictor_training import fit_predictor
from waypost.learning.switching.serving import Roster, pack
from waypost.learning.switching.sites import Sights
from waypost.learning.switching.study import PAPER_FORMS, Study
from waypost.learning.switching.traffic import OUTSIDE, Grid

MOST_BOARDS = 60
"""The paper's form has networks for each board. The default actor, once trained, serves any number."""


class Setting:
    def __init__(self, progress: Progress) -> None:
        progress(0, "Reading the traces")
        if not (screens := list(simulated_screens())):
            raise NotEnoughData("Import digital faces with a latitude and longitude first.")
        summarise()
        self.grid = Grid.around(*sights_of(screens).coordinates)
        recording = load_recent(self.grid, screens[0].zone)
        if recording is None:
            raise NotEnoughData("Import trajectories of vehicles that drive near the screens.")
        self.zone, self.screen_count = recording.zone, len(screens)
        sampled = [
            screens[each]
            for each in np.sort(np.random.default_rng(0).permutation(len(screens))[:MOST_BOARDS])
        ]
        boards = sights_of(sampled)
        split = Split.of(recording.traffic, boards, recording.days, self.zone)
        if not len(split.training):
            raise NotEnoughData(
                "No vehicle passes in sight of a screen between 07:00 and 22:00. Import more trajectories."
            )
        self.products = simulated_market(recording.keys, [face.pk for face in sampled])
        self.roster = Roster(
            recording.keys, np.array([face.pk for face in sampled]), self.products.product_ids
        )
        # Screens outside the networks are learned too, so that one can be added without waiting.
        mapped = sights_of(mapped_screens())
        watched = Sights(np.unique(mapped.keys[mapped.cells(self.grid) != OUTSIDE]))
        predictor, errors = fit_predictor(
            recording.traffic, split.ticks, watched, progress=part_of(progress, 0.1, 0.8)
        )
        self.study = Study(recording.traffic, split, boards, self.products.market, predictor)
        self.curves = {
            "Traffic prediction: Brier score in training": errors,
            "Critic: loss": self.study.fit_default(part_of(progress, 0.85, 1)),
        }

    def backtest(self, paper_forms: dict[str, PaperPolicy], *, in_full: bool) -> Backtest:
        study, generated = self.study, self.products.generated
        if not len(study.split.test):
            return Backtest(
                {}, " ".join(["The traces are too short to hold any out for a backtest.", *generated])
            )
        figures, margins = study.score(paper_forms, every_rule=in_full)
        boards = len(study.boards.keys)
        screens = f"{boards} of the {self.screen_count}" if boards < self.screen_count else str(boards)
        method = (
            f"Simulated profit in a three-hour episode, for {screens} screens, "
            f"{study.market.products} ads and {study.traffic.vehicles} vehicles: the mean of the last "
            f"{len(study.split.test)} episodes, after training on {len(study.split.training)} earlier ones. "
            "Each slice is decided a minute ahead, as on air."
        )
        details = {"calibration": study.calibration(with_paper=bool(paper_forms))}
        return Backtest(figures, " ".join([method, *generated]), margins, details)


def train(variant: str, progress: Progress) -> Trained:
    setting = Setting(part_of(progress, 0, 0.75))
    study, curves, paper_forms = setting.study, setting.curves, {}
    if variant == "paper":
        paper_forms["paper"], curves["MADDPG: profit in training over rotation's"] = study.fit_paper(
            part_of(progress, 0.75, 0.9)
        )
    progress(0.9, "Backtesting")
    actor = paper_forms.get("paper", study.actor_weights)
    arrays = pack(setting.roster, study.predictor, study.usual_chances(setting.zone), actor)
    settings = {"grid": asdict(setting.grid), "timezone": setting.zone.key}
    return Trained(arrays, settings, setting.backtest(paper_forms, in_full=False), curves)


def evaluate(progress: Progress) -> Backtest:
    setting = Setting(part_of(progress, 0, 0.45))
    study, forms, curves = setting.study, {}, {}
    steps = pairwise(np.linspace(0.45, 0.75, len(PAPER_FORMS) + 1).tolist())
    for form, step in zip(PAPER_FORMS, steps, strict=True):
        forms[form], curves[form] = study.fit_paper(part_of(progress, *step), form)
    progress(0.75, "Playing the rules")
    backtest = setting.backtest(forms, in_full=True)
    if backtest.figures:
        backtest.details.update(
            curves=curves, sweeps=study.sweeps(), paper_sweeps=study.paper_sweeps(part_of(progress, 0.85, 1))
        )
    return backtest

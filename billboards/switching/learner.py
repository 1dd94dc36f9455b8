import zlib
from typing import Any

from django.db.models import Count, Max

from billboards.creatives.models import Creative
from billboards.switching.models import Network
from billboards.switching.screens import mapped_screens, simulated_screens
from billboards.traces.models import Fleet, Preference, TraceFile
from billboards.traces.sights import SIGHT_FIELDS, bearing
from billboards.traces.summaries import sources_mark
from waypost.jobs.learners import Learner, register
from waypost.jobs.queue import enqueue
from waypost.learning.results import Backtest, Progress, Trained
from waypost.learning.switching.serving import SIMPLE_RULE
from waypost.learning.switching.sites import ALL_SIDES


def _train(variant: str, progress: Progress) -> Trained:
    from billboards.switching.training import train

    return train(variant, progress)


def _evaluate(progress: Progress) -> Backtest:
    from billboards.switching.training import evaluate

    return evaluate(progress)


def _data_mark() -> str:
    if not (traces := sources_mark()) or not mapped_screens().exists():
        return ""
    sources = (
        traces,
        list(mapped_screens().values_list("pk", *SIGHT_FIELDS)),
        list(simulated_screens().values_list("pk", flat=True)),
        Preference.objects.filter(is_inferred=False).aggregate(Count("pk"), Max("pk")),
        list(
            Creative.objects.exclude(attributes=[]).order_by("pk").values_list("pk", "attributes", "profit")
        ),
    )
    return f"{zlib.crc32(repr(sources).encode()):08x}"


def _advice() -> list[str]:
    wanted: dict[str, Any] = {
        "Import digital faces with a latitude and longitude.": mapped_screens(),
        "Import a week or more of vehicles' trajectories.": TraceFile.objects,
        "Import preferences, or places from which to infer them.": Preference.objects,
        "Give creatives attributes and a profit a sale.": Creative.objects.exclude(attributes=[]),
        "Draw a network: only its screens switch.": Network.objects,
        "Have a fleet post live positions. Until then, screens decide from usual traffic.": Fleet.objects,
    }
    lines = [advice for advice, records in wanted.items() if not records.exists()]
    facings = mapped_screens().values_list("facing", flat=True)
    if undirected := sum(bearing(facing) == ALL_SIDES for facing in facings):
        lines.append(
            f"Screens taken to be seen from all sides: {undirected}. "
            "Give the way that each faces as a compass point, such as North or NE, or in degrees."
        )
    return lines


LEARNER = register(
    Learner(
        name="switching",
        title="Roadside switching",
        purpose="Chooses each roadside screen's ad for the traffic that is coming.",
        metric="profit",
        metric_title="Simulated profit in three hours",
        higher_is_better=True,
        simple_rule=SIMPLE_RULE,
        form_titles={
            "default": "Default actor",
            "paper": "MADDPG",
            "paper_without_inference": "MADDPG without policy inference",
            "independent_ddpg": "Independent DDPG",
            "greedy": "Coordinated greedy",
            "independent_greedy": "Independent greedy",
            "rotation": "Rotation",
            "random": "Random",
            "upper_bound": "Upper bound, knowing the future",
        },
        train=_train,
        evaluate=_evaluate,
        data_mark=_data_mark,
        advice=_advice,
        on_change=lambda: enqueue("replay_day"),
    )
)

from datetime import timedelta
from zoneinfo import ZoneInfo

from django.conf import settings
from django.utils import timezone

from billboards.traces.models import Fleet
from billboards.traces.positions import USEFUL_SECONDS, record_positions
from waypost.core.models import Installation
from waypost.demo.context import TIMEZONE, Demo
from waypost.jobs.learners import all_learners
from waypost.jobs.queue import TRAINING, enqueue, job
from waypost.jobs.runs import Run

FLEET = "Demo fleet"


@job("Generate the demo's history", queue=TRAINING)
def seed_demo_history(run: Run, scale: int = 1) -> None:
    from waypost.demo.build import steps

    demo = Demo(Installation.current().today(), scale)
    history = steps("seed_history")
    for done, (name, step) in enumerate(history.items()):
        # The log is how a second attempt knows where the first one stopped.
        if (finished := f"Generated {name}.") not in run.job.log:
            run.progress(done / len(history), f"Generating {name}")
            step(demo)
            run.log(finished)

    def start_training() -> None:
        for name in all_learners():
            enqueue("train", model=name, variant="default")

    run.on_completion(start_training)


@job(
    "Post the demo fleet's positions",
    every=timedelta(seconds=30),
    only_if=lambda: settings.DEMO and Fleet.objects.filter(name=FLEET).exists(),
)
def post_demo_positions(run: Run) -> dict[str, int]:
    from waypost.demo.journeys import fixes_on

    now = timezone.now()
    fixes = fixes_on(now.astimezone(ZoneInfo(TIMEZONE)).date())
    recent = fixes[fixes["time"].between(now - timedelta(seconds=USEFUL_SECONDS), now)]
    return {"positions": record_positions(FLEET, recent.to_dict("records"))}

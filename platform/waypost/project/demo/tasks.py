from waypost.core.models import Installation
from waypost.jobs.learners import all_learners
from waypost.jobs.queue import TRAINING, enqueue, job
from waypost.jobs.runs import Run
from waypost.project.demo.context import Demo


@job("Generate the demo's history", queue=TRAINING)
def seed_demo_history(run: Run, scale: int = 1) -> None:
    from waypost.project.demo.build import steps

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

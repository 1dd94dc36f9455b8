from datetime import timedelta

from etourism.ranking import checkpoints
from etourism.search.snapshot import current_catalogue
from waypost.jobs import model_files
from waypost.jobs.queue import TRAINING, job
from waypost.jobs.runs import Run


@job(
    "Fold clicks into a checkpoint", queue=TRAINING, every=timedelta(minutes=5), only_if=checkpoints.is_behind
)
def fold_clicks(run: Run) -> dict[str, int]:
    form = "paper" if checkpoints.serving_variant() == "paper" else "default"
    state = checkpoints.fold(current_catalogue(), form)
    file = model_files.write("trips-checkpoint", state)
    run.on_completion(lambda: checkpoints.keep(form, file, state.settings["log_mark"]))
    return {"last_click": state.settings["last_click"]}

from datetime import date, timedelta

from django.utils import timezone

from billboards.switching.deciding import decide_slice, prepare_next_slice, put_on_air, slice_due
from billboards.switching.models import Network
from billboards.switching.screens import switching_screens
from waypost.errors import Refusal
from waypost.jobs.models import ModelVersion
from waypost.jobs.queue import TRAINING, job
from waypost.jobs.runs import Run


def _is_switching() -> bool:
    return ModelVersion.objects.filter(learner="switching").exists() and switching_screens().exists()


def _has_a_slice_to_decide() -> bool:
    return bool(slice_due(timezone.now())) and _is_switching()


@job("Prepare the roadside screens' next slice", every=timedelta(minutes=2), only_if=_is_switching)
def prepare_screens(run: Run) -> None:
    prepare_next_slice(timezone.now())


@job("Choose the roadside screens' next ads", every=timedelta(minutes=1), only_if=_has_a_slice_to_decide)
def switch_screens(run: Run) -> None:
    if (start := slice_due(timezone.now())) and (decision := decide_slice(start)):
        run.on_completion(lambda: {"in_time": put_on_air(decision), "switched": len(decision.switches)})


@job("Replay a day of traffic", queue=TRAINING)
def replay_day(run: Run, network: int | None = None, day: str = "") -> None:
    from billboards.switching.replays import keep, make_replay

    chosen = Network.objects.filter(pk=network).first() if network else None
    if network and not chosen:
        raise Refusal("That network has been deleted.")
    replay = make_replay(chosen, date.fromisoformat(day) if day else None, run.progress)
    run.on_completion(lambda: keep(replay))

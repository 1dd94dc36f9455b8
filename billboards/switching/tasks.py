from datetime import date

from billboards.switching.models import Network
from waypost.errors import Refusal
from waypost.jobs.queue import TRAINING, job
from waypost.jobs.runs import Run


@job("Replay a day of traffic", queue=TRAINING)
def replay_day(run: Run, network: int | None = None, day: str = "") -> None:
    from billboards.switching.replays import keep, make_replay

    chosen = Network.objects.filter(pk=network).first() if network else None
    if network and not chosen:
        raise Refusal("That network has been deleted.")
    replay = make_replay(chosen, date.fromisoformat(day) if day else None, run.progress)
    run.on_completion(lambda: keep(replay))

from datetime import timedelta

from ooh_market.artwork.deadlines import lines_missing_artwork, remind_of_missing_artwork
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Remind of missing artwork", every=timedelta(hours=1), only_if=lambda: lines_missing_artwork().exists())
def remind_of_artwork(run: Run) -> dict[str, int]:
    return {"reminders": remind_of_missing_artwork()}

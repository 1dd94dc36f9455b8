from datetime import timedelta

from billboards.weather import feed
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Fetch the weather", every=timedelta(minutes=1), only_if=feed.is_due)
def fetch_weather(run: Run) -> dict[str, int]:
    return feed.refresh()

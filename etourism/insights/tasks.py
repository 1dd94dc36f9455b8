from datetime import timedelta

from etourism.insights import summaries
from etourism.insights.tallies import tally_lists
from etourism.visitors.models import ServedList
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job(
    "Count the trip site's views",
    every=timedelta(minutes=5),
    only_if=lambda: ServedList.objects.filter(is_tallied=False).exists(),
)
def tally_trip_views(run: Run) -> dict[str, int]:
    lists = tally_lists()
    summaries.renew()
    return {"lists": lists}

from datetime import timedelta

from etourism.insights.tallies import forget_old_searches
from etourism.visitors.models import Visitor
from etourism.visitors.privacy import forget_old_clicks, forget_old_visits
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Forget old visits to the trip site", every=timedelta(days=1), only_if=Visitor.objects.exists)
def forget_visits(run: Run) -> dict[str, int]:
    return {"clicks": forget_old_clicks(), "dropped": forget_old_visits() + forget_old_searches()}

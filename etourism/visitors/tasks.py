from datetime import timedelta

from etourism.visitors.models import ServedList
from etourism.visitors.privacy import forget_old_visits
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Forget old visits to the trip site", every=timedelta(days=1), only_if=ServedList.objects.exists)
def forget_visits(run: Run) -> dict[str, int]:
    return {"dropped": forget_old_visits()}

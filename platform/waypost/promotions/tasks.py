from datetime import timedelta

from waypost.jobs.queue import job
from waypost.jobs.runs import Run
from waypost.promotions.models import PromotingScreen
from waypost.promotions.placing import place_promotions


@job(
    "Choose the trips that screens promote", every=timedelta(hours=1), only_if=PromotingScreen.objects.exists
)
def promote_trips(run: Run) -> None:
    place_promotions(run.progress)

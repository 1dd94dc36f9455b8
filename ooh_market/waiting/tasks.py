from datetime import timedelta

from ooh_market.waiting import offers
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Offer freed faces to those who wait", every=timedelta(minutes=5), only_if=lambda: bool(offers.ready()))
def offer_freed_faces(run: Run) -> None:
    offers.offer_freed_faces()

from datetime import timedelta

from ooh_market.fulfilment import make_goods, pace_warnings
from ooh_market.fulfilment.tallies import sold_lines
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Check delivery against the promise", every=timedelta(hours=1), only_if=lambda: sold_lines().exists())
def check_delivery(run: Run) -> dict[str, int]:
    pace_warnings.check_paces()
    return {"behind": pace_warnings.warn_of_slow_lines(), "make_goods": len(make_goods.find_make_goods())}

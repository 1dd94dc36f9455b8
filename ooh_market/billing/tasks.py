from datetime import date, timedelta

from ooh_market.billing import make_goods, pace_warnings
from ooh_market.billing.invoicing import issue_invoice
from ooh_market.billing.tallies import sold_lines
from ooh_market.contracts.models import Contract
from waypost.errors import Conflict
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Check delivery against the promise", every=timedelta(hours=1), only_if=lambda: sold_lines().exists())
def check_delivery(run: Run) -> dict[str, int]:
    return {"behind": pace_warnings.warn_of_slow_lines(), "make_goods": len(make_goods.find_make_goods())}


@job("Issue invoices through {through}")
def issue_invoices(run: Run, through: str, contract_ids: list[int]) -> None:
    contracts = Contract.objects.filter(pk__in=contract_ids).order_by("pk")
    for done, contract in enumerate(contracts):
        run.progress(done / len(contracts), str(contract))
        try:
            run.log(f"{issue_invoice(contract, date.fromisoformat(through))} for {contract}.")
        except Conflict as nothing_left:
            run.log(str(nothing_left))

from datetime import date, timedelta

from ooh_market.billing import accruals, invoicing, previews
from ooh_market.billing.models import CreditWatch
from waypost.core.batches import batched, giving_way
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job(
    "Work out the billing run",
    every=timedelta(hours=6),
    only_if=lambda: previews.needs_a_job(previews.usual_through()),
)
def preview_billing(run: Run, through: str | None = None) -> dict[str, int]:
    day = date.fromisoformat(through) if through else previews.usual_through()
    return {"contracts": previews.store_preview(day, lambda done: run.progress(done, f"Through {day}"))}


@job("Look for credits that are owed", every=timedelta(minutes=10), only_if=previews.watches_too_many)
def check_credits(run: Run) -> None:
    watched = CreditWatch.objects.values_list("pk", flat=True)
    for batch in giving_way(batched(list(watched), accruals.CONTRACTS_A_TRANSACTION)):
        accruals.accrue_contracts(batch)


@job("Issue invoices through {through}")
def issue_invoices(run: Run, through: str, contract_ids: list[int]) -> dict[str, str]:
    done = issued = 0
    for taken, invoices in invoicing.issue_in_batches(contract_ids, date.fromisoformat(through)):
        if invoices:
            run.log(f"Issued {invoicing.numbers_of(invoices)}.")
        done, issued = done + taken, issued + len({pk for each in invoices for pk in each.contract_ids()})
        run.progress(done / len(contract_ids), f"{done:,} of {len(contract_ids):,} contracts")
    rest = f" The other {done - issued:,} had nothing left to bill." if issued < done else ""
    return {"verdict": f"Invoiced {issued:,} of {done:,} contracts.{rest}"}

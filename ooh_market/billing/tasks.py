from datetime import date, timedelta

from ooh_market.billing import invoicing, make_goods, pace_warnings, previews
from ooh_market.billing.tallies import sold_lines
from waypost.core.batches import batched, giving_way
from waypost.jobs.queue import job
from waypost.jobs.runs import Run

INVOICES_A_TRANSACTION = 50


@job("Check delivery against the promise", every=timedelta(hours=1), only_if=lambda: sold_lines().exists())
def check_delivery(run: Run) -> dict[str, int]:
    pace_warnings.check_paces()
    return {"behind": pace_warnings.warn_of_slow_lines(), "make_goods": len(make_goods.find_make_goods())}


@job(
    "Work out the billing run",
    every=timedelta(hours=6),
    only_if=lambda: previews.needs_a_job(previews.last_month_end()),
)
def preview_billing(run: Run, through: str | None = None) -> dict[str, int]:
    day = date.fromisoformat(through) if through else previews.last_month_end()
    return {"contracts": previews.store_preview(day, lambda done: run.progress(done, f"Through {day}"))}


@job("Issue invoices through {through}")
def issue_invoices(run: Run, through: str, contract_ids: list[int]) -> dict[str, str]:
    done = issued = 0
    for batch in giving_way(batched(sorted(contract_ids), INVOICES_A_TRANSACTION)):
        run.progress(done / len(contract_ids), f"{done:,} of {len(contract_ids):,} contracts")
        if invoices := invoicing.issue_invoices(batch, date.fromisoformat(through)):
            run.log(f"Issued {invoicing.numbers_of(invoices)}.")
        done, issued = done + len(batch), issued + len(invoices)
    rest = f" The other {done - issued:,} had nothing left to bill." if issued < done else ""
    return {"verdict": f"Invoiced {issued:,} of {done:,} contracts.{rest}"}

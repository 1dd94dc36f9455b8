"""Which contracts a billing run would invoice, and for how much.

That takes every line since going live, so with many of them a job works it out and it is kept, with its time.
It only lists contracts and totals them: the invoices that are shown or issued are always drafted afresh.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from decimal import Decimal

from django.db.models import Max
from django.utils import timezone

from billboards.occupancy.windows import DAY
from ooh_market.billing.drafts import Draft, billable_contracts, billable_lines, draft_invoices, due_by
from ooh_market.billing.models import CreditWatch, Invoice, InvoiceLine, StoredPreview
from ooh_market.contracts.models import Billing, BillingTerms
from ooh_market.fulfilment.tallies import CONTRACTS_AT_ONCE
from waypost.core.batches import batched
from waypost.core.models import Installation
from waypost.jobs.models import Job
from waypost.jobs.queue import enqueue

FEW = 100  # lines or contracts, which a page can work out while its reader waits
AFRESH = 25  # contracts that a search finds: the link from Today must show one that was just booked
FRESH_FOR = timedelta(minutes=5)
KEPT_FOR = timedelta(days=1)

Nets = dict[int, Decimal | None]
"""Before tax and less credits, by contract id. None where all that was delivered has no price."""


@dataclass(frozen=True)
class Preview:
    nets: Nets
    as_of: datetime | None = None
    """None if it was worked out just now."""
    is_stale: bool = False


def usual_through() -> date:
    """An operator who bills in advance bills up to today, and any other up to the end of last month."""
    today = Installation.current().today()
    return today if BillingTerms.current().billing == Billing.ADVANCE else today.replace(day=1) - DAY


def needs_a_job(through: date) -> bool:
    return billable_lines(due_by(through)).order_by()[FEW:].exists()


def watches_too_many() -> bool:
    return CreditWatch.objects.all()[FEW:].exists()


def credits_owed() -> list[Draft]:
    """Worked out now, with no invoice in them. Past a few, `check_credits` weeds out those that owe none."""
    return draft_invoices(date.min, _watched())


def _watched() -> list[int]:
    return list(CreditWatch.objects.order_by("-since").values_list("pk", flat=True)[:FEW])


def read_preview(through: date, only: set[int] | None = None) -> Preview | None:
    """Of all contracts, or those with these ids. None while there are many, until a job has stored one."""
    if only is not None and len(only) <= AFRESH:
        return Preview(_nets(through, only))
    whole = _whole_preview(through)
    if whole is None or only is None:
        return whole
    return replace(whole, nets={pk: net for pk, net in whole.nets.items() if pk in only})


def _whole_preview(through: date) -> Preview | None:
    stored = StoredPreview.objects.filter(through=through).first()
    if stored is None:
        if needs_a_job(through):
            return None
        return Preview(_nets(through, [*billable_contracts(through), *_watched()]))
    since = InvoiceLine.objects.filter(invoice__gt=stored.last_invoice_id).exclude(contract=None).order_by()
    invoiced = list(since.values_list("contract", flat=True).distinct()[: FEW + 1])
    if len(invoiced) > FEW:
        return None
    nets: Nets = {pk: net and Decimal(net) for pk, net in stored.nets}
    if changed := invoiced + _watched():
        for pk in changed:
            nets.pop(pk, None)
        nets = dict(sorted((nets | _nets(through, changed)).items()))
    return Preview(nets, stored.as_of, bool(invoiced) or stored.as_of < timezone.now() - FRESH_FOR)


def ask_for_preview(through: date) -> Job:
    """The job that is on it. One that has just failed or was cancelled is not replaced by itself."""
    arguments = {"through": through.isoformat()}
    lately = Job.objects.exclude(finished_at__lt=timezone.now() - FRESH_FOR)
    latest = lately.filter(kind="preview_billing", arguments=arguments).first()
    return (
        latest
        if latest and latest.status != Job.Status.SUCCEEDED
        else enqueue("preview_billing", **arguments)
    )


def start_afresh(through: date) -> None:
    StoredPreview.objects.filter(through=through).delete()
    if needs_a_job(through):
        enqueue("preview_billing", through=through.isoformat())


def store_preview(through: date, progress: Callable[[float], None] = lambda _: None) -> int:
    """Gives the number of contracts in it."""
    as_of, last_invoice_id = timezone.now(), Invoice.objects.aggregate(last=Max("pk"))["last"] or 0
    ids = {*billable_contracts(through), *CreditWatch.objects.values_list("pk", flat=True)}
    batches = list(batched(sorted(ids), CONTRACTS_AT_ONCE))
    nets: Nets = {}
    for done, contract_ids in enumerate(batches):
        progress(done / len(batches))
        nets |= _nets(through, contract_ids)
    figures = {
        "as_of": as_of,
        "last_invoice_id": last_invoice_id,
        "nets": [(pk, None if net is None else str(net)) for pk, net in sorted(nets.items())],
    }
    StoredPreview.objects.update_or_create(through=through, defaults=figures)
    StoredPreview.objects.filter(as_of__lt=as_of - KEPT_FOR).delete()
    return len(nets)


def _nets(through: date, contract_ids: Iterable[int] | None) -> Nets:
    drafts = draft_invoices(through, contract_ids)
    return {draft.contract.pk: draft.net if draft.is_due else None for draft in drafts}

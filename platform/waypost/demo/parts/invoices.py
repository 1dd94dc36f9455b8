"""Invoices for the first month and for contracts that have ended since. The rest await the next run."""

from collections import defaultdict
from datetime import date, timedelta

from auditlog.context import disable_auditlog
from django.db import transaction
from django.db.models import Max, Min

from billboards.delivery.models import Posting
from billboards.delivery.postings import record_posting
from billboards.occupancy.windows import DAY
from ooh_market.billing.corrections import issue_credit_note
from ooh_market.billing.invoicing import issue_invoices
from ooh_market.billing.models import Invoice, InvoiceSettings
from ooh_market.billing.payments import record_payment
from ooh_market.billing.previews import store_preview, usual_through
from ooh_market.contracts.models import Contract
from ooh_market.fulfilment.make_goods import find_make_goods
from ooh_market.fulfilment.pace_warnings import check_paces
from waypost.core.batches import batched
from waypost.core.money import round_money
from waypost.demo.context import Demo
from waypost.demo.parts.artwork import go_live
from waypost.ledger.accruing import post_accrued

ORDER = 90
MOST_INVOICES = 250  # at the demo's own scale
ISSUED_TOGETHER = 100


def seed_history(demo: Demo) -> None:
    random = demo.random("invoices")
    InvoiceSettings(payment_details="This is a demo: pay nothing. Your bank details would stand here.").save()
    month_end = (go_live(demo) + timedelta(days=31)).replace(day=1) - DAY
    contracts = Contract.objects.filter(status=Contract.Status.BOOKED)
    spans = contracts.annotate(first=Min("lines__start"), last=Max("lines__end")).filter(
        last__gte=go_live(demo)
    )
    runs = [(month_end, each.pk) for each in spans if each.first <= month_end]
    runs += [(each.last, each.pk) for each in spans if month_end < each.last < demo.today - DAY]
    by_day: dict[date, list[int]] = defaultdict(list)
    for through, contract_id in sorted(runs)[: MOST_INVOICES * demo.scale]:
        by_day[through].append(contract_id)
    for through, contract_ids in by_day.items():
        for batch in batched(contract_ids, ISSUED_TOGETHER):
            with disable_auditlog(), transaction.atomic():
                for invoice in issue_invoices(batch, through, issued_on=through + DAY):
                    if (paid_on := through + int(random.gamma(4, 5) + 2) * DAY) <= demo.today:
                        record_payment(invoice, invoice.total, paid_on, "Bank transfer")
    _overbill()
    # What the timetable's jobs keep up from here on.
    find_make_goods()
    check_paces()
    post_accrued()
    store_preview(usual_through())


def _overbill() -> None:
    """A poster turns out to have gone up two days late, so a credit is owed. A paid invoice is credited."""
    paid = Invoice.objects.exclude(payments=None)
    posters = Posting.objects.filter(
        flight__line__invoice_lines__invoice__in=paid,
        flight__line__invoice_lines__quantity__gt=7,
        removed_on__isnull=False,
    )
    if late := posters.order_by("pk").first():
        record_posting(late.flight, late.posted_on + 2 * DAY)
    if invoice := paid.first():
        issue_credit_note(invoice, round_money(invoice.net / 10), "The lights were out for three nights")

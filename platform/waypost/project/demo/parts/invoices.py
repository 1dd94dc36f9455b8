"""Invoices for the first month and for contracts that have ended since. The rest await the next run."""

from contextlib import suppress
from datetime import timedelta

from auditlog.context import disable_auditlog
from django.db import transaction
from django.db.models import Max, Min

from billboards.delivery.promise import DAY
from ooh_market.billing.invoicing import issue_invoice, record_payment
from ooh_market.billing.make_goods import find_make_goods
from ooh_market.billing.models import InvoiceSettings
from ooh_market.contracts.models import Contract
from waypost.errors import Conflict
from waypost.project.demo.context import Demo
from waypost.project.demo.parts.artwork import go_live

ORDER = 90
MOST_INVOICES = 250


def seed_history(demo: Demo) -> None:
    random = demo.random("invoices")
    InvoiceSettings(payment_details="This is a demo: pay nothing. Your bank details would stand here.").save()
    month_end = (go_live(demo) + timedelta(days=31)).replace(day=1) - DAY
    contracts = Contract.objects.filter(status=Contract.Status.BOOKED).select_related("advertiser")
    spans = contracts.annotate(first=Min("lines__start"), last=Max("lines__end")).filter(
        last__gte=go_live(demo)
    )
    runs = [(month_end, each) for each in spans if each.first <= month_end]
    runs += [(each.last, each) for each in spans if month_end < each.last < demo.today - DAY]
    for through, contract in sorted(runs, key=lambda run: (run[0], run[1].pk))[:MOST_INVOICES]:
        paid_on = through + int(random.gamma(4, 5) + 2) * DAY
        with disable_auditlog(), suppress(Conflict), transaction.atomic():
            invoice = issue_invoice(contract, through, issued_on=through + DAY)
            if paid_on <= demo.today:
                record_payment(invoice, invoice.total, paid_on, "Bank transfer")
    find_make_goods()

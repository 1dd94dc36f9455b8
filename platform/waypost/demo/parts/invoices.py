"""Invoices for the first month, for contracts that have ended since, and in advance. More await a run."""

from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal

from auditlog.context import disable_auditlog
from django.db import transaction
from django.db.models import Max, Min

from billboards.delivery.models import Posting
from billboards.delivery.postings import record_posting
from billboards.occupancy.windows import DAY
from ooh_market.advertisers.models import Advertiser
from ooh_market.billing.corrections import issue_credit_note
from ooh_market.billing.invoicing import Written, issue_invoices, write_invoice
from ooh_market.billing.models import Invoice, InvoiceSettings, Payment, Unsent
from ooh_market.billing.payments import enter
from ooh_market.billing.previews import store_preview, usual_through
from ooh_market.contracts.charges import add_charge
from ooh_market.contracts.models import Billing, Charge, Contract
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
IN_ADVANCE = 12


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
                    if (day := through + int(random.gamma(4, 5) + 2) * DAY) <= demo.today:
                        enter(
                            Payment(invoice=invoice, amount=invoice.total, day=day, reference="Bank transfer")
                        )
    _overbill()
    _bill_in_advance(demo)
    Unsent.objects.filter(pk__lt=Invoice.objects.aggregate(last=Max("pk"))["last"] - 1).delete()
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


def _bill_in_advance(demo: Demo) -> None:
    """The latest orders, three of them through an agency. One's instalment is left to issue."""
    latest = (
        Contract.objects.filter(status=Contract.Status.BOOKED, invoice_lines=None, agency=None)
        .annotate(first=Min("lines__start"), last=Max("lines__end"))
        .filter(first__range=(go_live(demo), demo.today), last__gt=demo.today)
    )
    ids = list(latest.order_by("-first", "pk").values_list("pk", flat=True)[: IN_ADVANCE * demo.scale])
    agency = Advertiser.objects.create(
        name="Signal Hill Media",
        postal_address="20 Example Street\nSan Francisco, CA",
        is_agency=True,
        has_one_invoice=True,
        commission_percent=15,
        payment_days=60,
    )
    agency.contacts.create(name="Accounts", email="accounts@signal-hill.example.com", is_accounts=True)
    Contract.objects.filter(pk__in=ids).update(
        billing=Billing.ADVANCE, notice_days=28, cancellation_percent=50
    )
    for number, pk in enumerate(ids[1:4]):
        terms = {"commission_percent": 15, "payment_days": 60, "po": f"SH-{4410 + number}"}
        Contract.objects.filter(pk=pk).update(agency=agency, **terms)
    for contract in Contract.objects.filter(pk__in=ids[2:6]):
        add_charge(contract, Charge.Kind.INSTALLATION, Decimal(180), tax_percent=Decimal("8.625"), by=None)
    write_invoice(agency, "Artwork for three campaigns", [Written("Design, six hours", Decimal(540))])
    issue_invoices(ids[1:], demo.today)

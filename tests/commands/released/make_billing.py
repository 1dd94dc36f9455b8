"""Makes a release's database, and notes what that release says of it. To remake the files beside this one:

    git worktree add /tmp/0.2.0 6c33dbf    # 0.1.0 is eadc41a
    WAYPOST_DATA=$(mktemp -d) python /tmp/0.2.0/manage.py shell -c "$(cat make_billing.py)"

It writes billing.sql.gz and billing.json to the current folder; name them after the release.
"""

import gzip
import json
from datetime import date, timedelta
from decimal import Decimal
from io import BytesIO
from pathlib import Path

from django.db import connection
from pypdf import PdfReader

from billboards.creatives.models import Creative
from billboards.delivery.models import day_start
from billboards.delivery.plays import PlayReport, record_plays
from billboards.delivery.postings import record_posting
from billboards.inventory.models import Face
from ooh_market.advertisers.models import Advertiser
from ooh_market.billing import invoicing
from ooh_market.billing.documents import invoice_pdf
from ooh_market.billing.drafts import draft_invoices
from ooh_market.billing.models import Invoice
from ooh_market.contracts.changes import cancel
from ooh_market.contracts.flights import save_with_flights
from ooh_market.contracts.models import Contract, ContractLine
from waypost.core.models import Installation

Installation(legal_name="Harbour Outdoor", go_live=date(2026, 2, 1)).save()
today, march, april = Installation.current().today(), date(2026, 3, 1), date(2026, 4, 30)
advertiser = Advertiser.objects.create(name="Acme")


def sold(reference, price, start=march, end=april, face=None, posted=True, **terms):
    contract = Contract.objects.create(
        reference=reference, advertiser=advertiser, status="booked", tax_percent=Decimal("8.25")
    )
    face = Face.objects.create(code=reference, **face or {})
    line = ContractLine(contract=contract, face=face, start=start, end=end, price=Decimal(price), **terms)
    save_with_flights([line])
    if posted:
        record_posting(line.flight, start)
    return line


def bill(line, through=april):
    return invoicing.issue_invoice(line.contract, through, issued_on=min(through + timedelta(1), today))


def correct(line, price):
    line.price = Decimal(price)
    save_with_flights([line])


paid = bill(sold("PAID", "1000.01", production_charge=Decimal(200)))
invoicing.record_payment(paid, paid.total, date(2026, 5, 9), "Transfer")
invoicing.issue_credit_note(paid, Decimal("33.33"), "Goodwill")
invoicing.record_payment(paid, Decimal(-10), date(2026, 5, 12), "Refund")
invoicing.record_payment(
    bill(sold("HALF-BILLED", 6100), date(2026, 3, 31)), Decimal("0.10"), date(2072, 1, 1)
)
wrong = bill(sold("CANCELLED-INVOICE", 500))
invoicing.record_payment(wrong, Decimal(100), date(2026, 5, 2))
invoicing.cancel_invoice(wrong, "Wrong address")
bill(sold("OPEN", 900, date(2025, 11, 1), None, price_period="month"), date(2026, 3, 10))
sold("HISTORY", 700, date(2025, 6, 1), date(2025, 6, 30), posted=False)
sold("NEVER-POSTED", 700, posted=False)

screen = sold(
    "SCREEN", 610, face={"kind": "digital", "slots": 6, "opens_at": 10, "closes_at": 11}, posted=False
)
creative = Creative.objects.create(code="AD", owner=screen.flight.owner, status="approved")
screen.flight.creatives.add(creative)
for days, plays in ((0, 60), (1, 17), (9, 41)):
    opens = day_start(march + timedelta(days), screen.face.zone) + timedelta(hours=10)
    record_plays(
        screen.face, [PlayReport(creative.pk, opens + timedelta(minutes=n), 10) for n in range(plays)]
    )
bill(screen, date(2026, 3, 2))

overbilled, repaid = sold("OVERBILLED", 3150), sold("CREDITED-BY-HAND", 7000)
bill(overbilled)
correct(overbilled, 3050)
invoicing.issue_credit_note(bill(repaid), Decimal(3000), "The price was 4,000")
correct(repaid, 4000)
stopped = sold("STOPPED", 1000, today - timedelta(4), today + timedelta(5))
bill(stopped, today)
cancel(stopped.contract, by=None)

said = {
    "invoices": {
        each.number: {
            "figures": [f"{figure:.2f}" for figure in (each.total, each.paid, each.credited, each.balance)],
            "pdf": " ".join(PdfReader(BytesIO(invoice_pdf(each))).pages[0].extract_text().split()),
        }
        for each in Invoice.objects.with_balance()
    },
    "billable": {each.contract.reference: f"{each.net:.2f}" for each in draft_invoices(april)},
}
Path("billing.json").write_text(json.dumps(said, indent=1) + "\n")
Path("billing.sql.gz").write_bytes(gzip.compress("\n".join(connection.connection.iterdump()).encode()))

"""An agency's brief, all the way to money in the bank and the accountant's file.

Two faces at $625 a week for eight weeks are $10,000. Less 10%, less 15% commission, that is $7,650.
With $800 of production and 8.625% tax, the order is $9,178.81. The first four weeks are half of the media,
$3,825, and all of the production: $4,625, with $398.91 of tax, or $5,023.91.
"""

import csv
import io
import re
from collections import Counter
from decimal import Decimal
from hashlib import sha256
from pathlib import Path
from zipfile import ZipFile

from playwright.sync_api import expect

from ooh_market.contracts.models import Terms
from ooh_market.orders.models import SignedOrder
from ooh_market.pricing.models import Discount
from tests.factories import day, make_advertiser, make_face, make_user
from waypost.core.models import Installation, Mail
from waypost.files.exporting import export_table


def mailed_link(address, part):
    return re.search(rf"/advertise/{part}/\S+", Mail.objects.to(address).first().body)[0]


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return Path(download.value.path()).read_bytes()


def test_from_a_brief_to_the_accountants_file(page, sign_in, stripe, settings, live_server):
    settings.MAP_TILES = ""
    Installation(tax_percent=Decimal("8.625"), public_address=live_server.url).save()
    Terms.objects.create(name="Usual", is_default=True, wording="Artwork is due a week ahead.")
    agency = make_advertiser(name="Northside Media", is_agency=True, commission_percent=15, payment_days=60)
    agency.contacts.create(email="buyer@example.com")
    agency.contacts.create(email="accounts@example.com", is_buyer=False, is_accounts=True)
    client = make_advertiser(name="Corner Bakery", agency=agency)
    Discount.objects.create(name="Regular", percent=10, advertiser=client)
    for north in (37.781, 37.785, 38.5):
        make_face(rate=625, production_charge=400, latitude=north, longitude=-122.41)

    sign_in(make_user(role="sales"))
    page.goto("/admin/")
    for click in (  # six clicks, with the last two below
        page.get_by_role("link", name="Proposals"),
        page.locator("a[href$='/brief/add/']").first,
        page.locator("#id_advertiser + .select2"),
    ):
        click.click()
    page.keyboard.type("Corner")
    page.get_by_role("option", name="Corner Bakery").click()
    typed = {"first": day(0), "last": day(55), "budget": 20_000, "places": "Main St, 37.78, -122.41"}
    for name, value in typed.items():
        page.fill(f"[name={name}]", str(value))
    page.locator("[name=_save]").click()
    plan = page.get_by_role("form", name="Best fit for the client")
    expect(plan).to_contain_text("$9,178.81")
    plan.get_by_role("button", name="Hold and send").click()
    expect(page.get_by_text("The proposal is sent to buyer@example.com.")).to_be_visible()

    page.context.clear_cookies()
    page.goto(mailed_link("buyer@example.com", "proposals"))
    read = saved(page, page.get_by_role("link", name="Download as PDF"))
    page.get_by_label("Your full name").fill("The buyer")
    page.get_by_label("Your email address").fill("buyer@example.com")
    page.get_by_label("PO number").fill("PO-4410")
    page.get_by_label("I may order").check()
    page.get_by_role("button", name="Accept and sign").click()
    expect(page.get_by_text("It is booked")).to_be_visible()
    assert SignedOrder.objects.get().sha256 == sha256(read).hexdigest()

    sign_in(finance := make_user(role="finance"))
    page.goto(f"/admin/billing/?through={day(0)}")
    page.get_by_role("button", name="Issue the ticked invoices").click()
    page.get_by_role("button", name="Yes, issue them").click()
    expect(page.get_by_role("link", name="INV-00001")).to_be_visible()

    page.context.clear_cookies()
    page.goto(mailed_link("accounts@example.com", "pay"))
    expect(page.get_by_text("To Northside Media, PO number PO-4410")).to_be_visible()
    page.get_by_role("button", name="Pay $5,023.91 by card").click()
    page.get_by_role("button", name="Pay", exact=True).click()
    expect(page.get_by_text("Nothing is left to pay")).to_be_visible()

    sign_in(finance)
    page.goto("/admin/accountant/")
    for name in ("first", "last"):
        page.fill(f"[name={name}]", str(day(0)))
    archive = ZipFile(io.BytesIO(saved(page, page.get_by_role("button", name="Download"))))
    table = archive.read("xero_invoices-1.csv").decode("utf-8-sig").replace("*", "")
    rows = list(csv.DictReader(io.StringIO(table)))
    assert {(row["ContactName"], row["InvoiceNumber"]) for row in rows} == {("Northside Media", "INV-00001")}
    assert sum(Decimal(row["Quantity"]) * Decimal(row["UnitAmount"]) for row in rows) == 4625
    assert sum(Decimal(row["TaxAmount"]) for row in rows) == Decimal("398.91")

    columns, legs = export_table("journal")
    books = Counter()
    for leg in (dict(zip(columns, each, strict=True)) for each in legs):
        books[leg["account"]] += (leg["debit"] or 0) - (leg["credit"] or 0)
    assert (books["receivable"], books["tax"]) == (0, Decimal("-398.91"))
    assert books["cash"] + books["fees"] == Decimal("5023.91")

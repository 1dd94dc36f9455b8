"""Billing in advance and by hand, in Chromium."""

from decimal import Decimal

import pytest
from playwright.sync_api import expect

from ooh_market.billing.models import Invoice
from tests.factories import day, make_advertiser, make_contract, make_face, make_user

pytestmark = pytest.mark.django_db(transaction=True)


def fits_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 844})
    boxes = page.locator("html, .table-scroll")
    overflows = boxes.evaluate_all("boxes => boxes.some(box => box.scrollWidth > box.clientWidth)")
    page.set_viewport_size({"width": 1440, "height": 900})
    return not overflows


def test_a_charge_is_added_and_billed_with_an_agencys_first_instalment(page, sign_in):
    agency = make_advertiser(name="Harbour Media Partners", is_agency=True)
    terms = {
        "billing": "advance",
        "agency": agency,
        "commission_percent": 15,
        "po": "PO-77",
        "tax_percent": 10,
    }
    client = make_advertiser(name="Seven Hills Coffee Roasters")
    contract = make_contract(
        make_face(), day(0), day(83), client, contract=terms, price=9000, production_charge=800
    )
    sign_in(make_user(role="owner"))
    page.goto(f"/admin/deals/{contract.pk}/")
    page.get_by_role("main").get_by_role("link", name="Billing", exact=True).click()
    page.get_by_text("Add a charge").click()
    page.get_by_label("Amount before tax").fill("150")
    page.get_by_label("Tax (%)").fill("0")
    page.get_by_role("button", name="See the new total").click()
    expect(page.get_by_role("row", name="New total")).to_contain_text("$9,445.00")
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_role("row", name="Now, in the billing run")).to_contain_text("$3,500.00")
    assert fits_a_phone(page)
    page.get_by_role("link", name="Now, in the billing run").click()
    expect(page.get_by_text("To Harbour Media Partners")).to_be_visible()
    assert fits_a_phone(page)
    page.get_by_role("button", name="Issue the ticked invoices").click()
    page.get_by_role("button", name="Yes, issue them").click()
    page.get_by_role("link", name="INV-00001").click()
    expect(page.get_by_role("row", name="Still owed")).to_contain_text("$3,835.00")
    assert fits_a_phone(page)


def test_an_invoice_is_written_by_hand(page, sign_in):
    make_advertiser(name="Lantern Books")
    sign_in(make_user(role="finance"))
    page.goto("/admin/ooh_market/invoice/")
    page.get_by_role("link", name="Write an invoice").click()
    page.locator(".select2").first.click()
    page.get_by_role("option", name="Lantern Books").click()
    page.get_by_label("For", exact=True).fill("Artwork for spring")
    for number, (text, amount, tax) in enumerate(
        [("Design", "300", "10"), ("Print", "90", "0"), ("Courier", "12.50", "0")], 1
    ):
        line = page.get_by_role("group", name=f"Line {number}")
        if number == 3:
            page.get_by_role("button", name="Add a line").click()
        line.get_by_label("Description").fill(text)
        line.get_by_label("Before tax").fill(amount)
        line.get_by_label("Tax (%)").fill(tax)
    page.get_by_role("button", name="Add a line").click()
    expect(page.get_by_role("group", name="Line 4")).to_be_visible()
    assert fits_a_phone(page)
    page.get_by_role("button", name="Issue the invoice").click()
    page.get_by_role("button", name="Yes, issue the invoice").click()
    expect(page.get_by_text("Issued INV-00001")).to_be_visible()
    assert Invoice.objects.get().total == Decimal("432.50")

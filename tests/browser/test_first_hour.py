"""From an empty installation to an invoice, with nothing but a browser and two spreadsheets."""

from playwright.sync_api import expect

from billboards.delivery.models import Posting
from ooh_market.billing.models import Invoice
from ooh_market.contracts.models import Contract
from tests.factories import PASSWORD, day
from tests.support import run_queued_jobs
from waypost.console import first_run

FACES = "Code;Name;Weekly rate\n" + "".join(f"W{n:03};Ring {n};350,00 €\n" for n in range(300))
CONTRACTS = "Advertiser;Face;Start;End;Price\n" + "".join(
    f"Firma {n};W{n:03};{day(-10):%d.%m.%Y};{day(17):%d.%m.%Y};1.400,00\n" for n in range(40)
)


def test_set_up_import_book_and_invoice(page):
    def press(button):
        with page.expect_navigation():
            page.get_by_role("button", name=button, exact=True).click()
        run_queued_jobs()

    def open_step(name):
        form = page.locator(f"form:has([name=step][value={name}])")
        form.evaluate("form => form.closest('details')?.setAttribute('open', '')")
        return form

    def take(form):
        with page.expect_navigation():
            form.locator("button").click()

    page.goto(first_run.path())
    page.get_by_label("Email").fill("owner@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    press("Continue to set-up")
    page.get_by_label("Legal name").fill("Plakat GmbH")
    page.get_by_label("Tax percent").fill("19")
    for label, value in {"Time zone": "UTC", "Locale": "de_DE", "Currency": "EUR"}.items():
        page.get_by_label(label).select_option(value)
    page.get_by_label("We run a trip site").uncheck()
    press("Save")
    expect(page.get_by_role("link", name="Import your faces")).to_be_visible()
    expect(page.get_by_role("link", name="Import your trips")).to_have_count(0)

    for kind, content in (("faces", FACES), ("contracts", CONTRACTS)):
        page.goto(f"/admin/files/?kind={kind}")
        page.set_input_files(
            "[name=file]", {"name": "a.csv", "mimeType": "text/csv", "buffer": content.encode("cp1252")}
        )
        press("Upload and preview")
        page.reload()
        press("Import")
    assert Contract.objects.count() == 40

    client = Contract.objects.earliest("pk").advertiser
    page.goto(f"/admin/ooh_market/contract/add/?advertiser={client.pk}")
    press("Save")
    adding = open_step("addfaces")
    for label, value in {"Face codes": "w299", "First day": day(0), "Last day": day(6)}.items():
        adding.get_by_label(label).fill(str(value))
    take(adding)
    take(open_step("accept"))
    booked = Contract.objects.get(lines__face__code="W299", status="booked")

    page.goto("/admin/postings/?q=W299")
    take(page.locator(f"form[action*='/postings/{booked.lines.get().flight_id}/']"))
    assert Posting.objects.filter(flight__line__contract=booked).exists()
    page.goto(f"/admin/billing/?through={day(0)}&q={booked.reference}")
    page.get_by_role("button", name="Issue the ticked invoices").click()
    press("Yes, issue them")
    invoice = Invoice.objects.get(contract=booked)
    assert (str(invoice.net), str(invoice.total), invoice.currency) == ("350.00", "416.50", "EUR")

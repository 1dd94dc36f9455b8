"""From booking to invoice in Chromium, with a screen that loses its network on the way."""

import time
from decimal import Decimal
from pathlib import Path

import pytest
from playwright.sync_api import expect

from billboards.delivery.models import Play, SetAsidePlay
from ooh_market.billing.models import InvoiceLine
from ooh_market.contracts.models import BillingTerms
from tests.billboards.delivery.helpers import pdf_text, picture
from tests.billboards.players.support import address_for
from tests.browser.test_player import queue_when
from tests.factories import day, make_advertiser, make_screen, make_user

pytestmark = pytest.mark.django_db(transaction=True)


def play_through_an_outage(page, face):
    """Gives the starts of the plays that the device itself logged while it was offline."""
    page.goto(address_for(face))
    queue_when(page, face, bool)
    page.evaluate("navigator.serviceWorker.ready")
    page.context.set_offline(True)
    page.reload()
    reloaded = time.time()
    logged = set(queue_when(page, face, lambda starts: sum(start > reloaded for start in starts) >= 2))

    # The first upload is stored but its answer is lost, so the device sends every play twice.
    page.route("**/plays", lambda route: (route.fetch(), route.abort()), times=1)
    with page.expect_event("requestfailed", lambda request: request.url.endswith("/plays")):
        page.context.set_offline(False)
    page.reload()
    queue_when(page, face, lambda starts: logged.isdisjoint(starts))
    page.goto("about:blank")
    return logged


def test_each_play_is_in_the_report_and_on_the_invoice_exactly_once(page, sign_in):
    BillingTerms(billing="delivered").save()
    # One slot of two is 43,200 plays a day, so a play costs ten cents.
    face = make_screen(slots=2, spot_seconds=1, rate=Decimal(4320), rate_period="day")
    advertiser = make_advertiser()
    buyer, operator = make_user(advertiser), make_user(role="owner")

    sign_in(buyer)
    page.goto(f"/advertise/faces/{face.pk}/?first={day(0)}&last={day(6)}")
    with page.expect_navigation():
        page.get_by_role("button", name=f"Book {face.title}").click()
    contract = advertiser.contracts.get()
    page.goto(f"/advertise/contracts/{contract.pk}/artwork/")
    page.set_input_files(
        "[name=file]", {"name": "Spring.png", "mimeType": "image/png", "buffer": picture().read()}
    )
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("img", name="Spring")).to_have_js_property("naturalWidth", 160)

    sign_in(operator)
    page.goto(f"/admin/deals/{contract.pk}/")
    with page.expect_navigation():
        page.get_by_role("button", name="Accept as a contract").click()
    page.goto("/admin/artwork/")
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_text("Nothing awaits approval")).to_be_visible()

    logged = play_through_an_outage(page, face)

    page.goto(f"/admin/billing/?through={day(0)}")
    starts = [start.timestamp() for start in Play.objects.values_list("start", flat=True)]
    plays = len(set(starts))
    assert logged <= set(starts)
    assert (len(starts), SetAsidePlay.objects.count()) == (plays, 0)
    page.get_by_role("button", name="Issue the ticked invoices").click()
    page.get_by_role("button", name="Yes, issue them").click()
    expect(page.get_by_role("link", name="INV-00001")).to_be_visible()
    line = InvoiceLine.objects.get()
    assert (line.quantity, line.amount) == (plays, plays * Decimal("0.10"))

    sign_in(buyer)
    page.goto(f"/advertise/contracts/{contract.pk}/delivery/")
    expect(page.locator("#plays")).to_have_text(str(plays))
    page.goto("/advertise/invoices/")
    with page.expect_download() as download:
        page.get_by_role("link", name="INV-00001", exact=True).click()
    assert f"Spring: {plays} " in pdf_text(Path(download.value.path()).read_bytes())

from playwright.sync_api import expect

from ooh_market.contracts.models import Contract
from tests.factories import PASSWORD, make_face, make_screen, make_user
from tests.ooh_market.shopping import link_mailed_to


def test_from_sign_up_to_contract(page, sign_in, settings):
    settings.EMAIL_BACKEND = "waypost.core.mail.OutboxBackend"
    place = {"area": "Docks", "latitude": 37.78, "longitude": -122.41}
    make_face(name="Pier Road", rate=500, production_charge=100, weekly_impressions=50_000, **place)
    make_screen(name="Ferry Hall", rate=100, weekly_impressions=60_000, **place)

    def press(name):
        with page.expect_navigation():
            page.get_by_role("button", name=name).click()

    page.goto("/advertise/")
    page.get_by_role("link", name="See prices and free dates").click()
    page.get_by_label("Business name").fill("Corner Bakery")
    page.get_by_label("Where your customers are").select_option("Docks")
    page.fill("[name=email]", "bakery@example.com")
    page.fill("[name=password1]", PASSWORD)
    press("Create the account")
    page.goto(link_mailed_to("bakery@example.com"))
    press("Confirm")

    page.goto("/advertise/")
    press("Add to plan: Pier Road")
    page.get_by_role("link", name="Find faces").click()
    page.locator(".map").click(position={"x": 200, "y": 300})
    press("Search near here")
    expect(page.get_by_text("km away")).to_have_count(2)
    press("Add to plan: Ferry Hall")
    expect(page.locator(".plan-bar dd")).to_have_text(["2", "$2,500.00", "240,000", "$10.00"])
    page.get_by_role("link", name="Review plan").click()
    press("Request booking")
    expect(page.get_by_text("We have your request")).to_be_visible()

    contract = Contract.objects.get()
    sign_in(make_user(role="sales"))
    page.goto(f"/admin/deals/{contract.pk}/")
    page.get_by_role("link", name="Approve Corner Bakery").click()
    press("Approve")
    page.goto(f"/admin/deals/{contract.pk}/")
    press("Accept as a contract")

    sign_in(contract.advertiser.memberships.get().user)
    page.goto(contract.get_absolute_url())
    expect(page.get_by_text("Booked", exact=True)).to_be_visible()
    expect(page.locator(".grand dd")).to_have_text("$2,500.00")

from playwright.sync_api import expect

from ooh_market.pricing.models import Season
from tests.factories import day, make_face, make_user
from tests.ooh_market.shopping import booked


def test_an_extension_is_priced_before_it_is_asked_for_and_before_it_is_confirmed(page, sign_in):
    contract = booked(make_face(name="Pier Road", rate=1200), 1, 28)
    Season.objects.create(name="Summer", first_day=day(36), last_day=day(60), percent=50)

    def press(name):
        with page.expect_navigation():
            page.get_by_role("button", name=name).click()

    sign_in(make_user(contract.advertiser))
    page.goto(contract.get_absolute_url())
    page.get_by_text("Extend, end early or cancel").click()
    page.get_by_label("New last day").fill(str(day(42)))
    press("Continue")
    expect(page.get_by_role("row", name="New total")).to_contain_text("$7,800.00")
    press("Ask for this change")

    sign_in(make_user(role="sales"))
    page.goto(f"/admin/deals/{contract.pk}/")
    page.get_by_text("Extend", exact=True).click()
    page.fill("[name=extend-last]", str(day(42)))
    press("See the new total")
    expect(page.get_by_role("row", name="Summer +50%")).to_contain_text("+$1,800.00")
    press("Confirm")
    assert contract.lines.get().price == 7800

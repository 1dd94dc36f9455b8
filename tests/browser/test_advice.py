from ooh_market.advice.models import Advice
from tests.browser.test_accessibility import violations
from tests.ooh_market.advice.support import make_market
from tests.support import run_job


def test_applying_all_advice_and_drafting_from_the_call_list(page, sign_in, owner, transactional_db):
    make_market()
    run_job("advise_on_prices")
    run_job("find_prospects")
    sign_in(owner)
    pages = ["/admin/rates/advice/backtest/", "/admin/proposals/calls/", "/admin/rates/advice/"]
    assert violations(page, pages) == []

    first = page.locator("section", has=page.get_by_role("button", name="Apply to")).first
    shown = first.locator("strong").first.inner_text()
    with page.expect_navigation():
        first.get_by_role("button", name="Apply to").click()
    page.goto("/admin/ooh_market/datedrate/")
    assert page.locator("#result_list tbody tr").count() == 2  # the six months, and from then on
    assert page.get_by_text(f"{shown} / week").count() == 2

    page.goto("/admin/rates/advice/")
    page.get_by_role("button", name="Apply all").click()
    page.get_by_role("button", name="Yes, change the rates").click()
    page.get_by_text("faces are changed").wait_for()
    assert not Advice.objects.to_apply().exists()

    page.goto("/admin/proposals/calls/?kind=vacancy")
    page.get_by_role("button", name="Draft proposal").first.click()
    page.wait_for_url(lambda address: "/calls/" not in address)
    assert "Harbour Road" in page.content()

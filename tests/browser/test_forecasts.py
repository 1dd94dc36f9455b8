from playwright.sync_api import expect

from tests.billboards.audience.counts import count, hours
from tests.factories import make_screen, make_user


def test_an_operator_reads_a_forecast_and_enters_an_event(transactional_db, page, sign_in):
    screen = make_screen(name="Pier", population=10_000)
    count(screen, hours("2026-01-05", 336), lambda local: 10 + local.hour)
    sign_in(make_user(role="traffic"))
    page.goto("/admin/audience/forecasts/")
    page.get_by_role("link", name="Pier").click()
    expect(page.locator(".week-map td.heat")).to_have_count(168)
    assert page.evaluate("Object.keys(Chart.instances).length") == 2

    page.get_by_role("link", name="All forecasts").click()
    page.get_by_role("link", name="Enter weather or an event").click()
    page.get_by_label("Event").fill("Regatta")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved 24 hours")).to_be_visible()

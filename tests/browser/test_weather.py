import pytest
from playwright.sync_api import expect

from billboards.audience.conditions import announce
from tests.billboards.support import at
from tests.billboards.weather.conftest import met  # noqa: F401
from tests.billboards.weather.stand_in import forecast
from tests.factories import make_screen
from tests.support import run_job

pytestmark = pytest.mark.django_db(transaction=True)


def test_an_owner_turns_the_feed_on_and_reads_an_areas_days(page, sign_in, owner, met):  # noqa: F811
    for area in ("Docks", "Old Town"):
        make_screen(area=area, latitude=59.91, longitude=10.75)
    make_screen(area="Airport")
    symbols = "clearsky_day", "partlycloudy_day", "lightrainshowers_day"
    met.publish(forecast(at(1), lambda hour: symbols[hour // 8 % 3], lambda hour: 8 + hour % 24 / 3))
    announce(at(2, 12), at(2, 18), weather="snow")
    sign_in(owner)
    page.goto("/admin/settings/")
    page.get_by_role("link", name="Weather feed").click()
    page.get_by_label("Fetch the weather").check()
    page.get_by_label("Your contact address").fill("ops@example.com")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("The weather feed is on")).to_be_visible()
    run_job("fetch_weather")
    page.reload()
    page.get_by_role("link", name="Docks").click()
    expect(page.get_by_role("cell", name="Snow")).to_contain_text("Entered")

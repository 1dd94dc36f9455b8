from io import BytesIO

import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from tests.billboards.players.support import address_for
from tests.factories import make_screen, make_trip, make_user
from tests.processes import eventually
from tests.support import run_queued_jobs


def test_a_code_on_the_player_leads_to_a_request_that_the_operator_can_trace(
    page, sign_in, live_server, settings
):
    settings.PUBLIC_ADDRESS = live_server.url
    screen, operator = make_screen(code="PLAZA"), make_user(role="trips")
    make_trip(name="Reef dive", category="Diving", price_min=80)
    sign_in(operator)
    page.goto("/admin/promotions/")
    page.get_by_label("Every pedestrian screen").check()
    with page.expect_navigation():
        page.get_by_role("button", name="Save, and make the artwork").click()
    run_queued_jobs()

    page.context.clear_cookies()
    page.goto(address_for(screen))
    [code] = eventually(lambda: zxingcpp.read_barcodes(Image.open(BytesIO(page.screenshot()))), 30)
    page.goto(code.text)
    expect(page.get_by_role("heading", level=1)).to_have_text("Reef dive")
    page.get_by_label("Your name").fill("A Traveller")
    page.get_by_label("Email").fill("traveller@example.com")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("We have your request")

    sign_in(operator)
    page.goto("/admin/promotions/")
    cells = page.get_by_role("row", name="PLAZA Reef dive").get_by_role("cell").all_inner_texts()
    assert (cells[4], cells[6]) == ("1", "1")  # scans and requests

"""An urgent message, from the operator's form to the screen."""

import pytest
from playwright.sync_api import expect

from billboards.playout.models import UrgentMessage
from billboards.playout.urgent import start_message
from tests.billboards.players.support import address_for
from tests.billboards.support import HOUR
from tests.factories import make_screen, make_user

ALARM = "FIRE ALARM\n\nLeave the building\n\nUse the stairs\n\nDo not use the lifts\n\nCall 911"
EDGES = """(panel) => {
  const range = document.createRange();
  range.selectNodeContents(panel.firstElementChild);
  const { left, top, right, bottom } = range.getBoundingClientRect();
  return [left / innerWidth, top / innerHeight, right / innerWidth, bottom / innerHeight];
}"""


@pytest.mark.parametrize("text", [ALARM, "W" * 280], ids=["spaced lines", "one long word"])
def test_all_of_a_message_is_on_a_screen_of_any_shape(page, transactional_db, text):
    face = make_screen(spot_seconds=1)
    start_message(text, [face], HOUR)
    address = address_for(face)
    for width, height in ((1920, 1080), (540, 960), (1400, 200)):
        page.set_viewport_size({"width": width, "height": height})
        page.goto(address)
        page.wait_for_selector(".message")
        left, top, right, bottom = page.evaluate(f"({EDGES})(document.querySelector('.message'))")
        assert 0 <= left < right <= 1
        assert 0 <= top < bottom <= 1
        assert max(right - left, bottom - top) > 0.6


def test_the_form_shows_the_message_as_it_is_written(page, sign_in, transactional_db):
    make_screen(pixel_width=1400, pixel_height=400), make_screen(pixel_width=540, pixel_height=960)
    sign_in(make_user(role="owner"))
    page.goto("/admin/urgent/")
    page.fill("#id_text", ALARM)
    expect(page.locator("#preview img")).to_have_count(1)
    page.check("#id_everywhere")
    expect(page.locator("#preview img")).to_have_count(2)
    assert not UrgentMessage.objects.exists()
    page.get_by_role("button", name="Show the message").click()
    assert UrgentMessage.objects.get().text == ALARM

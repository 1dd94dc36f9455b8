"""The browser player, in Chromium, on spots of one second."""

from datetime import UTC, datetime, timedelta

import pytest
from django.core.files.base import ContentFile
from playwright.sync_api import expect

from billboards.delivery.models import DailyDelivery, Play, SetAsidePlay
from billboards.players.models import Player
from billboards.players.tokens import pair, revoke
from billboards.playout.urgent import end_message, start_message
from tests.billboards.players.support import address_for, approved_picture, sell_with_picture
from tests.billboards.support import make_creative, sell
from tests.factories import day, make_screen

RECORD_VIDEO = """async () => {
  const canvas = Object.assign(document.createElement("canvas"), { width: 160, height: 90 });
  const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: "video/webm" });
  const recorded = new Promise((done) => (recorder.ondataavailable = (event) => done(event.data)));
  setInterval(() => canvas.getContext("2d").fillRect(Math.random() * 160, 0, 4, 90), 30);
  recorder.onstart = () => setTimeout(() => recorder.stop(), 2000);
  recorder.start();
  return [...new Uint8Array(await (await recorded).arrayBuffer())];
}"""
QUEUED = """async (screen) => {
  const { openStore } = await import("/static/players/store.js");
  return (await (await openStore(screen)).plays.first(1000)).map((play) => play.start);
}"""


@pytest.fixture
def face(transactional_db):
    return make_screen(slots=2, spot_seconds=1)


def queue_when(page, face, is_enough):
    """The starts of the plays that the device has not yet sent."""
    for _ in range(150):
        if is_enough(starts := page.evaluate(QUEUED, face.pk)):
            return starts
        page.wait_for_timeout(200)
    pytest.fail(f"The device's queue stayed at {starts}")


def test_it_plays_through_a_lost_network_and_a_reload_and_each_play_counts_once(page, face):
    flight = sell_with_picture(face)
    approved_picture("navy", is_house=True)
    page.goto(address_for(face))
    queue_when(page, face, lambda starts: len(starts) >= 2)
    page.evaluate("navigator.serviceWorker.ready")

    page.context.set_offline(True)
    page.reload()
    reloaded = datetime.now(UTC).timestamp()
    offline = queue_when(page, face, lambda starts: sum(start > reloaded for start in starts) >= 3)
    assert not Play.objects.exists()

    # The first upload is stored, but its answer is lost on the way back.
    page.route("**/plays", lambda route: (route.fetch(), route.abort()), times=1)
    with page.expect_event("requestfailed", lambda request: request.url.endswith("/plays")):
        page.context.set_offline(False)
    assert Play.objects.count() >= len(offline)
    assert set(offline) <= set(page.evaluate(QUEUED, face.pk))
    page.reload()
    queue_when(page, face, lambda starts: not set(starts) & set(offline))
    page.goto("about:blank")

    stored = [start.timestamp() for start in Play.objects.values_list("start", flat=True)]
    assert set(offline) <= set(stored)
    assert len(stored) == len(set(stored)) == sum(DailyDelivery.objects.values_list("plays", flat=True))
    assert {
        start.second % 2 for start in Play.objects.filter(flight=flight).values_list("start", flat=True)
    } == {0}
    assert not SetAsidePlay.objects.exists()


def test_a_video_counts_and_a_broken_file_gives_way_to_house_content(page, transactional_db):
    face, house = make_screen(slots=2, spot_seconds=2), approved_picture("navy", is_house=True)
    flights = []
    for content in (bytes(page.evaluate(RECORD_VIDEO)), b"not a video"):
        flights.append(sell(face, artwork=False))
        file = ContentFile(content, "film.webm")
        flights[-1].creatives.add(make_creative(file=file, content_type="video/webm", seconds=2))
    page.goto(address_for(face))
    page.wait_for_selector("#stage video")
    seen = datetime.now(UTC).timestamp()
    queued = queue_when(page, face, lambda starts: {start % 4 for start in starts if start > seen} == {0, 2})
    page.reload()
    queue_when(page, face, lambda starts: not set(starts) & set(queued))
    page.goto("about:blank")
    assert set(Play.objects.values_list("flight", "creative")) == {
        (flights[0].pk, flights[0].creatives.get().pk),
        (None, house.pk),
    }


def test_a_paired_screen_shows_a_message_within_ten_seconds_and_stops_when_revoked(page, face):
    sell_with_picture(face, 2)
    page.goto("/player/")
    expect(page.locator("#code")).not_to_contain_text("·")
    pair(page.inner_text("#code"), face)
    page.wait_for_selector("#stage img")

    message = start_message("<b>Bridge closed</b>", [face], timedelta(hours=1))
    expect(page.locator(".message")).to_have_text("<b>Bridge closed</b>", timeout=10_000)
    end_message(message)
    revoke(Player.objects.get())
    page.wait_for_selector("#code")


def test_a_browser_that_is_revoked_while_offline_hands_in_its_plays(page, face):
    sell_with_picture(face, 2)
    address = address_for(face)
    page.goto(address)
    queue_when(page, face, bool)
    page.route("**/plays", lambda route: route.abort())
    queued = queue_when(page, face, lambda starts: len(starts) >= 2)
    with page.expect_event("requestfailed", lambda request: request.url.endswith("/plays")):
        revoke(Player.objects.get())
    expect(page.locator("#stage img")).to_have_count(0)
    assert page.url.endswith(address)
    page.unroute("**/plays")
    page.reload()
    page.wait_for_selector("#code")
    assert set(queued) <= {start.timestamp() for start in Play.objects.values_list("start", flat=True)}


SLOW_NETWORK = """
  const realFetch = fetch;
  window.ranges = [];
  window.fetch = async (path, options) => {
    const response = await realFetch(path, options);
    if (!path.startsWith("media/")) return response;
    if (ranges.push(options.headers.Range ?? "") > 1) return response;
    const bytes = new Uint8Array(await response.arrayBuffer());
    const start = (body) => {
      options.signal.onabort = () => body.error(options.signal.reason);
      window.sendByte = (at) => body.enqueue(bytes.slice(at, at + 1));
    };
    return new Response(new ReadableStream({ start }), response);
  };
"""


def test_a_slow_download_is_not_given_up_and_a_stalled_one_is_resumed(page, face):
    sell_with_picture(face, 2)
    page.add_init_script(SLOW_NETWORK)
    page.clock.install()
    page.goto(address_for(face))
    page.wait_for_function("() => window.sendByte")
    for at in range(20):  # a byte every 45 s, for a quarter of an hour
        page.evaluate("(at) => sendByte(at)", at)
        page.clock.fast_forward(45_000)
    assert page.evaluate("ranges") == [""]
    page.clock.fast_forward(60_000)
    page.wait_for_selector("#stage img")
    assert page.evaluate("ranges") == ["", "bytes=20-"]


def test_the_wake_lock_is_taken_again_after_the_browser_lets_it_go(page, face):
    page.add_init_script(
        "window.locks = []; navigator.wakeLock.request = async () => locks[locks.push({released: false}) - 1]"
    )
    page.goto(address_for(face))
    page.wait_for_function("() => locks.length")
    shown_again = "document.dispatchEvent(new Event('visibilitychange')); locks.length"
    assert page.evaluate(shown_again) == 1
    assert page.evaluate(f"locks[0].released = true; {shown_again}") == 2


def test_offline_past_its_flight_it_shows_house_content_only(page, face):
    flight, house = sell_with_picture(face, 2, end=day(1)), approved_picture("navy", is_house=True)
    page.goto(address_for(face))
    queue_when(page, face, bool)
    page.context.set_offline(True)
    for days_ahead, key in [
        (1, f"-flight-{flight.pk}"),
        (2, f"creative-{house.pk}"),
        (30, f"creative-{house.pk}"),
    ]:
        page.clock.set_system_time(f"{day(days_ahead)}T12:00:00Z")
        page.wait_for_timeout(400)
        expect(page.locator(f"#stage > [data-key$='{key}']")).to_be_visible()

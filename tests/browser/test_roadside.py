from django.urls import reverse
from playwright.sync_api import expect

from billboards.switching.models import Network
from billboards.switching.replays import make_replay
from tests.billboards.switching.roadside import road_screens, serve_road_model, store_road_traces


def test_an_operator_draws_a_network_watches_it_and_replays_a_day(page, sign_in, owner):
    west, middle, _ = road_screens(name="<b>Main</b> Street")
    sign_in(owner)
    page.goto(reverse("admin:billboards_network_add"))
    page.fill("[name=name]", "West side")
    page.click("#draw")
    box = page.locator(".map").bounding_box()
    for across, down in ((0.01, 0.3), (0.6, 0.3), (0.6, 0.7), (0.01, 0.7)):
        page.mouse.click(box["x"] + across * box["width"], box["y"] + down * box["height"])
    expect(page.locator("#chosen")).to_have_text("2 of 3 screens")
    with page.expect_navigation():
        page.click("text=Save the network")
    assert set(Network.objects.get().faces.all()) == {west, middle}

    page.goto(reverse("admin:switching_now"))
    expect(page.locator("#status")).to_contain_text("No switching model has been trained")

    store_road_traces(hours=3)
    serve_road_model()
    replay = make_replay(None, None)
    replay.save()
    page.goto(reverse("admin:switching_replay"))
    page.locator("#slice").fill("12")
    expect(page.locator("#time")).to_have_text("08:00")
    content = replay.content
    expect(page.locator(".ad").first).to_have_text(content["products"][content["slices"][12]["choices"][0]])
    expect(page.locator("#rotated")).to_have_text(
        f"{sum(each['rotation'] for each in content['slices'][:13]):,.0f}"
    )
    expect(page.locator("tbody")).to_contain_text("<b>Main</b> Street")

from playwright.sync_api import expect

from tests.factories import make_advertiser, make_face, make_user


def test_an_advertiser_drops_and_pins_faces_and_keeps_the_plan(page, sign_in):
    for name, seen in (("Bridge", 900), ("Station", 500), ("Alley", 100)):
        make_face(name=name, rate=100, weekly_impressions=seen, latitude=37.76, longitude=-122.42)
    advertiser = make_advertiser()
    sign_in(make_user(advertiser))
    page.goto("/advertise/recommended/")
    page.get_by_role("main").get_by_role("link", name="Plan for me").click()
    faces = page.locator(".pick h3")

    page.get_by_label("Budget").fill("800")
    page.get_by_label("Goal").select_option("impressions")
    page.get_by_role("button", name="Make a plan").click()
    expect(faces).to_have_text(["Bridge", "Station"])
    page.get_by_role("button", name="Drop Bridge").click()
    page.get_by_role("button", name="Pin Alley").click()
    page.get_by_role("button", name="Allow Bridge").click()
    expect(faces).to_have_text(["Alley", "Bridge"])
    with page.expect_navigation():
        page.get_by_role("button", name="Use this plan").click()

    assert {line.face.name for line in advertiser.contracts.get().lines.all()} == {"Alley", "Bridge"}

from ooh_market.contracts import plans
from tests.factories import day, make_advertiser, make_contract, make_face, make_user


def test_a_long_plan_shows_its_total_and_what_is_in_the_way_first(page, sign_in, owner):
    faces = [make_face(name=f"Long Road {number}", rate=500) for number in range(60)]
    plan = plans.start_plan(make_advertiser())
    plans.add_faces(plan, faces, day(10), day(37))
    make_contract(faces[57], day(10), day(20))

    sign_in(make_user(plan.advertiser))
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(plan.get_absolute_url())
    lines = page.locator(".line")
    assert lines.count() == 50 and "Long Road 57" in lines.first.inner_text()
    assert page.get_by_text("$120,000.00").first.bounding_box()["y"] < lines.first.bounding_box()["y"]
    assert page.get_by_role("button", name="Share a link").is_visible()
    with page.expect_navigation():
        page.get_by_role("link", name="Next").click()
    assert lines.count() == 10

    sign_in(owner)
    page.goto(f"/admin/deals/{plan.pk}/?page=2")
    assert page.get_by_role("heading", name="Lines 51–60 of 60").is_visible()

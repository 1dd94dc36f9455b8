"""An owner raises rates and sets floors; Sales ask for less, and the owner approves."""

from playwright.sync_api import expect

from ooh_market.contracts import holds, plans
from ooh_market.pricing.cards import floors_of
from tests.factories import day, make_advertiser, make_face, make_user
from tests.ooh_market.pricing.support import card
from tests.ooh_market.shopping import plan_for


def test_from_a_rise_to_an_approved_discount(page, sign_in):
    owner, sales = make_user(role="owner", name="The owner"), make_user(role="sales", name="Local desk")
    faces = [
        make_face(name=f"{number}00 Market Street", area=area, rate=700 + 130 * number)
        for number, area in enumerate(["Mission", "Mission", "Marina"], 1)
    ]
    sign_in(owner)
    page.goto("/admin/billboards/rate/")
    page.get_by_role("link", name="Change rates").click()
    page.get_by_label("Percentage or amount").fill("8")
    page.get_by_label("Round to the nearest").select_option("25")
    page.get_by_label("From").fill(str(day(14)))
    page.get_by_label("Area").select_option("Mission")
    page.get_by_role("button", name="See what would change").click()
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_text("The rate of 2 faces is changed")).to_be_visible()
    page.goto("/admin/billboards/rate/")
    page.get_by_role("link", name="Set floors").click()
    page.get_by_label("Percentage or amount").fill("80")
    page.get_by_role("button", name="See what would change").click()
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_text("The floor of 3 faces is changed")).to_be_visible()
    assert (card(faces[0]), card(faces[0], of=floors_of)) == ({0: 830, 14: 900}, {0: 664})

    plan = plan_for(faces[0], 7, 20, make_advertiser(name="Half Moon Dumplings"))
    plans.add_faces(plan, faces[1:2], day(7), day(20))
    holds.hold(plan, by=sales)
    sign_in(sales)
    page.goto(f"/admin/deals/{plan.pk}/")
    page.get_by_text("Give a discount").click()
    page.get_by_label("Percent", exact=True).fill("30")
    page.get_by_label("Percent", exact=True).press("Enter")
    page.get_by_label("Why it is worth it").fill("They will take two more faces in the autumn.")
    page.get_by_role("button", name="Ask for approval").click()
    expect(page.get_by_text("waits for an owner’s approval")).to_be_visible()

    sign_in(owner)
    page.goto("/admin/")
    page.get_by_role("link", name="Half Moon Dumplings").click()
    page.get_by_role("button", name="Approve", exact=True).click()
    expect(page.get_by_text("Approved by The owner")).to_be_visible()
    assert plan.lines.first().price == (830 + 900) * 70 / 100

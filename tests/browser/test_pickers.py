from billboards.occupancy.models import Reservation
from billboards.rules.models import FrequencyCap
from tests.factories import day, make_advertiser, make_contract, make_face, make_screen


def pick(page, field, typed, offered):
    page.locator(f"#id_{field} + .select2").click()
    page.keyboard.type(typed)
    page.locator(".select2-results").get_by_role("option", name=offered).click()


def test_staff_find_a_face_and_a_campaign_by_typing(page, sign_in, owner):
    face, screen = make_face(name="Ferry Building"), make_screen(name="Twin Peaks")
    contract = make_contract(screen, day(1), day(7), make_advertiser(name="Blue Heron Books"))
    sign_in(owner)

    page.goto("/admin/maintenance/")
    pick(page, "face", "ferry", "Ferry Building")
    page.get_by_label("First day").fill(str(day(3)))
    page.get_by_label("Reason").fill("New lighting")
    page.get_by_role("button", name="Block", exact=True).click()
    page.get_by_text("It is blocked.").wait_for()
    assert Reservation.objects.get(kind="maintenance").face == face

    page.goto("/admin/billboards/frequencycap/add/")
    pick(page, "campaign", "heron", "Blue Heron")
    pick(page, "face", "twin", "Twin Peaks")
    page.locator("#id_plays_an_hour").fill("30")
    with page.expect_navigation():
        page.locator("[name=_save]").click()
    cap = FrequencyCap.objects.get()
    assert (cap.campaign, cap.face) == (contract.campaign_key, screen)

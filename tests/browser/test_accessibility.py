import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.factories import day, make_contract, make_face, make_screen, make_user
from waypost.core.console import PAGES


def violations(page, addresses):
    found = []
    for address in addresses:
        assert page.goto(address).ok, address
        for violation in Axe().run(page).response["violations"]:
            found += [(address, violation["id"], node["html"]) for node in violation["nodes"]]
    return found


@pytest.fixture
def contract(transactional_db):
    return make_contract(make_screen(latitude=37.78, longitude=-122.41, rate=300), day(-3), day(20), slots=1)


@pytest.mark.slow
def test_the_pages_for_signing_in_pass_axe(page, sign_in, owner):
    addresses = ["/accounts/login/", "/accounts/signup/", "/accounts/password/reset/"]
    assert violations(page, [*addresses, "/advertise/", "/advertise/sign-up/"]) == []
    sign_in(owner)
    addresses = ["email/", "password/change/", "2fa/", "logout/"]
    assert violations(page, [f"/accounts/{each}" for each in addresses]) == []


@pytest.mark.slow
def test_the_admin_passes_axe(page, sign_in, owner, contract):
    sign_in(owner)
    screen = contract.lines.get().face_id
    addresses = [
        *("", "pages/"),
        *(each.route for each in PAGES if each.menu),
        *(f"{each}/{contract.pk}/" for each in ("deals", "delivery", "artwork/contract")),
        *(f"{each}/{screen}/" for each in ("players", "schedules")),
        *("billboards/face/", "billboards/face/add/", "billboards/trigger/", "rates/change/"),
        f"advertisers/{contract.advertiser_id}/",
    ]
    assert violations(page, [f"/admin/{each}" for each in addresses]) == []


@pytest.mark.slow
def test_the_portal_passes_axe(page, sign_in, contract):
    sign_in(make_user(contract.advertiser))
    addresses = [
        *("", "faces/", "networks/", "plan-for-me/", "plan/", "contracts/", "invoices/", "account/"),
        f"faces/{contract.lines.get().face_id}/",
        *(f"contracts/{contract.pk}/{each}" for each in ("", "artwork/", "delivery/")),
    ]
    assert violations(page, [f"/advertise/{each}" for each in addresses]) == []


def test_the_admin_is_worked_by_keyboard(page, sign_in, owner):
    def tab_to(control):
        for _ in range(60):
            page.keyboard.press("Tab")
            if control.evaluate("control => control === document.activeElement"):
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {control}")

    make_face()
    sign_in(owner)
    for place, link in ("Menu", "Faces"), ("Faces", "Map"), ("Faces", "Faces"):
        with page.expect_navigation():
            tab_to(page.get_by_role("navigation", name=place).get_by_role("link", name=link, exact=True))
    tab_to(page.get_by_role("button", name=owner.email))
    expect(page.get_by_role("button", name="Log out")).to_be_visible()
    tab_to(page.get_by_role("button", name="Filters"))
    expect(page.locator("#changelist-filter")).to_be_visible()

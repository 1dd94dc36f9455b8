import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from etourism.bookings.models import Booking
from etourism.catalogue.models import Departure
from tests.etourism.site.samples import fill_catalogue
from tests.etourism.traveller import BROWSER
from tests.factories import day, make_trip, make_user


@pytest.fixture
def departure(transactional_db):
    make_trip(name="Reef dive", category="Diving", price_min=80)
    trip = make_trip(name="Tromsø lights", category="Adventure", price_min=160, latitude=69.6, longitude=18.9)
    return Departure.objects.create(trip=trip, date=day(30), seats=6)


def search_and_request(page):
    page.goto("/")
    page.get_by_role("searchbox").fill("tromso lihgts")
    page.keyboard.press("Enter")
    page.locator("#trips").get_by_role("link", name="Tromsø lights").click()
    page.get_by_label("Your name").fill("A Traveller")
    page.get_by_label("Email").fill("traveller@example.com")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("We have your request")


def test_from_search_to_a_confirmed_request(page, sign_in, departure):
    search_and_request(page)
    private_link = page.url
    page.goto(departure.trip.get_absolute_url())
    expect(page.get_by_text("4 seats left")).to_be_visible()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("button", name="Save", exact=True)).to_have_attribute("aria-pressed", "true")

    sign_in(make_user(role="trips"))
    page.goto("/admin/etourism/triprequest/")
    page.get_by_role("link", name="Tromsø lights").click()
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_text("has been told by mail")).to_be_visible()
    page.goto(private_link)
    expect(page.get_by_role("heading", level=1)).to_have_text("You’re going!")


def test_it_works_on_a_phone_without_scripts(browser, live_server, departure):
    phone = {"viewport": {"width": 390, "height": 800}, "java_script_enabled": False, "user_agent": BROWSER}
    with browser.new_context(base_url=live_server.url, **phone) as context:
        page = context.new_page()
        page.goto("/")
        page.get_by_role("button", name="This visit only").click()
        page.get_by_text("Category").click()
        page.get_by_role("link", name="Diving 1").click()
        page.locator("#trips").get_by_role("button", name="Save Reef dive").click()
        expect(page.get_by_text("Reef dive is on your wish list.")).to_be_visible()
        search_and_request(page)
    assert Booking.objects.get().departure == departure


def faults(page):
    """What axe finds wrong with the page as it stands, on a desk and on a phone."""
    found = set()
    for width in (390, 1440):
        page.set_viewport_size({"width": width, "height": 900})
        for fault in Axe().run(page).response["violations"]:
            found |= {f"{page.url}: {fault['id']}: {node['html'][:120]}" for node in fault["nodes"]}
        if page.evaluate("document.documentElement.scrollWidth") > width:
            found.add(f"{page.url}: wider than {width}")
    return found


@pytest.mark.slow
def test_axe_finds_nothing_on_any_page(page, sign_in, transactional_db):
    found = set()

    def check(*addresses):
        for address in addresses:
            page.goto(address)
            found.update(faults(page))

    check("/", "/you/", "/you/preferences/", "/trips/0/", "/accounts/login/", "/accounts/signup/")
    trip = fill_catalogue()
    check("/", "/?q=nothing", "/?page=2", trip.get_absolute_url())
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_label("Your name").fill("A Traveller")
    page.get_by_label("Email").fill("traveller@example")
    for _ in ("refused", "accepted"):
        with page.expect_navigation():
            page.get_by_role("button", name="Request to book").click()
        found |= faults(page)
        for field in page.get_by_label("Email").all():
            field.fill("traveller@example.com")
    expect(page.get_by_role("heading", level=1)).to_have_text("We have your request")
    page.goto("/?category=Diving")
    page.get_by_text("Duration").click()
    found |= faults(page)
    with page.expect_navigation():
        page.get_by_role("button", name="Not interested").first.click()
    found |= faults(page)
    sign_in(make_user())
    check("/you/", "/you/preferences/")
    assert not found, "\n".join(sorted(found))

from io import BytesIO
from urllib.parse import urlsplit

import pytest
import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from etourism.catalogue.models import Departure, Trip
from etourism.glossary.models import Translation
from tests.browser.test_booking import PHONE, check
from tests.etourism.translating.support import sailing
from tests.factories import day, make_user

WORDS = {
    "Deutsch": ("Segeln", "Neoprenanzug", "Jetzt buchen", "Zahlungspflichtig buchen", "Sie sind dabei!"),
    "Español": ("A vela", "Traje de neopreno", "Reservar ahora", "Reservar y pagar", "¡Se va de viaje!"),
}


@pytest.fixture
def departure(transactional_db, stripe, live_server, settings):
    settings.PUBLIC_ADDRESS = live_server.url
    departure = sailing()
    Departure.objects.create(trip=departure.trip, date=day(250), seats=3, price=1400)
    Trip.objects.update(latitude=43.5, longitude=16.4)
    return departure


@pytest.mark.parametrize("language", ["Deutsch", pytest.param("Español", marks=pytest.mark.slow)])
def test_a_visitor_chooses_a_language_and_gets_from_a_trip_to_a_ticket_in_it(page, departure, language):
    trip, extra, book, pay, going = WORDS[language]
    page.set_viewport_size(PHONE)
    page.goto("/")
    page.locator(".languages summary").click()
    page.get_by_role("link", name=language).click()
    page.locator(".languages summary").click()
    check(page)
    page.keyboard.press("Escape")
    page.locator("#trips").get_by_role("link", name=trip).click()
    page.get_by_label(extra).fill("2")
    expect(page.locator("#summary")).to_contain_text(extra)
    expect(page.locator("#summary")).to_contain_text("002,00")
    check(page)
    page.get_by_role("button", name=book).click()
    page.fill("[name=name]", "A Traveller")
    page.fill("[name=email]", "traveller@example.com")
    check(page)
    page.get_by_role("button", name=pay).click()
    page.get_by_role("button", name="Pay", exact=True).click()  # on Stripe's own page
    expect(page.get_by_role("heading", level=1)).to_have_text(going)
    check(page)
    [code] = zxingcpp.read_barcodes(Image.open(BytesIO(page.locator(".code").screenshot())))
    assert urlsplit(code.text).path.startswith("/tickets/")  # where the guide's cookie is sent


@pytest.mark.slow
def test_staff_bring_a_translation_up_to_date_from_today(page, sign_in, departure):
    departure.trip.description = "Four days in quiet coves.\n\nLunch is included."
    departure.trip.save()
    sign_in(make_user(role="trips"))
    page.get_by_role("link", name="description in German").click()
    check(page)
    page.get_by_label("Description").fill("Vier Tage.\nMit Mittagessen.")
    page.get_by_role("button", name="Save these translations").click()
    expect(page.get_by_text("Translations saved: 1.")).to_be_visible()
    assert Translation.objects.get(is_out_of_date=True).language == "es"
    page.get_by_role("link", name="Phrases", exact=True).click()
    check(page)
    page.goto("/admin/etourism/sitesettings/")
    check(page)

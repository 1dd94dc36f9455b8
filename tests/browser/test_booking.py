from datetime import time, timedelta
from io import BytesIO

import pytest
import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from etourism.bookings.models import Booking
from etourism.bookings.quotes import Party
from etourism.catalogue.models import Departure, Extra
from etourism.departures.manifests import renew_guide_link
from etourism.departures.patterns import add_weekly
from tests.browser.test_trip_site import faults
from tests.etourism.bookings.support import allow_other_ways, by_phone, make_departure, paid_by_card
from tests.factories import day, make_user
from waypost.core.models import Installation

PHONE = {"width": 390, "height": 800}


@pytest.fixture
def departure(transactional_db, stripe, live_server, settings):
    settings.PUBLIC_ADDRESS = live_server.url
    Installation(tax_percent=5).save()
    allow_other_ways()
    place = {"meeting_point": "Pier 3, by the blue gate", "has_pickup": True, "city": "Split"}
    departure = make_departure(days=100, name="Sail the islands", duration=timedelta(days=3), **place)
    Extra.objects.create(trip=departure.trip, name="Wetsuit", price=21)
    Departure.objects.create(trip=departure.trip, date=day(107), start_time=time(9), seats=4, price=400)
    return departure


def check(page):
    assert not faults(page)
    page.set_viewport_size(PHONE)


def test_a_first_time_visitor_gets_from_a_trip_to_a_ticket_in_three_screens(page, departure):
    page.set_viewport_size(PHONE)
    page.goto(departure.trip.get_absolute_url())
    page.get_by_label("Children").fill("1")
    page.get_by_label("Wetsuit").fill("2")
    expect(page.locator("#summary")).to_contain_text("$1,302.00")
    check(page)
    page.get_by_role("button", name="Book now").click()

    page.get_by_label("Your name").fill("A Traveller")
    page.get_by_label("Email", exact=True).fill("traveller@example.com")
    check(page)
    page.get_by_role("button", name="Book and pay").click()
    page.get_by_role("button", name="Pay", exact=True).click()  # on Stripe's own page

    expect(page.get_by_role("heading", level=1)).to_have_text("You’re going!")
    check(page)
    booking = Booking.objects.get()
    [code] = zxingcpp.read_barcodes(Image.open(BytesIO(page.locator(".code").screenshot())))
    assert code.text.endswith(f"/tickets/{booking.reference}/") and booking.paid == 325.5


@pytest.mark.slow
def test_axe_finds_nothing_on_the_travellers_guides_and_offices_other_pages(page, sign_in, stripe, departure):
    booking = paid_by_card(stripe, departure)
    page.goto(booking.get_absolute_url())
    page.get_by_role("link", name="Change date").click()
    check(page)
    page.get_by_role("button", name="See what it comes to").click()
    check(page)
    page.get_by_role("button", name="Move to this date").click()
    page.get_by_role("link", name="Cancel this booking").click()
    check(page)

    today = Departure.objects.create(trip=departure.trip, date=day(0), seats=8)
    by_phone(
        today,
        Party(2, 1, {"Wetsuit": 2}),
        "on_the_day",
        travellers="B Traveller\nC Traveller",
        message="No nuts",
    )
    by_phone(today, Party(1), name="D Traveller", pickup="Hotel by the station", phone="+1 555 0100")
    renew_guide_link(today)
    page.goto(f"/guide/{today.guide_token}/")
    page.get_by_role("button", name="Check in").first.click()
    expect(page.get_by_text("3 / 4")).to_be_visible()
    check(page)

    add_weekly(departure.trip, day(1), day(90), [1, 4, 5], [time(9), time(14, 30)], seats=10)
    page.goto(departure.trip.get_absolute_url() + "?ask=1")
    check(page)
    sign_in(make_user(role="trips"))
    pages = "calendar/", "pattern/", f"departures/{today.pk}/", f"requests/{booking.pk}/", "traffic/"
    for address in (*pages, f"book/?trip={today.trip_id}"):
        page.goto(f"/admin/trips/{address}")
        check(page)

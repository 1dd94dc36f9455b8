from playwright.sync_api import expect

from etourism.reviews import reviewing
from tests.browser.test_trip_site import faults
from tests.etourism.reviews.test_reviews import travelled


def test_a_traveller_reviews_their_trip_and_others_read_it(page, transactional_db):
    booking, *others = travelled(7, name="Sail the islands", city="Split")
    for number, other in enumerate(others):
        review = reviewing.write(other, 5 - number % 3, "Well planned, and never rushed. " * number)
    reviewing.reply(review, "Thank you. Come again!")
    page.goto(booking.get_absolute_url())
    page.get_by_role("link", name="Review your trip").click()
    page.get_by_label("Good").check()
    page.get_by_label("What should others know?").fill("Bring a hat.")
    assert not faults(page)
    page.get_by_role("button", name="Publish my review").click()
    assert not faults(page)

    page.goto("/")
    expect(page.locator(".trip-card .score").first).to_contain_text("7 reviews")
    assert not faults(page)
    page.goto(booking.trip.get_absolute_url())
    expect(page.locator("#reviews")).to_contain_text("Bring a hat.")
    assert not faults(page)
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".review")).to_have_count(2)

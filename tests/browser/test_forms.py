"""What every form does in a real browser, on each of the three sites."""

from playwright.sync_api import expect

from etourism.bookings.models import Booking
from etourism.catalogue.models import Trip
from ooh_market.artwork.models import Artwork
from tests.billboards.delivery.helpers import picture
from tests.factories import day, make_contract, make_screen, make_trip, make_user

PHONE = {"width": 390, "height": 700}


def chosen_file():
    return {"name": "lake.png", "mimeType": "image/png", "buffer": picture().read()}


def test_back_then_another_date_makes_another_request_and_an_error_is_in_view(page):
    page.set_viewport_size(PHONE)
    page.goto(make_trip().get_absolute_url())

    def send(date):
        page.fill("[name=name]", "A Traveller")
        page.fill("[name=email]", "traveller@example.com")
        page.fill("[name=other_date]", str(date))
        with page.expect_navigation():
            page.get_by_role("button", name="Request to book").click()

    for days in (5, 6):
        send(day(days))
        page.go_back()
    assert sorted(Booking.objects.values_list("date", flat=True)) == [day(5), day(6)]
    send(day(-2))
    expect(page.get_by_text("That date has passed")).to_be_in_viewport()


def test_a_form_keeps_its_photo_and_shows_its_first_error_on_a_phone(page, sign_in):
    sign_in(make_user(role="owner"))
    page.set_viewport_size(PHONE)
    page.goto("/admin/etourism/trip/add/")
    page.fill("[name=code]", "LAKE")
    page.fill("[name=latitude]", "95")
    page.set_input_files("[name=photo]", chosen_file())
    for _ in range(2):
        with page.expect_navigation():
            page.click("[name=_save]")
        expect(page.get_by_text("A latitude is between")).to_be_in_viewport()
        expect(page.locator("[name=latitude]")).to_be_focused()
        expect(page.locator("[name=photo]")).to_have_value("C:\\fakepath\\lake.png")
    page.fill("[name=latitude]", "45")
    with page.expect_navigation():
        page.click("[name=_save]")
    assert Trip.objects.get().photo.read() == picture().read()
    page.goto("/admin/etourism/trip/add/")
    expect(page.locator("[name=photo]")).to_have_value("")


def test_a_double_click_uploads_once_and_withdrawing_asks_first(page, sign_in):
    contract = make_contract(make_screen(pixel_width=160, pixel_height=90), day(1), day(9))
    sign_in(make_user(contract.advertiser))
    page.set_viewport_size(PHONE)
    page.goto(f"/advertise/contracts/{contract.pk}/artwork/")
    page.set_input_files("[name=file]", chosen_file())
    page.get_by_role("button", name="Upload").dblclick()
    withdraw = page.get_by_role("button", name="Withdraw lake")
    withdraw.click()
    page.get_by_role("button", name="No, go back").click()
    assert Artwork.objects.get().creative.status == "pending"
    withdraw.click()
    page.get_by_role("button", name="Yes, withdraw").click()
    expect(page.get_by_text("is withdrawn")).to_be_in_viewport()


def test_enter_in_a_field_asks_too(page, sign_in):
    contract = make_contract(make_screen(), day(1), day(9))
    sign_in(make_user(role="owner"))
    page.goto(f"/admin/advertisers/{contract.advertiser_id}/")
    page.locator("summary", has_text="Merge").click()
    page.get_by_role("button", name="Yes, merge", include_hidden=True).evaluate(
        "yes => yes.form.requestSubmit(yes)"
    )
    expect(page.get_by_text("the two cannot be parted again")).to_be_visible()

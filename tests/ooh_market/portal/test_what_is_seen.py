"""A page shows what is true now, and a button acts on what the page showed."""

from decimal import Decimal

import pytest

from billboards.inventory.models import Face
from ooh_market.advertisers import review
from ooh_market.advertisers.forms import BusinessForm
from ooh_market.advertisers.models import Membership
from ooh_market.artwork.models import Artwork
from ooh_market.contracts import plans, proposals
from ooh_market.contracts.models import Contract
from ooh_market.recommendations.lists import recommend
from ooh_market.recommendations.planning import Brief, adopt, suggest_plan
from tests.billboards.delivery.helpers import picture
from tests.factories import day, make_advertiser, make_contract, make_face, make_screen
from tests.ooh_market.shopping import booked, click_book, dates, plan_for, run_out, shopper, told
from tests.support import page_token
from waypost.core.models import Installation
from waypost.errors import Conflict

pytestmark = pytest.mark.django_db


def test_book_back_book_buys_a_screen_once():
    screen, buyer = make_screen(), shopper()
    first, again = (click_book(buyer, screen, 1, 14, **page_token(buyer, "/advertise/")) for _ in range(2))
    assert first.url == again.url == Contract.objects.get().get_absolute_url()
    assert "on some of those days already" in told(click_book(buyer, screen, 8, 21))
    page = buyer.get("/advertise/faces/", dates(1, 14)).text
    assert "Already yours" in page and ">Book</button>" not in page and "Add to plan" in page
    assert click_book(buyer, screen, 15, 28).url != first.url
    assert Contract.objects.count() == 2


def test_a_face_taken_off_a_plan_can_be_added_again_after_going_back():
    face, buyer = make_face(rate=100), shopper()
    address = f"/advertise/faces/{face.pk}/add/"
    form = page_token(buyer, "/advertise/") | dates(1, 14)
    buyer.post(address, form)
    lines = Contract.objects.get().lines
    buyer.post(f"/advertise/plan/lines/{lines.get().pk}/remove/")
    assert lines.count() == 0
    for _ in range(2):
        buyer.post(address, form)
        assert lines.count() == 1


def test_a_colleague_cannot_book_the_same_screen_from_an_older_page():
    screen, buyer = make_screen(), shopper()
    colleague = shopper(buyer.advertiser)
    page = page_token(colleague, "/advertise/")
    click_book(buyer, screen, 1, 14)
    assert "already" in told(click_book(colleague, screen, 14, 27, **page))
    run_out(Contract.objects.get())
    click_book(colleague, screen, 14, 27, **page)
    assert Contract.objects.count() == 2


def test_nothing_recommends_what_is_already_booked_or_held():
    screen, other, buyer = make_screen(rate=100), make_screen(rate=100), shopper()
    booked(screen, -40, -30, buyer.advertiser)

    def offered():
        lists = recommend(buyer.advertiser, day(1), day(14))
        picks = suggest_plan(buyer.advertiser, Brief(Decimal(9000), day(1), day(14))).picks
        return [each.face for each in lists.book_again], {pick.line.face for pick in picks}

    assert offered() == ([screen], {screen, other})
    click_book(buyer, screen, 1, 14)
    assert offered() == ([], {other})
    with pytest.raises(Conflict, match="already"):
        adopt(buyer.advertiser, [screen, other], day(1), day(14), Decimal(9000))
    run_out(Contract.objects.on_hold().get())
    assert offered() == ([screen], {screen, other})


def test_a_double_click_stores_artwork_once_and_another_file_is_its_own():
    contract = make_contract(make_screen(pixel_width=160, pixel_height=90), day(1), day(9))
    buyer, address = shopper(contract.advertiser), f"/advertise/contracts/{contract.pk}/artwork/"
    page = page_token(buyer, address)
    for width in (160, 160, 320):
        assert buyer.post(address, page | {"file": picture(width, width * 9 // 16)}).status_code == 302
    assert Artwork.objects.count() == 2


def test_a_shared_proposal_marks_a_face_that_has_been_sold(client):
    face = make_face(rate=100)
    plan = plan_for(face, 1, 14)
    link = proposals.share(plan, by=None)
    assert "no longer free" not in client.get(link).text
    sold = booked(face, 10, 20)
    assert "no longer free" in client.get(link).text
    assert "no longer free" not in client.get(proposals.share(sold, by=None)).text


def test_every_page_gives_a_plans_total_at_todays_rates_and_says_what_tax_it_leaves_out():
    buyer = shopper()
    plan = plan_for(make_face(rate=100, rate_period="week"), 1, 14, buyer.advertiser)
    plans.make_current(plan)
    assert "before tax" not in buyer.get("/advertise/faces/").text
    Face.objects.update(rate=150)
    Installation(tax_percent=10).save()
    for address in (plan.get_absolute_url(), "/advertise/contracts/", "/advertise/faces/"):
        assert "$330.00" in buyer.get(address).text, address
    assert "before tax" in buyer.get("/advertise/faces/").text


def test_no_distance_is_given_from_an_address_that_was_never_given():
    make_face(area="Mission", latitude=37.76, longitude=-122.42)
    make_face(area="Sunset", latitude=37.70, longitude=-122.50)
    form = BusinessForm({"business": "Corner Cafe", "area": "Mission"})
    assert form.is_valid()
    cafe = form.advertiser()
    cafe.signed_up = True
    cafe.save()
    assert recommend(cafe, day(20), day(33)).new_for_you[0].reason == "Close to where your customers are"
    review.merge(cafe, imported := make_advertiser())
    assert imported.latitude is None


@pytest.mark.parametrize("came_by", ["invitation", "merger"])
def test_a_new_colleague_cannot_remove_the_founder(came_by):
    if came_by == "merger":
        newcomer, founder = shopper(), shopper()
        review.merge(newcomer.advertiser, founder.advertiser)
    else:
        founder = shopper()
        newcomer = shopper(founder.advertiser)
    first, second = Membership.objects.order_by("pk")
    assert str(first.user_id) == founder.session["_auth_user_id"]
    assert "Yes, remove" not in newcomer.get("/advertise/account/").text
    assert "joined after you" in told(newcomer.post(f"/advertise/account/users/{first.pk}/remove/"))
    founder.post(f"/advertise/account/users/{second.pk}/remove/")
    assert Membership.objects.get() == first

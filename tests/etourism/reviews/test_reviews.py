import csv
import json
import re
from datetime import timedelta
from io import StringIO

import pytest
from auditlog.models import LogEntry
from django.core.cache import caches
from django.utils import timezone
from rest_framework.test import APIClient

from etourism.bookings import changes
from etourism.bookings.models import Booking
from etourism.catalogue.models import Departure, SiteSettings
from etourism.reviews import reviewing
from etourism.reviews.models import Review
from etourism.reviews.ratings import score_of
from tests.etourism.bookings.support import by_phone, mailed_link, make_departure, subjects
from tests.factories import day
from waypost.api.models import ApiKey, RememberedAnswer
from waypost.core.models import Mail
from waypost.errors import Conflict

pytestmark = pytest.mark.django_db
WORDS = {"stars": 4, "text": "Fine </script><b>quinces</b>", "author": "Zeb"}


def travelled(parties=1, ago=3, **fields):
    departure = make_departure(seats=None, **{"duration": timedelta(hours=4)} | fields)
    for _ in range(parties):
        by_phone(departure)
    Departure.objects.filter(pk=departure.pk).update(date=day(-ago))
    departure.bookings.update(date=day(-ago))
    return list(Booking.objects.filter(departure=departure).order_by("pk"))


def address(booking):
    return f"/bookings/{booking.token}/review/"


def described(page):
    return json.loads(re.search(r'ld\+json">(.*?)</script>', page.text)[1])


def test_a_review_goes_from_the_invitation_to_the_card_the_page_and_search_engines(traveller):
    [booking] = travelled()
    assert (reviewing.invite_travellers(), reviewing.invite_travellers()) == (1, 0)
    assert subjects().count("How was your trip") == 1 and mailed_link() == address(booking)
    assert address(booking) in traveller.get(booking.get_absolute_url()).text
    assert traveller.post(address(booking), {"stars": 6}).context["form"].errors.keys() == {"stars"}
    assert "Your review is published" in traveller.post(address(booking), WORDS, follow=True).text
    caches["local"].clear()
    assert "<strong>4.0</strong>" in traveller.get("/").text
    page = traveller.get(booking.trip.get_absolute_url())
    assert "&lt;b&gt;quinces" in page.text and "<b>quinces" not in page.text
    assert "A Traveller" not in page.text and booking.token not in page.text
    assert described(page)["aggregateRating"].items() >= {"ratingValue": 4, "ratingCount": 1}.items()
    assert described(page)["review"][0]["reviewBody"] == WORDS["text"]


def test_only_those_who_went_can_review_or_are_invited(traveller):
    present, absent, cancelled = travelled(3)
    changes.check_in(present)
    changes.call_off(cancelled)
    [still_away] = travelled(duration=timedelta(days=9))
    [called_off] = travelled()
    Departure.objects.filter(pk=called_off.departure_id).update(cancelled_at=timezone.now())
    [long_ago] = travelled(ago=30)
    for booking in (absent, cancelled, still_away, called_off, by_phone(make_departure())):
        assert "Only those who went" in traveller.post(address(booking), WORDS, follow=True).text
        with pytest.raises(Conflict):
            reviewing.write(booking, 5)
    assert reviewing.invite_travellers() == 1 and mailed_link() == address(present)
    assert not Review.objects.exists() and reviewing.can_review(long_ago)


def test_a_long_trip_is_invited_when_it_ends():
    assert SiteSettings.current().invites_reviews
    travelled(ago=23, duration=timedelta(days=21))
    assert reviewing.invite_travellers() == 1


def test_the_rating_follows_changes_hiding_and_deleting(traveller):
    first, second = travelled(2)
    reviewing.write(first, 5)
    review = reviewing.write(second, 1)
    reviewing.mark_read(review)
    review = reviewing.write(second, 2)
    assert score_of(first.trip_id) == (2, 7) and not review.is_read
    reviewing.hide(review, "abuse")
    assert score_of(first.trip_id) == (1, 5)
    assert "It is abusive" in traveller.post(address(second), {"delete": 1}, follow=True).text
    assert traveller.get(address(second)).url == second.get_absolute_url()
    assert "can no longer be changed" in traveller.post(address(second), WORDS).text
    reviewing.show(review)
    changes.call_off(second)
    traveller.post(address(first), {"delete": 1})
    assert score_of(first.trip_id) == (1, 2)


def test_the_trips_page_gives_five_at_a_time(traveller):
    bookings = travelled(7)
    for number, booking in enumerate(bookings):
        reviewing.write(booking, 5, f"Text {number}")
    reviewing.hide(bookings[3].review, "personal")

    def texts(page):
        shown = traveller.get(bookings[0].trip.get_absolute_url(), {"reviews": page})
        return "".join(re.findall(r">Text (\d)<", shown.text))

    assert [texts(page) for page in (1, 2, "x", 9)] == ["65421", "0", "65421", "0"]


def test_staff_find_it_on_today_reply_and_hide_with_a_reason(owner_client, traveller):
    [booking] = travelled()
    review = reviewing.write(booking, **WORDS)
    assert review.admin_address in owner_client.get("/admin/").text
    assert "quinces" in owner_client.get("/admin/etourism/review/?is_read__exact=0").text
    owner_client.post(review.admin_address, {"step": "reply", "reply-reply": "Come again"})
    assert review.admin_address not in owner_client.get("/admin/").text
    owner_client.post(review.admin_address, {"step": "hide"})
    assert "Come again" in traveller.get(booking.trip.get_absolute_url()).text
    owner_client.post(review.admin_address, {"step": "hide", "hide-reason": "abuse"})
    page = traveller.get(booking.trip.get_absolute_url())
    assert "quinces" not in page.text and "aggregateRating" not in described(page)


def test_the_download_has_it_and_deleting_leaves_nothing(traveller):
    [booking] = travelled()
    reviewing.invite_travellers()
    reviewing.hide(reviewing.write(booking, **WORDS), "abuse")
    own = booking.get_absolute_url()
    assert traveller.get(f"{own}data.json").json()["bookings"][0]["review"].items() >= WORDS.items()
    traveller.post(f"{own}delete/")
    traveller.post(address(booking), WORDS)
    assert not Review.objects.exists() and not Mail.objects.linking_to(own).exists()
    assert "quinces" not in str(list(LogEntry.objects.values()))


def test_the_api_answers_and_hides_and_forgets_what_it_said(owner):
    secret = ApiKey(name="Desk", scopes=["trips:read", "trips:write"], created_by=owner).issue()
    api = APIClient(headers={"Authorization": f"Bearer {secret}"})
    review = reviewing.write(travelled()[0], **WORDS)
    own = f"/api/v1/reviews/{review.pk}/"
    assert api.get("/api/v1/reviews/?is_read=false").json()["results"][0].items() >= WORDS.items()
    answer = api.post(f"{own}reply/", {"text": "Thanks"}, format="json", headers={"Idempotency-Key": "a"})
    assert (answer.json()["reply"], api.post(f"{own}hide/", {}, format="json").status_code) == ("Thanks", 400)
    api.post(f"{own}hide/", {"hidden_because": "abuse"}, format="json")
    assert score_of(review.trip_id) is None and APIClient().get(own).status_code == 401
    reviewing.delete(Review.objects.all())
    assert "quinces" not in str(RememberedAnswer.objects.get().body)


def test_a_traveller_who_is_still_away_stays_on_the_manifest(traveller):
    [booking] = travelled(duration=timedelta(days=9))
    traveller.post(f"{booking.get_absolute_url()}delete/")
    assert Booking.objects.values_list("name", "is_to_be_erased").get() == ("A Traveller", True)


def test_the_export_has_the_whole_review_as_text(owner_client):
    text = "=1+1, " + "and on " * 30 + "<b>to the end</b>"
    review = reviewing.write(travelled()[0], 2, text, "@Zeb")
    sent = {"action": "export_csv", "_selected_action": review.pk}
    [row] = csv.DictReader(StringIO(owner_client.post("/admin/etourism/review/", sent).getvalue().decode()))
    assert (row["Text"], row["Author"]) == (f"'{text}", "'@Zeb")

"""Generated reviews, which are marked as such and name nobody, and a finished trip that can be reviewed."""

from datetime import timedelta

from django.utils import timezone

from etourism.bookings.models import Booking, Method, Status
from etourism.catalogue.models import Trip
from etourism.reviews.models import Reason, Review
from etourism.reviews.ratings import recount
from waypost.demo.context import Demo

ORDER = 68

SHARES = {5: 0.52, 4: 0.3, 3: 0.11, 2: 0.05, 1: 0.02}
TEXTS = {
    5: (
        "The best part of our time in {city}. It was well planned, and never felt rushed.",
        "A small group, and a guide who knew {city} well. We would book it again.",
        "Everything was as described, and the meeting point was easy to find.",
        "Worth the early start. Bring a camera and good shoes.",
    ),
    4: (
        "A good way to see {city}. We would have liked a little more free time.",
        "Well run and good value, though the start was slow.",
        "Our children enjoyed it as much as we did.",
    ),
    3: ("Pleasant, but much like other trips in {city}.", "Good in parts. There was a lot of waiting."),
    2: ("The group was larger than we expected, and it was hard to hear the guide.",),
    1: ("We left late, and a stop was dropped to make up the time.",),
}
APOLOGY = "We are sorry that it fell short. We have gone through it with the guide."


def seed(demo: Demo) -> None:
    random, now = demo.random("reviews"), timezone.now()
    trips, reviews = list(Trip.objects.order_by("pk")), []
    for trip in trips:
        for stars in random.choice(list(SHARES), random.integers(14), p=list(SHARES.values())).tolist():
            ago = timedelta(days=int(random.integers(3, 500)))
            review = Review(
                trip=trip,
                stars=stars,
                text=str(random.choice(TEXTS[stars])).format(city=trip.city),
                language="en",
                travelled_on=demo.today - ago - (trip.duration or timedelta()),
                written_at=now - ago + timedelta(days=2),
                reply=APOLOGY if stars <= 2 else "",
                is_read=True,
                is_generated=True,
            )
            reviews.append(review)
    reviews.sort(key=lambda review: review.written_at)
    for review in reviews[-3:]:
        review.is_read, review.reply = False, ""
    reviews[-4].text, reviews[-4].hidden_because = "Cheap watches at example.com!", Reason.OFF_TOPIC
    Review.objects.bulk_create(reviews, batch_size=500)
    recount(trip.pk for trip in trips)
    _finished_booking(demo, trips[0])


def _finished_booking(demo: Demo, trip: Trip) -> None:
    booked = timezone.now() - timedelta(days=200)
    Booking.objects.create(
        trip=trip,
        date=demo.today - timedelta(days=10) - (trip.duration or timedelta()),
        party_size=2,
        name="Returned traveller",
        email="returned@example.com",
        method=Method.ON_THE_DAY,
        is_request=False,
        status=Status.CONFIRMED,
        **dict.fromkeys(("created_at", "expires_at", "closed_at"), booked),
    )

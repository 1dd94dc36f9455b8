"""What played and what was posted since the operator moved in. A few screens are unreliable.

Only the last hour has single plays. Earlier ones go straight into the roll-ups, as if past retention.
"""

from collections import defaultdict
from datetime import datetime, timedelta

import numpy as np
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone
from PIL import Image

from billboards.creatives.fit import misfit
from billboards.creatives.models import Creative
from billboards.delivery.models import LONGEST_DAY_HOURS, DailyDelivery, Posting, day_start
from billboards.delivery.plays import PlayReport, record_plays
from billboards.inventory.models import Face
from billboards.occupancy.models import Flight, Reservation
from billboards.occupancy.windows import DAY, days_between
from waypost.core.models import Installation
from waypost.demo import posters
from waypost.demo.context import Demo
from waypost.demo.parts.artwork import go_live

ORDER = 80
HOUR = timedelta(hours=1)
PHOTOS = 150


def seed(demo: Demo) -> None:
    installation = Installation.current()
    installation.go_live = go_live(demo)
    installation.save()


@transaction.atomic
def seed_history(demo: Demo) -> None:
    sold = Reservation.objects.filter(kind=Reservation.Kind.CONTRACT).exclude(
        state=Reservation.State.RELEASED
    )
    flights = Flight.objects.filter(
        reservation__in=sold.overlapping(go_live(demo), demo.today)
    ).select_related("reservation__face")
    by_face: dict[Face, list[Flight]] = defaultdict(list)
    for flight in flights.prefetch_related("creatives").order_by("pk"):
        by_face[flight.reservation.face].append(flight)
    last_hour = timezone.now().replace(minute=0, second=0, microsecond=0) - HOUR
    house, random = list(Creative.objects.playable().house()), demo.random("plays")
    for screen in Face.objects.screens():
        ads = [(flight, ad) for flight in by_face[screen] if (ad := _approved(flight))]
        DailyDelivery.objects.bulk_create(_roll_ups(demo, screen, ads, last_hour, random))
        fillers = [each for each in house if not misfit(each, screen)]
        record_plays(screen, _last_plays(screen, ads, fillers, last_hour), "demo")
    _post(demo, [flight for face, its in by_face.items() if not face.is_digital for flight in its])


def _approved(flight: Flight) -> Creative | None:
    return next((each for each in flight.creatives.all() if each.status == Creative.Status.APPROVED), None)


def _roll_ups(
    demo: Demo, screen: Face, ads: list[tuple[Flight, Creative]], until: datetime, random: np.random.Generator
) -> list[DailyDelivery]:
    chance_of_outage = 0.45 if random.random() < 0.05 else 0.02
    rows, open_hours = [], screen.open_hours
    for day in days_between(go_live(demo), demo.today):
        midnight = day_start(day, screen.zone)
        hours = (min(day_start(day + DAY, screen.zone), until) - midnight) // HOUR
        is_on = np.zeros(LONGEST_DAY_HOURS, int)
        for hour in range(hours):
            is_on[hour] = (midnight + hour * HOUR).astimezone(screen.zone).hour in open_hours
        if random.random() < chance_of_outage:
            is_on[random.integers(6, 16) :][: random.integers(4, 14)] = 0
        for flight, ad in ads:
            reservation = flight.reservation
            if is_on.any() and reservation.start <= day <= (reservation.end or day):
                hourly = random.binomial(is_on * reservation.slots * 3600 // screen.loop_seconds, 0.998)
                plays = int(hourly.sum())
                rows.append(
                    DailyDelivery(
                        face=screen,
                        day=day,
                        creative=ad,
                        flight=flight,
                        plays=plays,
                        seconds=plays * screen.spot_seconds,
                        hourly_plays=hourly.tolist(),
                        last_start=midnight + int(np.flatnonzero(is_on)[-1]) * HOUR,
                    )
                )
    return rows


def _last_plays(
    screen: Face, ads: list[tuple[Flight, Creative]], fillers: list[Creative], start: datetime
) -> list[PlayReport]:
    local = start.astimezone(screen.zone)
    if local.hour not in screen.open_hours:
        return []
    day = local.date()
    loop = [ad for flight, ad in ads if flight.reservation.start <= day <= (flight.reservation.end or day)]
    loop = (loop + fillers * screen.slots)[: screen.slots]
    return [
        PlayReport(ad.pk, start + timedelta(seconds=second + slot * screen.spot_seconds), screen.spot_seconds)
        for second in range(0, 3600, screen.loop_seconds)
        for slot, ad in enumerate(loop)
    ]


def _post(demo: Demo, flights: list[Flight]) -> None:
    random, postings, photos = demo.random("postings"), [], 0
    for flight in flights:
        reservation = flight.reservation
        days_late = int(random.choice([0, 1, 5], p=[0.93, 0.05, 0.02]))
        posting = Posting(flight=flight, posted_on=reservation.start + days_late * DAY)
        if posting.posted_on > demo.today:
            continue
        if reservation.end and reservation.end + DAY < demo.today:
            posting.removed_on = reservation.end + DAY
        elif (ad := _approved(flight)) and photos < PHOTOS and random.random() < 0.97:
            with ad.file.open() as file:
                photo = posters.on_the_street(Image.open(file), random)
            posting.photo.save(f"demo-{flight.pk}.jpg", ContentFile(posters.jpeg(photo)), save=False)
            photos += 1
        postings.append(posting)
    Posting.objects.bulk_create(postings)

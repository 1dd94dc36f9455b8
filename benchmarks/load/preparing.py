"""What runs inside the installation."""

import time
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.test import Client

from billboards.creatives.models import Creative
from billboards.inventory.models import Face
from billboards.planning.plans import stale_screens
from billboards.planning.weeks import reschedule
from billboards.players.tokens import add_player
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts import holds, plans
from waypost.accounts.models import User
from waypost.accounts.roles import Role
from waypost.api.models import SCOPES, ApiKey
from waypost.core.batches import batched
from waypost.demo.logins import ADVERTISERS
from waypost.jobs.learners import all_learners
from waypost.jobs.models import Job
from waypost.jobs.queue import ROUTINE, enqueue

SLOTS_SOLD, SCREENS_A_CONTRACT = 4, 50


def prepare(screens: int) -> dict[str, Any]:
    """Add that many screens, each booked, scheduled and with a player, and sign the advertisers in."""
    loop = {"kind": Face.Kind.DIGITAL, "slots": 6, "rate": 300, "weekly_impressions": 50_000}
    faces = Face.objects.bulk_create(Face(code=f"LOAD-{n}", **loop) for n in range(screens))
    for number, network in enumerate(batched(faces, SCREENS_A_CONTRACT)):
        for slot in range(SLOTS_SOLD):
            _book(f"LOAD-{number}-{slot}", f"Industry {slot}", network)
    reschedule(list(stale_screens()))
    return {
        "tokens": [add_player(face)[1] for face in faces],
        "sessions": [_signed_in(User.objects.get(email=login.email)) for login in ADVERTISERS],
    }


@transaction.atomic
def _book(name: str, industry: str, screens: list[Face]) -> None:
    advertiser = Advertiser.objects.create(name=name, industry=industry, status=Advertiser.Status.APPROVED)
    plan, today = plans.start_plan(advertiser), screens[0].today()
    plans.add_faces(plan, screens, today, today + timedelta(days=27), waive_rules=True)
    holds.accept(plan, by=None, waive_rules=True)
    artwork = Creative.objects.playable().filter(content_type__startswith="image/").earliest("pk")
    artwork.pk, artwork.code, artwork.is_house = None, name, False
    artwork.owner, artwork.category = advertiser.owner_key, industry
    artwork.save()
    artwork.flights.set(plan.lines.values_list("flight", flat=True))


def prepare_back_office(posters: int) -> dict[str, Any]:
    """A key with every scope, and that many posters which nobody has booked."""
    made = Face.objects.bulk_create(Face(code=f"POSTER-{n}", rate=700) for n in range(posters))
    owner = User.objects.filter(role=Role.OWNER).earliest("pk")
    return {
        "key": ApiKey(name="Load", scopes=list(dict(SCOPES)), created_by=owner).issue(),
        "advertiser": Advertiser.objects.create(name="Load").pk,
        "posters": [face.code for face in made],
    }


def wait_for_routine_jobs() -> None:
    """A worker that has just started runs every hourly and daily job at once."""
    for _ in range(180):
        time.sleep(1)
        if not Job.objects.filter(queue=ROUTINE, status__in=Job.UNFINISHED).exists():
            return


def queue_training() -> None:
    for variant in ("paper", "default"):
        for name in all_learners():
            enqueue("train", model=name, variant=variant)


def is_training() -> bool:
    return Job.objects.filter(kind="train", status__in=Job.UNFINISHED).exists()


def _signed_in(user: User) -> str:
    client = Client()
    client.force_login(user)
    return f"{settings.SESSION_COOKIE_NAME}={client.cookies[settings.SESSION_COOKIE_NAME].value}"

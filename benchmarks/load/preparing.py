"""What runs inside the installation."""

import time
from typing import Any

from django.conf import settings
from django.test import Client

from billboards.creatives.models import Creative
from billboards.inventory.models import Face
from billboards.planning.plans import stale_screens
from billboards.planning.weeks import reschedule
from billboards.players.tokens import add_player
from ooh_market.advertisers.models import Advertiser
from waypost.accounts.models import User
from waypost.accounts.roles import Role
from waypost.api.models import SCOPES, ApiKey
from waypost.demo.logins import ADVERTISERS
from waypost.jobs.learners import all_learners
from waypost.jobs.models import Job
from waypost.jobs.queue import ROUTINE, enqueue


def prepare(screens: int) -> dict[str, Any]:
    """Give that many screens a schedule and a player, and sign the advertisers in."""
    missing = range(Face.objects.screens().count(), screens)
    Face.objects.bulk_create(Face(code=f"LOAD-{n}", kind=Face.Kind.DIGITAL, slots=6) for n in missing)
    reschedule(list(stale_screens()))
    return {
        "tokens": [add_player(face)[1] for face in Face.objects.screens()[:screens]],
        "house_creative": Creative.objects.playable().filter(is_house=True).values_list("pk", flat=True)[0],
        "sessions": [_signed_in(User.objects.get(email=login.email)) for login in ADVERTISERS],
    }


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

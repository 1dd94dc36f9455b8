"""A subject's jobs are queued by the signals of those below it."""

import pytest

from billboards.crews.models import Outage
from billboards.crews.orders import save_outage
from tests.factories import day, make_face
from tests.files.support import load
from waypost.jobs.learners import get_learner
from waypost.jobs.models import Job

CAUSES = {
    "count_bookings": lambda face: load(
        "contracts", f"reference,advertiser,face,start,end,price\nC1,Acme,A,{day(1)},{day(7)},100"
    ),
    "accrue_rent": lambda face: load("leases", f"code,landlord,face,start\nL1,Port,A,{day(1)}"),
    "draft_outage_credits": lambda face: save_outage(Outage(face=face, first=day(-2), last=day(-1))),
    "find_prospects": lambda face: get_learner("media").on_change(),
}


@pytest.mark.parametrize("kind", CAUSES)
def test_a_change_below_queues_the_job(db, kind):
    CAUSES[kind](make_face(code="A"))
    assert list(Job.objects.values_list("kind", flat=True)) == [kind]

from collections import Counter
from datetime import time, timedelta

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from billboards.occupancy.availability import free_slots
from billboards.occupancy.booking import Unavailable, occupy
from billboards.occupancy.models import Claim, Reservation
from billboards.occupancy.windows import Window
from tests.factories import day, make_face, make_screen
from tests.support import race
from waypost.errors import Refusal

pytestmark = pytest.mark.django_db


def reserve(face, first, last, slots=1, **fields):
    fields = {"kind": "contract", "label": "C-1"} | fields
    end = None if last is None else day(last)
    reservation = Reservation(face=face, start=day(first), end=end, slots=slots, **fields)
    occupy([reservation])
    return reservation


def test_an_overlap_is_refused_and_names_the_holder():
    face = make_face()
    reserve(face, 1, 14, label="Bakery")
    with pytest.raises(Unavailable, match=f"{face.code} is taken on {day(10)} by Bakery"):
        reserve(face, 10, 20)
    reserve(face, 15, 28)
    assert Claim.objects.count() == 28


def test_a_request_for_several_faces_takes_all_or_none():
    free, taken = make_face(), make_face()
    reserve(taken, 1, 5)
    with pytest.raises(Unavailable):
        occupy([Reservation(face=face, start=day(1), end=day(2), slots=1) for face in (free, taken)])
    assert not free.reservations.exists()


def test_a_hold_that_ran_out_blocks_nobody_and_cannot_be_confirmed():
    face = make_face()
    hold = reserve(face, 1, 7, kind="hold", expires_at=timezone.now() - timedelta(seconds=1))
    reserve(face, 3, 9)
    hold.kind, hold.expires_at = "contract", None
    with pytest.raises(Unavailable):
        occupy([hold])


def test_until_further_notice_blocks_any_later_day_until_it_is_ended():
    face = make_face()
    open_ended = reserve(face, -400, None)
    with pytest.raises(Unavailable):
        reserve(face, 900, 910)
    open_ended.end = day(30)
    occupy([open_ended])
    reserve(face, 31, 910)


def test_until_further_notice_cannot_run_into_a_later_contract():
    face = make_face()
    reserve(face, 500, 510)
    with pytest.raises(Unavailable, match=str(day(500))):
        reserve(face, 1, None)


def test_what_is_over_is_history_and_may_overlap():
    face = make_face()
    assert {reserve(face, -20, -5).state, reserve(face, -10, -1).state} == {"history"}
    assert not Claim.objects.exists()


def test_a_window_claims_only_the_dayparts_that_it_touches():
    screen = make_screen(slots=1, daypart_starts=[0, 6, 16])
    reserve(screen, 1, 1, windows=[Window(time(16), time(1)).to_json()])
    assert set(Claim.objects.values_list("day", "daypart")) == {(day(1), 2), (day(2), 0)}
    reserve(screen, 1, 2, windows=[Window(time(6), time(16)).to_json()])


@pytest.mark.parametrize(
    ("first", "last", "slots", "cause"),
    [(5, 4, 1, "before the first"), (1, 2, 7, "has 6 slot"), (1, 20_000, 1, "25 years")],
)
def test_an_impossible_request_names_its_cause(first, last, slots, cause):
    with pytest.raises(Refusal, match=cause):
        reserve(make_screen(), first, last, slots)


@given(st.lists(st.tuples(st.integers(0, 25), st.none() | st.integers(0, 12), st.integers(1, 3)), max_size=8))
def test_a_request_is_granted_exactly_when_it_fits(requests):
    with transaction.atomic():
        screen, sold = make_screen(slots=3), Counter()
        for first, length, slots in requests:
            days = range(first, 60 if length is None else first + length + 1)
            fits = all(sold[each] + slots <= 3 for each in days)
            try:
                reserve(screen, first, None if length is None else first + length, slots)
            except Unavailable:
                assert not fits
            else:
                assert fits
                sold.update(dict.fromkeys(days, slots))
        assert free_slots([screen], day(0), day(59))[0].tolist() == [3 - sold[each] for each in range(60)]
        transaction.set_rollback(True)


@pytest.mark.race
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("slots", "already_sold", "winners"), [(1, 0, 1), (6, 5, 1), (6, 0, 6)])
def test_eight_racing_writers_get_exactly_what_is_free(slots, already_sold, winners):
    face = make_screen(slots=slots)
    if already_sold:
        reserve(face, 1, 30, already_sold)
    outcomes = race([lambda n=n: reserve(face, 1 + n, 14 + n) for n in range(8)])
    assert Counter(map(type, outcomes)) == {Reservation: winners, Unavailable: 8 - winners}

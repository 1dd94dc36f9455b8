from datetime import time

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from billboards.occupancy.availability import Calendar
from billboards.occupancy.booking import Unavailable, occupy
from billboards.occupancy.models import Reservation
from billboards.occupancy.windows import Window
from tests.factories import day, make_screen

hours = st.sampled_from([time(0), time(6), time(20)])
windows = st.lists(st.builds(Window, hours, hours, st.sampled_from([(0,), (1, 6)])), max_size=1)
flights = st.tuples(st.integers(0, 30), st.none() | st.integers(0, 20), st.integers(1, 2), windows)


@pytest.mark.django_db
@settings(max_examples=25)
@given(st.lists(flights, min_size=2, max_size=5))
def test_the_calendar_foretells_what_booking_decides(wanted):
    with transaction.atomic():
        screen = make_screen(slots=2, daypart_starts=[0, 6, 16])
        for first, length, slots, hours in wanted:
            start, end = day(first), None if length is None else day(first + length)
            fits = Calendar([screen], day(0)).fits(screen, start, end, slots, hours)
            stored = [window.to_json() for window in hours]
            try:
                occupy([Reservation(face=screen, start=start, end=end, slots=slots, windows=stored)])
            except Unavailable:
                assert not fits
            else:
                assert fits
        transaction.set_rollback(True)

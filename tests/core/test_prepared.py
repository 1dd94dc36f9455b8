from datetime import UTC, datetime, timedelta

import pytest

from billboards.inventory.models import Face
from billboards.occupancy.models import Reservation
from tests.billboards.support import sell
from tests.factories import day, make_screen
from waypost.core.prepared import prepared

pytestmark = pytest.mark.django_db


def test_it_gives_what_the_queryset_would_for_each_call_s_own_values():
    def reservations(ids, first, last, made_after):
        found = Reservation.objects.filter(pk__in=ids, kind="contract", created_at__gt=made_after)
        return found.overlapping(first, last).order_by("pk").values_list("pk", "end", "created_at", "windows")

    ids = [sell(make_screen(), end=day(ahead)).reservation_id for ahead in range(3)]
    query, past = prepared(reservations), datetime(2020, 1, 1, tzinfo=UTC)
    cases = [
        (ids, day(0), day(9), past),
        (ids, day(1), day(9), past),
        (ids[:1], day(0), day(9), past),
        ([], day(0), day(9), past),
        (ids, day(0), day(9), past + timedelta(days=36500)),
    ]
    assert [query(*case) for case in cases] == [list(reservations(*case)) for case in cases]
    assert [len(query(*case)) for case in cases] == [3, 2, 1, 0, 0]


def test_it_builds_once_and_text_stays_text():
    built, face = [], make_screen(code="O'Hare %s")
    by_code = prepared(lambda code: built.append(code) or Face.objects.filter(code=code))
    [found], stored = by_code("O'Hare %s"), Face.objects.get(pk=face.pk)
    assert by_code("' OR ''='") == []
    assert len(built) == 1
    assert all(getattr(found, each.attname) == getattr(stored, each.attname) for each in Face._meta.fields)

import time

import pytest
from django.db import transaction

from billboards.inventory.models import Change, Face
from tests.factories import make_screen
from tests.support import race

pytestmark = [pytest.mark.race, pytest.mark.django_db(transaction=True)]


def test_touching_every_screen_cannot_deadlock_with_a_booking_that_locks_two():
    # In the table, and in every index but that of the ids, the later face comes first.
    second, first = make_screen(pk=2, code="A"), make_screen(pk=1, code="B")

    @transaction.atomic
    def lock_as_a_booking_does():
        for face in (first, second):
            Face.objects.select_for_update(no_key=True).get(pk=face.pk)
            time.sleep(0.3)

    def touch_meanwhile():
        time.sleep(0.1)
        Face.objects.screens().touch(Change.PLAYOUT)

    assert race([lock_as_a_booking_does, touch_meanwhile]) == [None, None]
    assert Face.objects.filter(changed_at__gt=first.changed_at).count() == 2

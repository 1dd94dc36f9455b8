"""Each cause of a change clears what depends on it, and no more."""

import pytest

from billboards.audience.conditions import announce
from billboards.inventory.models import Change, Face
from billboards.planning.plans import stale_screens
from billboards.playout.rundowns import read_revisions
from billboards.rules.models import CategoryBan
from tests.billboards.support import at, plan, sell
from tests.factories import day, make_contract, make_screen


def edit(**values):
    def change(face):
        vars(face).update(values)
        face.save()
        assert Face.objects.filter(**values).exists()

    return change


@pytest.mark.parametrize(
    ("change", "cleared"),
    [
        (edit(rate=123, name="Pier"), set()),
        (
            lambda face: make_contract(
                face, day(1), day(2), status="hold", contract={"hold_expires_at": at(3)}
            ),
            set(),
        ),
        (edit(rate=123, opens_at=5), {"schedule", "rundown", "counts"}),
        (edit(allows_motion=False), {"schedule", "rundown", "counts"}),
        (sell, {"schedule", "rundown"}),
        (lambda face: CategoryBan.objects.create(category="Beer"), {"schedule", "rundown"}),
        (lambda face: announce(at(1), at(2), weather="Rain"), {"schedule", "rundown"}),
        (lambda face: Face.objects.touch(Change.COUNTS), {"schedule", "counts"}),
        (lambda face: Face.objects.touch(Change.FORECAST), {"schedule"}),
    ],
)
def test_a_change_clears_only_what_depends_on_it(db, change, cleared):
    plan(make_screen())
    before = Face.objects.get()
    revisions = read_revisions([before])
    change(Face.objects.get())
    after = Face.objects.get()
    found = {
        "schedule": stale_screens().exists(),
        "rundown": read_revisions([after]) != revisions,
        "counts": after.counts_changed_at != before.counts_changed_at,
    }
    assert {name for name, is_cleared in found.items() if is_cleared} == cleared
    assert after.changed_at > before.changed_at


def test_saving_a_rate_on_a_face_read_earlier_does_not_hide_a_booking_made_since(db):
    plan(make_screen())
    read_earlier = Face.objects.get()
    sell(read_earlier)
    edit(rate=123)(read_earlier)
    assert stale_screens().exists()

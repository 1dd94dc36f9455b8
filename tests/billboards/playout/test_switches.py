"""What switches can move in an hour, against what they then do."""

from collections import Counter

import numpy as np
import pytest

from billboards.playout.rundowns import read_revisions, rundowns
from billboards.playout.switches import SwitchSpan, movable_plays, switched
from billboards.rules.models import CategoryBan
from billboards.rules.pins import pin
from tests.billboards.support import at, sell
from tests.factories import make_screen

pytestmark = pytest.mark.django_db
PART = 300


def rundown_of(face):
    return rundowns([(*read_revisions([face]), at(1, 9).date())])[0]


def test_fixed_shares_bans_missing_artwork_and_pins_keep_a_switch_out():
    face = make_screen(slots=10)
    sell(face)
    sell(face, flexible=True, artwork=False)
    sell(face, flexible=True, category="Beer")
    sell(face, flexible=True)
    last = sell(face, flexible=True)
    CategoryBan.objects.create(category="Beer", from_hour=9, until_hour=10)

    at_risk, given = movable_plays(rundown_of(face), 9, PART)

    assert at_risk[:, 0].tolist() == [0, 0, 0, 3, 3]
    assert given[:, 0].tolist() == [0, 0, 0, 27, 27]
    pin(last, at(1, 9))
    assert movable_plays(rundown_of(face), 9, PART)[1][:, 0].tolist() == [0, 0, 0, 0, 27]


@pytest.mark.parametrize(("seed", "hour"), [(0, 0), (1, 9), (2, 9), (3, 23)])
def test_whatever_its_neighbours_are_a_switch_gives_and_takes_what_was_foretold(seed, hour):
    random, face = np.random.default_rng(seed), make_screen(slots=9, spot_seconds=7)
    sell(face, category="Cars")
    flights = [
        sell(face, flexible=True, category=category) for category in ("Cars", "Cars", "Wine", "Wine", "")
    ]
    rundown = rundown_of(face)
    at_risk, given = movable_plays(rundown, hour, PART)
    starts, rows = at(1, hour).timestamp() + PART * np.arange(12), random.integers(1, 6, 12)
    switches = [
        SwitchSpan(*span, flights[row - 1].pk) for *span, row in zip(starts, starts + PART, rows, strict=True)
    ]

    spots = switched(rundown, switches, rundown.grid.starting(starts[0], starts[-1] + PART))

    for part, (switch, row) in enumerate(zip(switches, rows, strict=True)):
        span = rundown.grid.starting(switch.start, switch.end)
        before, after = Counter(rundown.spots[span]), Counter(spots[span])
        assert 0 < given[row, part] <= after[row] <= given[row, part] + 2
        assert all(before[other] - after[other] == at_risk[other, part] for other in range(6) if other != row)

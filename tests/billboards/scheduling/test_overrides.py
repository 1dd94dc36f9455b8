"""What overrides can move in an hour, against what they then do."""

from collections import Counter

import numpy as np
import pytest

from billboards.scheduling.models import CategoryBan
from billboards.scheduling.overrides import Takeover, movable_plays, overridden
from billboards.scheduling.pins import pin
from billboards.scheduling.programmes import programmes, read_revisions
from tests.billboards.scheduling.support import at, sell
from tests.factories import make_screen

pytestmark = pytest.mark.django_db
PART = 300


def programme_of(face):
    return programmes([(*read_revisions([face]), at(1, 9).date())])[0]


def test_fixed_shares_bans_missing_artwork_and_pins_keep_an_override_out():
    face = make_screen(slots=10)
    sell(face)
    sell(face, flexible=True, artwork=False)
    sell(face, flexible=True, category="Beer")
    sell(face, flexible=True)
    last = sell(face, flexible=True)
    CategoryBan.objects.create(category="Beer", from_hour=9, until_hour=10)

    at_risk, given = movable_plays(programme_of(face), 9, PART)

    assert at_risk[:, 0].tolist() == [0, 0, 0, 3, 3]
    assert given[:, 0].tolist() == [0, 0, 0, 27, 27]
    pin(last, at(1, 9))
    assert movable_plays(programme_of(face), 9, PART)[1][:, 0].tolist() == [0, 0, 0, 0, 27]


@pytest.mark.parametrize(("seed", "hour"), [(0, 0), (1, 9), (2, 9), (3, 23)])
def test_whatever_its_neighbours_are_an_override_gives_and_takes_what_was_foretold(seed, hour):
    random, face = np.random.default_rng(seed), make_screen(slots=9, spot_seconds=7)
    sell(face, category="Cars")
    flights = [
        sell(face, flexible=True, category=category) for category in ("Cars", "Cars", "Wine", "Wine", "")
    ]
    programme = programme_of(face)
    at_risk, given = movable_plays(programme, hour, PART)
    starts, rows = at(1, hour).timestamp() + PART * np.arange(12), random.integers(1, 6, 12)
    takeovers = [
        Takeover(*span, flights[row - 1].pk) for *span, row in zip(starts, starts + PART, rows, strict=True)
    ]

    spots = overridden(programme, takeovers, programme.grid.starting(starts[0], starts[-1] + PART))

    for part, (takeover, row) in enumerate(zip(takeovers, rows, strict=True)):
        span = programme.grid.starting(takeover.start, takeover.end)
        before, after = Counter(programme.spots[span]), Counter(spots[span])
        assert 0 < given[row, part] <= after[row] <= given[row, part] + 2
        assert all(before[other] - after[other] == at_risk[other, part] for other in range(6) if other != row)

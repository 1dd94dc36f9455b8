from datetime import timedelta
from functools import partial

import numpy as np
import pytest
from django.utils import timezone

from billboards.traces.models import Fleet, LiveTrail, vehicle_key
from billboards.traces.positions import FIX, MOST_ROWS, live_traffic, record_positions
from tests.support import race, run_job
from waypost.errors import Refusal
from waypost.learning.switching.traffic import Grid

pytestmark = pytest.mark.django_db
GRID = Grid.around([37.75], [-122.4])


def position(seconds_ago=0, **fields):
    time = timezone.now() - timedelta(seconds=seconds_ago)
    return {"vehicle": "cab", "time": time, "latitude": 37.75, "longitude": -122.4} | fields


def fixes():
    return np.frombuffer(LiveTrail.objects.get().fixes, FIX)


def test_batches_merge_in_any_order_and_may_be_repeated():
    late = position(120, latitude=37.751)
    late["time"] = late["time"].isoformat()

    counts = [record_positions("taxis", rows) for rows in ([position(5)], [late, position(3600)], [late])]

    assert counts == [1, 1, 1]
    assert fixes()["latitude"].tolist() == pytest.approx([37.751, 37.75])
    assert LiveTrail.objects.get().vehicle == vehicle_key("cab")


def test_two_fleets_may_use_one_id():
    for fleet in ("taxis", "buses"):
        record_positions(fleet, [position(5)])

    traffic = live_traffic(GRID, timezone.now()).traffic

    assert traffic.sightings(np.array([int(timezone.now().timestamp())])).vehicle.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"vehicle": None}, "needs a vehicle"),
        ({"vehicle": "x" * 101}, "100 printable"),
        ({"latitude": 91}, "-90 to 90"),
        ({"longitude": "nan"}, "-180 to 180"),
        ({"latitude": []}, "-90 to 90"),
        ({"time": "noon"}, "write its time"),
        ({"time": 10**13}, "future"),
    ],
)
def test_a_bad_row_refuses_the_batch(fields, cause):
    with pytest.raises(Refusal, match=f"Position 2: .*{cause}"):
        record_positions("taxis", [position(), position(**fields)])

    assert not LiveTrail.objects.exists()


def test_too_large_a_batch_is_refused():
    with pytest.raises(Refusal, match="at most"):
        record_positions("taxis", [position()] * (MOST_ROWS + 1))


def test_positions_are_unread_and_then_deleted_once_their_time_is_up(monkeypatch):
    for name, minutes in (("brief", 20), ("long", 60)):
        Fleet.objects.create(name=name, keep_minutes=minutes)
        record_positions(name, [position(300)])
    later = timezone.now() + timedelta(minutes=16)
    monkeypatch.setattr(timezone, "now", lambda: later)

    assert live_traffic(GRID, later).traffic.vehicles == 1
    run_job("forget_positions")
    assert LiveTrail.objects.get().fleet.name == "long"


@pytest.mark.race
@pytest.mark.django_db(transaction=True)
def test_batches_that_arrive_together_lose_nothing():
    assert race([partial(record_positions, "taxis", [position(60 * ago)]) for ago in range(4)]) == [1] * 4
    assert len(fixes()) == 4

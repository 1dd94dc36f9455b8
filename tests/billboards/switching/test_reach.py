import pandas as pd
import pytest

from billboards.switching.reach import reach_and_frequency
from billboards.traces.models import Place, Preference, TraceFile, vehicle_key
from billboards.traces.storage import write_traces
from billboards.traces.summaries import is_stale, summarise
from tests.billboards.switching.roadside import MORNING
from tests.factories import make_face

pytestmark = pytest.mark.django_db


def park(vehicles, longitude, start=MORNING, minutes=10):
    rows = [(f"v{each}", start + 60 * minute) for each in vehicles for minute in range(minutes)]
    frame = pd.DataFrame(rows, columns=["vehicle", "time"]).assign(latitude=37.752, longitude=longitude)
    write_traces([frame.assign(time=pd.to_datetime(frame["time"], unit="s", utc=True))]).save()


def test_reach_counts_each_vehicle_once_and_says_nothing_of_a_few():
    west, east, quiet = (make_face(latitude=37.752, longitude=each) for each in (-122.45, -122.42, -122.39))
    assert reach_and_frequency([west]) is None
    park(range(30), west.longitude)
    park(range(20, 40), east.longitude, MORNING + 3600, minutes=5)
    park(range(40, 50), quiet.longitude)
    summarise()

    reach = reach_and_frequency([west, east, make_face()])

    assert (reach.tracked, reach.reached, reach.percent, reach.days) == (50, 40, 80, 1)
    assert reach.frequency == (30 * 2 + 20) / 40
    assert reach_and_frequency([quiet]) is None


def test_stops_give_interests_unless_they_are_known_and_go_with_the_traces():
    make_face(latitude=37.752, longitude=-122.45)
    Place.objects.create(category="Coffee", latitude=37.752, longitude=-122.45)
    Preference.objects.create(vehicle=vehicle_key("v1"), attribute="golf")
    for hour in (0, 2):
        park(range(2), -122.45, MORNING + 3600 * hour)

    summarise()

    assert set(Preference.objects.values_list("vehicle", "attribute")) == {
        (vehicle_key("v0"), "coffee"),
        (vehicle_key("v1"), "golf"),
    }
    assert not is_stale()
    TraceFile.objects.all().delete()
    summarise()
    assert Preference.objects.get().attribute == "golf"

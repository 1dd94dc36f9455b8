import pandas as pd
import pytest
from django.urls import reverse

from billboards.switching.reach import reach_and_frequency
from billboards.traces.models import Place, Preference, TraceFile, vehicle_key
from billboards.traces.sights import bearing
from billboards.traces.storage import write_traces
from billboards.traces.summaries import is_stale, summarise
from ooh_market.contracts.summaries import summarise as summarise_contract
from tests.billboards.switching.roadside import MORNING
from tests.factories import day, make_contract, make_face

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

    assert (reach.tracked, reach.reached, reach.percent) == (50, 40, 80)
    assert reach.frequency == (30 + 20) / 40
    assert str(reach) == (
        "In a sample of 50 tracked vehicles over 1 day (3 March 2025), 80% passed within sight of these "
        "faces (95% interval 67% to 89%), each 1.2 ± 0.1 times a day. Other traffic may differ."
    )
    assert reach_and_frequency([quiet]) is None


def test_a_face_that_is_turned_away_has_no_reach_and_never_its_old_one():
    face = make_face(latitude=37.7515, longitude=-122.45, facing="North")
    park(range(30), face.longitude)
    summarise()
    assert reach_and_frequency([face]).interval == pytest.approx((88.6, 100), abs=0.1)

    face.facing = "South"
    face.save()

    assert is_stale() and reach_and_frequency([face]) is None
    summarise()
    assert reach_and_frequency([face]) is None


def test_staff_can_leave_reach_out(owner_client):
    contract = make_contract(make_face(latitude=37.752, longitude=-122.45), day(7), day(20), status="draft")
    park(range(30), -122.45)
    summarise()
    page = owner_client.get(reverse("admin:ooh_market_contract_change", args=[contract.pk])).url
    assert "30 tracked vehicles" in owner_client.get(page).text

    assert "30 tracked vehicles" not in owner_client.post(page, {"step": "showreach"}, follow=True).text

    contract.refresh_from_db()
    assert summarise_contract(contract).reach is None


@pytest.mark.parametrize(
    ("degrees", "spellings"),
    [
        (0, ["North", " n ", "N/F", "north facing", "Facing North", "360", "southbound", "0°"]),
        (45, ["NE", "North-east", "north east", "Northeast", "N.E.", "45 degrees", "44,8"]),
        (270, ["W", "faces west", "West Face", "Eastbound traffic", "270"]),
        (360, ["", "Both", "N/S", "Towards the station", "12B"]),
    ],
)
def test_directions_as_people_write_them(degrees, spellings):
    assert [bearing(each) for each in spellings] == [degrees] * len(spellings)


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

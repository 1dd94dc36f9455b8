import pytest

from billboards.weather import feed
from tests.billboards.support import at, set_clock
from tests.billboards.weather.stand_in import StandIn, forecast


@pytest.fixture
def met(db, settings, monkeypatch):
    """It is ten past midnight tomorrow, and the forecast starts at midnight."""
    set_clock(monkeypatch, at(1, 0, 10))
    monkeypatch.setattr(feed, "SECONDS_APART", 0)
    stand_in = StandIn()
    stand_in.publish(forecast(at(1)))
    settings.WEATHER_ADDRESS = stand_in.address
    yield stand_in
    stand_in.stop()

import numpy as np
import pytest

from tests.billboards.audience.counts import count, hours
from tests.factories import make_screen


@pytest.fixture
def screen(db):
    """Five weeks from 5 January 2026: 300 people an hour by day and 30 by night; half that in rain."""
    screen = make_screen(code="A", area="Docks", population=50_000, opens_at=6, timezone="Atlantic/Reykjavik")
    times, random = hours("2026-01-05", 168 * 5), np.random.default_rng(0)
    is_wet = random.random(len(times)) < 0.3
    for weather, when, share in (("rain", is_wet, 0.5), ("clear", ~is_wet, 1)):

        def people(local, share=share):
            return random.poisson(share * (300 if 8 <= local.hour < 20 else 30))

        count(screen, times[when], people, weather=weather)
    return screen

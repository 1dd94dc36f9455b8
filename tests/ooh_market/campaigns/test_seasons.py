"""What is promised on a counted screen allows for the same weeks last year."""

import pandas as pd
import pytest

from billboards.audience.models import AudienceCount
from billboards.guarantees.models import LastYear
from billboards.guarantees.tasks import has_last_year
from tests.billboards.support import at
from tests.ooh_market.campaigns.support import campaign, most, screen
from tests.support import run_job

pytestmark = pytest.mark.django_db
LATER = {"first": 30, "last": 39}


def counted(since, until=0, quiet=()):
    face = screen()
    AudienceCount.objects.bulk_create(
        AudienceCount(face=face, time=at(day, hour), count=700 if day in quiet else 1000)
        for day in range(since, until)
        for hour in (10, 11)
    )
    return face


def test_a_lull_last_year_lowers_what_is_promised_here_and_on_newer_screens():
    newer, uncounted = counted(-60), screen()
    assert not has_last_year()
    old, retired = counted(-420, quiet=range(-344, -314)), counted(-420, -30, quiet=range(-344, -314))
    screens = [old, newer, uncounted, retired]
    before = pd.Series([most([each], **LATER) for each in screens])

    assert has_last_year()
    assert run_job("compare_seasons").result == {"screens": 2}

    ratios = [most([each], **LATER) for each in screens] / before
    assert ratios.tolist() == pytest.approx([0.78, 0.78, 1, 1], abs=0.01)
    assert most([old], first=70, last=79) == pytest.approx(before[0], rel=0.03)
    assert campaign([old], most([old], **LATER), **LATER).pk, "what is offered can be sold"

    AudienceCount.objects.filter(time__lt=at(-100)).delete()
    run_job("compare_seasons")
    assert not LastYear.objects.exists()

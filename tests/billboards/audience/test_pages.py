from datetime import date

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from billboards.audience.forecasts import forecast_audience
from billboards.audience.outlook import outlook
from tests.billboards.audience.counts import count, hours
from tests.factories import make_screen
from tests.support import run_job

pytestmark = pytest.mark.django_db


def test_the_pages_before_and_after_training(screen, owner_client):
    def text(name, *arguments, **query):
        return owner_client.get(reverse(f"admin:{name}", args=arguments), query).text

    assert "No analysis yet" in text("context_analysis")
    assert "Hour-of-week mean" in text("forecasts")
    assert "may have learned from these counts" in text("screen_forecast", screen.pk)

    run_job("train", model="audience", variant="default")
    assert "What helps here, most first: the hour and the weather." in text("context_analysis")
    assert ">Model<" in text("forecasts", q="dock")
    assert "before the model had seen those weeks" in text("screen_forecast", screen.pk, day="2026-03-29")
    assert "Enter a valid date" in text("screen_forecast", screen.pk, day="soon")

    week = outlook(screen, date(2026, 2, 2), date(2026, 2, 8))
    assert week["is_unseen"].all()
    assert (week["forecast"] != forecast_audience([screen], week.index)[0]).any()
    assert week["counted"].between(week["low"], week["high"]).mean() == pytest.approx(0.8, abs=0.08)


@pytest.mark.parametrize(
    ("stated", "words"), [(None, "Nothing to go on"), (0, "stated weekly"), (7000, "7,000")]
)
def test_a_screen_with_no_counts(owner_client, stated, words):
    screen = make_screen(weekly_impressions=stated)
    assert words in owner_client.get(reverse("admin:screen_forecast", args=[screen.pk])).text


@pytest.mark.parametrize("name", ["forecasts", "billboards_audiencecount_changelist"])
def test_lists_make_no_more_queries_for_more_screens(owner_client, name):
    def queries():
        count(make_screen(), hours("2026-01-05", 3), 5)
        owner_client.get(reverse(f"admin:{name}"))
        with CaptureQueriesContext(connection) as captured:
            assert owner_client.get(reverse(f"admin:{name}")).status_code == 200
        return len([query for query in captured if "core_installation" not in query["sql"]])

    assert queries() == queries()

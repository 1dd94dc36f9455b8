import pytest

from billboards.audience.models import Condition
from waypost.core.models import Installation

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("given", "query", "celsius"),
    [
        (23, "", None),
        (23, "?answers=temperature:fahrenheit", -5),
        (23, "?answers=temperature:celsius", 23),
        ("23 °F", "", -5),
        (41, "", 5),
    ],
)
def test_a_temperature_that_could_be_in_either_unit_is_asked_about(api, given, query, celsius):
    Installation(timezone="America/Chicago").save()
    row = {"time": "2026-01-15T12:00:00Z", "temperature": given}
    answer = api.post(f"/api/v1/conditions/{query}", row, format="json")
    assert Condition.objects.values_list("temperature", flat=True).first() == celsius
    assert answer.status_code == (200 if celsius else 422)
    assert celsius or "What unit" in answer.text

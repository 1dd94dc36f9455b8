from decimal import Decimal

import pytest

from ooh_market.contracts import plans
from ooh_market.contracts.summaries import summarise
from tests.factories import day, make_advertiser, make_face
from waypost.core.models import Installation


@pytest.mark.django_db
def test_a_tax_rate_may_have_three_decimals():
    installation = Installation(tax_percent=Decimal("8.875"))
    installation.full_clean()
    installation.save()
    plan = plans.add_to_current_plan(make_advertiser(), [make_face(rate=1000)], first=day(5), last=day(11))
    plan.refresh_from_db()
    assert summarise(plan).totals.tax == Decimal("88.75")

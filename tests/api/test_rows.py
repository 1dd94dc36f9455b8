from decimal import Decimal
from uuid import uuid4

import pytest

from billboards.crews.models import WorkOrder
from ooh_market.briefs.models import Brief
from ooh_market.contracts.plans import start_plan
from ooh_market.rent.statements import last_month_end, run_rent
from tests.factories import day, make_advertiser, make_face
from tests.files.support import load
from waypost.api.base import PlainRecords, router


@pytest.mark.django_db
def test_a_list_that_is_read_without_models_shows_what_each_record_does(api):
    buyer = make_advertiser()
    for code, budget in (("A", None), ("B", Decimal("10.5"))):
        order = WorkOrder.objects.create(face=make_face(code=code))
        brief = Brief.objects.create(advertiser=buyer, first=day(9), last=day(20), budget=budget)
        terms = f"L{code},Land {code},{code},{day(-500)},365,{day(-400)}"
        load("leases", f"code,landlord,face,start,annual_rent,paid_through\n{terms}")
    for name in ("First", "Second"):
        order.reports.create(key=uuid4(), by=name, day=day(0))
        brief.plans.add(start_plan(buyer, name))
    run_rent(last_month_end())

    api.get("/api/v1/")  # which fills the router
    names = [name for name, resource, _ in router.registry if issubclass(resource, PlainRecords)]
    assert len(names) == 3
    for name in names:
        rows = api.get(f"/api/v1/{name}/").json()["results"]
        assert len(rows) == 2
        assert rows == [api.get(f"/api/v1/{name}/{row['id']}/").json() for row in rows]
        assert api.get(f"/api/v1/{name}/?offset=1").json()["results"] == rows[1:]

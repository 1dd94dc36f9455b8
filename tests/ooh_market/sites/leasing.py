"""Leases, and a clock that a test can set."""

from datetime import UTC, date, datetime, time
from decimal import Decimal
from itertools import count

import pytest

from ooh_market.sites.models import Landlord, Lease

_numbers = count(1)


def make_lease(faces, start, landlord=None, **terms):
    terms |= {name: Decimal(terms[name]) for name in terms.keys() & {"annual_rent", "share", "yearly_rise"}}
    landlord = landlord or Landlord.objects.create(name=f"Estate {next(_numbers)}")
    lease = Lease.objects.create(**{"code": f"L{next(_numbers)}"} | terms, landlord=landlord, start=start)
    lease.faces.set(faces)
    return lease


@pytest.fixture
def clock(db, monkeypatch):
    """Call it with a day. It starts on 2 January 2027."""

    def set_to(day):
        monkeypatch.setattr("django.utils.timezone.now", lambda: datetime.combine(day, time(12), UTC))

    set_to(date(2027, 1, 2))
    return set_to

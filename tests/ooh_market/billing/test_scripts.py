"""Billing from the command line alone, with no worker."""

from itertools import permutations

import pytest
from django.core.management import call_command

from ooh_market.billing.models import Invoice
from tests.factories import day
from tests.ooh_market.collecting.helpers import load
from waypost.ledger.balances import balance
from waypost.ledger.models import Account

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("order", [*permutations(["contracts", "creatives", "plays"])], ids="-".join)
def test_plays_are_billed_in_whatever_order_the_files_came(order):
    load("faces", "code,kind,latitude,longitude,slots,spot_seconds\nD1,digital,35.7,139.7,6,10\n")
    files = {  # a slot is 1,440 plays a day
        "contracts": "advertiser,face,start,end,price,slots,billing,billed_through\n"
        f"Acme,D1,{day(-5)},{day(-5)},144,1,delivered,{day(-6)}\n",
        "creatives": "code,advertiser\nX,Acme\n",
        "plays": f"face,creative,time,seconds,count\nD1,X,{day(-5)} 10:00,10,40\n",
    }
    for kind in order:
        load(kind, files[kind], create_missing=kind == "plays")
    call_command("bill", "--through", str(day(-1)))
    assert Invoice.objects.get().net == -balance(Account.MEDIA_REVENUE) == 4

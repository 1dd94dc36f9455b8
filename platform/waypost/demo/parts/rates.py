"""A rise from next quarter, a month's offer, floors, and two discounts that went to the owner."""

from decimal import Decimal
from functools import partial

from dateutil.relativedelta import relativedelta

from billboards.inventory.models import Face
from ooh_market.contracts import approvals, negotiation
from ooh_market.contracts.models import Contract
from ooh_market.pricing import bulk, dating
from ooh_market.pricing.models import CpmFloor, Floor
from waypost.accounts.models import User
from waypost.accounts.roles import Role
from waypost.demo.context import Demo
from waypost.demo.parts.faces import BUS_SHELTER

ORDER = 97  # after all that is sold with nobody's approval
DISCOUNTS = [(45, "They will take two more faces in the autumn."), (38, "A rival has quoted them less.")]


def seed(demo: Demo) -> None:
    month = demo.today + relativedelta(months=4, day=1)
    quarter = month + relativedelta(months=-(month.month - 1) % 3)
    last = month + relativedelta(day=31)
    for change in (
        bulk.BulkChange(bulk.How.PERCENT, Decimal(5), quarter, round_to=Decimal(5), kind=Face.Kind.DIGITAL),
        bulk.BulkChange(
            bulk.How.PERCENT, Decimal(-15), month, round_to=Decimal(5), last=last, venue_type=BUS_SHELTER
        ),
    ):
        bulk.confirm(change, bulk.preview(change).version, by=None)
    floors = bulk.BulkChange(
        bulk.How.OF_RATE, Decimal(65), demo.today, what=bulk.What.FLOOR, round_to=Decimal(5)
    )
    dating.store(Floor, [row.setting for row in bulk.preview(floors).rows])
    CpmFloor.objects.create(cpm=Decimal(4))

    seller = User.objects.create_user("sales@example.com", None, name="Local desk", role=Role.SALES)
    held = Contract.objects.on_hold().filter(requested_at=None, agency=None).order_by("pk")
    for contract, (percent, note) in zip(held, DISCOUNTS, strict=False):
        approvals.take_or_ask(
            partial(negotiation.agree_discount, contract, Decimal(percent), by=seller), note
        )

from datetime import date, timedelta
from typing import Any

from ooh_market.rent.accruals import LEASES_A_TRANSACTION, faces_of
from ooh_market.rent.reckoning import over_days, read_revenue
from ooh_market.sites.models import Lease, today
from waypost.core.batches import batched
from waypost.core.forms import EARLIEST_DAY
from waypost.core.money import smallest_unit
from waypost.files.registry import Export, register
from waypost.ledger.accruing import post_accrued
from waypost.ledger.faces import NOTHING

YEAR = timedelta(days=366)


def rent_rows(first: date | None, last: date | None) -> list[tuple[Any, ...]]:
    post_accrued()
    first, last, coin = (
        max(first or EARLIEST_DAY, EARLIEST_DAY),
        min(last or date.max, today()),
        smallest_unit(),
    )
    leases = Lease.objects.filter(start__lte=last).exclude(end__lt=first).select_related("landlord")
    rows = []
    for some in batched(leases if first <= last else [], LEASES_A_TRANSACTION):
        faces = faces_of([lease.pk for lease in some])
        revenue = read_revenue({pk for ids in faces.values() for pk in ids}, first - YEAR, last)
        for lease in some:
            amounts = over_days(lease, [revenue[pk] for pk in faces[lease.pk]], first, last, coin)
            rows.append((lease.code, lease.landlord.name, *(NOTHING + each * coin for each in amounts)))
    return rows


register(
    Export(
        "rent",
        ("lease", "landlord", "revenue", "rent"),
        rent_rows,
        "ooh_market.view_lease",
        "What each lease's faces earned, and the rent that has accrued on it.",
        sides=["media"],
    )
)

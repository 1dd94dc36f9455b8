"""What each payer owed at the end of a day, by how late it was. It is read from the ledger."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from django.db import connection

from ooh_market.advertisers.models import Advertiser
from ooh_market.billing.models import Invoice, Receipt
from waypost.core.batches import batched
from waypost.ledger.models import AmountField, Leg, type_of

BANDS = ("Not due", "1–30 days", "31–60 days", "61–90 days", "Over 90 days")
_MOST_DAYS_LATE = (0, 30, 60, 90)
_UNAPPLIED = len(BANDS)
AMOUNT = AmountField()

# The ORM cannot join to a grouped subquery, and asking for each invoice's balance is several times slower.
_SUMS = """
    SELECT document.payer_id, {band}, SUM(item.balance)
    FROM (
        SELECT item_id, SUM(amount) AS balance FROM {legs} WHERE item_type = %s {only}
        GROUP BY item_id HAVING SUM(amount) <> 0
    ) AS item JOIN {documents} AS document ON document.id = item.item_id
    GROUP BY 1, 2
"""


@dataclass
class Row:
    payer_id: int = 0
    name: str = "No longer matched"  # a receipt of a closed month whose matching was undone since
    thousandths: list[int] = field(default_factory=lambda: [0] * (_UNAPPLIED + 1))

    @property
    def bands(self) -> list[Decimal]:
        return [_amount(each) for each in self.thousandths[:_UNAPPLIED]]

    @property
    def unapplied(self) -> Decimal:
        """Negative: receipts that are on no invoice, and what invoices were overpaid."""
        return _amount(self.thousandths[_UNAPPLIED])

    @property
    def total(self) -> Decimal:
        return _amount(sum(self.thousandths))


def ageing(day: date, payer: Advertiser | None = None) -> list[Row]:
    """Those who are most overdue come first."""
    rows: dict[int, Row] = defaultdict(Row)
    for payer_id, band, amount in (*_sums(Invoice, day, payer), *_sums(Receipt, day, payer)):
        rows[payer_id].thousandths[band] += int(amount)
    for ids in batched(list(rows)):
        for pk, name in Advertiser.objects.filter(pk__in=ids).order_by().values_list("pk", "name"):
            rows[pk].payer_id, rows[pk].name = pk, name
    return sorted(
        rows.values(), key=lambda row: (-sum(row.thousandths[1:_UNAPPLIED]), -sum(row.thousandths), row.name)
    )


def added_up(rows: list[Row]) -> Row:
    return Row(thousandths=[sum(row.thousandths[band] for row in rows) for band in range(_UNAPPLIED + 1)])


def _sums(model: type[Invoice | Receipt], day: date, payer: Advertiser | None) -> list[tuple[int, int, int]]:
    stored_day = connection.ops.adapt_datefield_value
    band, values = str(_UNAPPLIED), list[Any]()
    if model is Invoice:
        whens = " ".join(
            f"WHEN document.due_on >= %s THEN {number}" for number in range(len(_MOST_DAYS_LATE))
        )
        band = f"CASE WHEN item.balance < 0 THEN {_UNAPPLIED} {whens} ELSE {len(_MOST_DAYS_LATE)} END"
        values += [stored_day(day - timedelta(days)) for days in _MOST_DAYS_LATE]
    documents, only = model._meta.db_table, ""
    values.append(type_of(model))
    if Leg.objects.filter(day__gt=day).exists():  # otherwise the index of items has all that is needed
        only += " AND day <= %s"
        values.append(stored_day(day))
    if payer:
        only += f" AND item_id IN (SELECT id FROM {documents} WHERE payer_id = %s)"
        values.append(payer.pk)
    with connection.cursor() as cursor:
        cursor.execute(
            _SUMS.format(band=band, legs=Leg._meta.db_table, documents=documents, only=only), values
        )
        return cursor.fetchall()


def _amount(thousandths: int) -> Decimal:
    return AMOUNT.from_db_value(thousandths)  # type: ignore[return-value]

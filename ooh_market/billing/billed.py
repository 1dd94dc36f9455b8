"""What is on invoices and credit notes already. Whatever is billed or credited next makes up a total."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from django.db.models import F
from django.db.models.functions import Coalesce

from ooh_market.billing.models import InvoiceLine
from waypost.core.money import places, round_money

Kind = InvoiceLine.Kind
OWN_FIELDS = (
    *("contract", "contract_line", "charge", "kind", "quantity", "amount", "commission", "tax_percent"),
    *("plays_by_creative", "period_start", "period_end"),
)


class Rows(list[Any]):
    """The invoice lines for one thing, such as a contract line's media, oldest first."""

    @property
    def total(self) -> Decimal:
        """Rounded, because 0.2.0 could bill a fraction of a yen."""
        return round_money(sum((row.amount for row in self), Decimal(0)))

    @property
    def commission(self) -> Decimal:
        return sum((row.commission for row in self), Decimal(0))

    @property
    def quantity(self) -> int:
        """Of plays, impressions, or days posted."""
        return sum(row.quantity for row in self if row.kind not in (Kind.CREDIT, Kind.INSTALMENT))

    @property
    def plays_by_creative(self) -> Counter[str]:
        plays: Counter[str] = Counter()
        for row in self:
            plays.update(row.plays_by_creative)
        return plays

    @property
    def periods(self) -> list[Any]:
        """The rows that billed some days, and have not been cancelled."""
        cancelled = {row.original for row in self if row.is_cancellation}
        kinds = Kind.PLAYS, Kind.DAYS, Kind.IMPRESSIONS, Kind.INSTALMENT
        return [row for row in self if row.kind in kinds and row.original not in cancelled]

    def first_open_day(self, day: date) -> date:
        """That day, or the first after it that no invoice covers."""
        for row in sorted(self.periods, key=lambda row: row.period_start):
            if row.period_start <= day <= row.period_end:
                day = row.period_end + timedelta(days=1)
        return day

    def since(self, first: date) -> "Rows":
        """If `billed_through` or go-live was moved past an invoice, its days no longer count."""
        return Rows(row for row in self if row.period_end >= first)

    def short_of(self, amount: Decimal) -> Decimal:
        """What is still to bill to reach that amount. It is negative if too much was billed."""
        # 0.2.0 billed dinars to two places, and the fils that it rounded off are nobody's debt.
        is_coarser = self and all(row.places == 2 for row in self) and places() > 2
        if is_coarser and amount.quantize(Decimal("0.01"), ROUND_HALF_UP) == self.total:
            return Decimal(0)
        return amount - self.total


@dataclass
class Billed:
    """By the id of the contract line, or of the charge."""

    media: dict[int, Rows] = field(default_factory=lambda: defaultdict(Rows))
    production: dict[int, Rows] = field(default_factory=lambda: defaultdict(Rows))
    charges: dict[int, Rows] = field(default_factory=lambda: defaultdict(Rows))

    @property
    def line_ids(self) -> set[int]:
        return {pk for each in (self.media, self.production) for pk, rows in each.items() if rows}


def billed_so_far(contract_ids: Iterable[int]) -> Billed:
    lines = InvoiceLine.objects.filter(contract__in=list(contract_ids))
    copied = {name: F(f"invoice__{name}") for name in ("issued_on", "is_cancellation", "places")}
    lines = lines.annotate(original=Coalesce("invoice__corrects", "invoice"), **copied)
    billed = Billed()
    for row in lines.values_list(*OWN_FIELDS, "original", *copied, named=True):
        if row.charge:
            billed.charges[row.charge].append(row)
        elif row.contract_line:
            (billed.production if row.kind == Kind.PRODUCTION else billed.media)[row.contract_line].append(
                row
            )
    return billed

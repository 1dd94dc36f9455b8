"""What is still to be invoiced: all that was earned by a day, less all that was invoiced before.

Working from totals means that a play which arrives months late lands on the next invoice, and on only one.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any, cast

from django.db.models import Exists, F, Max, OuterRef, QuerySet

from billboards.creatives.models import Creative
from billboards.occupancy.windows import DAY
from ooh_market.billing.credits import (
    billed_so_far,
    credit_lines,
    media_and_production,
    quantity_of,
    total_of,
)
from ooh_market.billing.models import Invoice, InvoiceLine
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.fulfilment.tallies import Tally, sold_lines, tally
from waypost.core.models import Installation
from waypost.core.money import round_money

Kind = InvoiceLine.Kind


@dataclass
class Draft:
    contract: Contract
    period_start: date
    period_end: date
    lines: list[InvoiceLine] = field(default_factory=list)
    unpriced: list[str] = field(default_factory=list)
    """Codes of the faces that delivered but have no price."""
    credits: list[InvoiceLine] = field(default_factory=list)
    """What is owed back, which goes on credit notes of its own."""

    @property
    def net(self) -> Decimal:
        return sum((line.amount for line in self.lines + self.credits), Decimal(0))

    @property
    def has_invoice(self) -> bool:
        return any(line.amount for line in self.lines)

    @property
    def is_due(self) -> bool:
        return self.has_invoice or bool(self.credits)


def billable_lines(through: date) -> QuerySet[ContractLine]:
    lines = sold_lines().filter(start__lte=through)
    if go_live := Installation.current().go_live:
        return lines.exclude(end__lt=go_live)
    return lines.exclude(flight__history_through__gte=F("end"), contract__billed_through=None)


def draft_invoices(through: date, contract_ids: Iterable[int] | None = None) -> list[Draft]:
    """One for each contract with something to bill up to that day, with delivery that has no price, or
    that is owed a credit, whatever the day."""
    lines = billable_lines(through).order_by("contract_id", "start", "pk")
    if contract_ids is not None:
        contract_ids = list(contract_ids)
        lines = lines.filter(contract__in=contract_ids)
    tallies = tally(list(lines), through)
    earlier = billed_so_far(contract_ids)
    played = Creative.objects.filter(pk__in={pk for each in tallies for pk in each.plays_by_creative})
    names = {str(each.pk): str(each) for each in played.only("name", "code")}

    drafts: dict[int, Draft] = {}
    for each in tallies:
        if new_lines := list(_new_lines(each, earlier[each.line.pk], names)):
            draft = drafts.setdefault(each.line.contract_id, Draft(each.line.contract, each.first, each.last))
            draft.period_start, draft.period_end = (
                min(draft.period_start, each.first),
                max(draft.period_end, each.last),
            )
            if each.price is None:
                draft.unpriced.append(each.line.face.code)
            draft.lines += [
                line for line in new_lines if each.price is not None or line.kind == Kind.PRODUCTION
            ]

    for contract_id, last_end in _last_period_ends(list(drafts)).items():
        draft = drafts[contract_id]
        if last_end < draft.period_end:
            draft.period_start = max(draft.period_start, last_end + DAY)
    for credit in credit_lines(earlier, tallies):
        line = cast(ContractLine, credit.contract_line)
        alone = Draft(line.contract, line.start, line.end or through)
        drafts.setdefault(line.contract_id, alone).credits.append(credit)
    return [draft for _, draft in sorted(drafts.items()) if draft.is_due or draft.unpriced]


def _last_period_ends(contract_ids: list[int]) -> dict[int, date]:
    reversals = Invoice.objects.filter(corrects=OuterRef("pk"), is_cancellation=True)
    standing = Invoice.objects.filter(~Exists(reversals), contract__in=contract_ids, corrects=None)
    return dict(standing.order_by().values_list("contract").annotate(Max("period_end")))


def _new_lines(tallied: Tally, earlier: list[Any], names: dict[str, str]) -> Iterator[InvoiceLine]:
    line = tallied.line
    # If `billed_through` was moved past an invoice, that invoice's days are no longer in the tally.
    media, productions = media_and_production([each for each in earlier if each.period_end >= tallied.first])
    quantity = tallied.delivered - quantity_of(media)
    amount = tallied.earned - total_of(media)
    if quantity <= 0 < amount:
        description = f"{line.face}\nThe price of what was billed up to {tallied.last} has risen"
        yield InvoiceLine(
            contract_line=line,
            kind=Kind.ADJUSTMENT,
            description=description,
            quantity=quantity,
            amount=amount,
        )
    elif quantity > 0:
        plays = Counter({str(pk): count for pk, count in tallied.plays_by_creative.items()})
        for each in media:
            plays.subtract(each.plays_by_creative)
        kind = Kind.PLAYS if tallied.promise.is_digital else Kind.DAYS
        so_far = (
            f"{tallied.delivered:,} of {tallied.promised:,} {kind} from {tallied.first} to {tallied.last}"
        )
        details = [f"{names[pk]}: {count:,}" for pk, count in (+plays).items()]
        yield InvoiceLine(
            contract_line=line,
            kind=kind,
            description="\n".join([str(line.face), *details, f"So far {so_far}"]),
            quantity=quantity,
            plays_by_creative=dict(+plays),
            amount=max(amount, Decimal(0)),
        )
    # A line that began before the operator moved in had its production billed then.
    production = round_money(line.production_charge) - total_of(productions)
    if production > 0 and tallied.delivered and tallied.first == line.start:
        yield InvoiceLine(
            contract_line=line,
            kind=Kind.PRODUCTION,
            description=f"Production for {line.face}",
            amount=production,
        )

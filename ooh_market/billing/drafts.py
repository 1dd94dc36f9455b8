"""What is still to be invoiced: all that is due by a day, less all that was invoiced before.

Working from totals means that a play which arrives months late lands on the next invoice, and on only one.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from itertools import takewhile

from django.db.models import F, QuerySet

from billboards.creatives.models import Creative
from billboards.delivery.models import FrozenImpressions
from billboards.delivery.promise import first_counted_days
from ooh_market.billing.billed import Billed, Rows, billed_so_far
from ooh_market.billing.credits import credit_lines
from ooh_market.billing.instalments import (
    Final,
    Period,
    billed_in_advance,
    earns_production,
    final_prices,
    instalments,
    periods_of,
)
from ooh_market.billing.models import InvoiceLine
from ooh_market.contracts.models import BillingTerms, Charge, Contract, ContractLine
from ooh_market.fulfilment.tallies import Tally, flight_of, sold_lines, tally
from waypost.core.models import Installation
from waypost.core.money import format_money, round_money

Kind = InvoiceLine.Kind


@dataclass
class Draft:
    contract: Contract
    parts: dict[Period, list[InvoiceLine]] = field(default_factory=lambda: defaultdict(list))
    """An invoice each, since a buyer matches every instalment to its order."""
    unpriced: list[str] = field(default_factory=list)
    """Codes of the faces that delivered but have no price."""
    credits: list[InvoiceLine] = field(default_factory=list)
    """What is owed back, which goes on credit notes of its own."""
    impressions: list[FrozenImpressions] = field(default_factory=list)
    """Unsaved: those that its invoice freezes."""

    @property
    def invoices(self) -> list[list[InvoiceLine]]:
        return [lines for _, lines in sorted(self.parts.items()) if any(line.amount for line in lines)]

    @property
    def lines(self) -> list[InvoiceLine]:
        return [line for lines in self.invoices for line in lines]

    @property
    def period(self) -> Period | None:
        return period_of(lines) if (lines := self.lines + self.credits) else None

    @property
    def net(self) -> Decimal:
        return sum((line.amount for line in self.lines + self.credits), Decimal(0))

    @property
    def is_due(self) -> bool:
        return bool(self.invoices or self.credits)


class _Drafts(dict[int, Draft]):
    def of(self, contract: Contract) -> Draft:
        return self.setdefault(contract.pk, Draft(contract))


def period_of(lines: Sequence[InvoiceLine]) -> Period:
    return Period(min(line.period_start for line in lines), max(line.period_end for line in lines))


def billable_lines(through: date = date.max) -> QuerySet[ContractLine]:
    lines = sold_lines().filter(start__lte=through)
    if go_live := Installation.current().go_live:
        return lines.exclude(end__lt=go_live)
    return lines.exclude(flight__history_through__gte=F("end"), contract__billed_through=None)


def due_by(through: date) -> date:
    """An instalment is due if its period begins by this day."""
    return through + timedelta(BillingTerms.current().days_ahead)


def billable_contracts(through: date) -> set[int]:
    """The ids of those that may have something to bill by that day."""
    lines = billable_lines(due_by(through))
    charges = Charge.objects.sold().filter(day__lte=through)
    return {pk for each in (lines, charges) for pk in each.order_by().values_list("contract", flat=True)}


def draft_invoices(through: date, contract_ids: Iterable[int] | None = None) -> list[Draft]:
    """One for each contract with something to bill up to that day, with delivery that has no price, or
    that is owed a credit, whatever the day."""
    if contract_ids is None:
        invoiced = InvoiceLine.objects.exclude(contract=None).values_list("contract", flat=True)
        contract_ids = {*billable_contracts(through), *invoiced}
    contract_ids = list(contract_ids)
    lines = list(billable_lines().filter(contract__in=contract_ids).order_by("contract_id", "start", "pk"))
    billed, drafts = billed_so_far(contract_ids), _Drafts()
    in_advance = billed_in_advance(lines, billed)
    # A make-good's extension has no price, and counts for the line that it serves.
    tallies = tally([line for line in lines if line.pk not in in_advance or not line.price], through)
    _add_deliveries(drafts, [each for each in tallies if each.line.pk not in in_advance], billed)
    due = _add_instalments(drafts, lines, in_advance, through, billed)
    for charge in (
        Charge.objects.sold().filter(contract__in=contract_ids).select_related("contract__advertiser")
    ):
        _add_charge(drafts, charge, due.get(charge.contract_id, []), through, billed.charges[charge.pk])
    for credit in credit_lines(billed, tallies):
        assert credit.contract, "only what a contract charges for can be billed too much"
        drafts.of(credit.contract).credits.append(credit)
    return [draft for _, draft in sorted(drafts.items()) if draft.is_due or draft.unpriced]


def _add_deliveries(drafts: _Drafts, tallies: list[Tally], billed: Billed) -> None:
    played = Creative.objects.filter(pk__in={pk for each in tallies for pk in each.plays_by_creative})
    names = {str(each.pk): str(each) for each in played.only("name", "code")}
    new: dict[Contract, list[InvoiceLine]] = defaultdict(list)
    earlier: dict[Contract, Rows] = defaultdict(Rows)
    for each in tallies:
        line, rows = each.line, billed.media[each.line.pk].since(each.first)
        if media := _delivered(each, rows, names):
            if each.price is None:
                drafts.of(line.contract).unpriced.append(line.face.code)
            else:
                new[line.contract].append(media)
                earlier[line.contract] += rows
        if unfrozen := [part.seen for part in each.counted if not part.seen.pk]:
            drafts.of(line.contract).impressions += unfrozen
        if earns_production(each, None):
            new[line.contract] += _production(line, Period(each.first, each.last), billed)
    for contract, lines in new.items():
        if lines:
            period = period_of(lines)
            if (first := earlier[contract].first_open_day(period.first)) <= period.last:
                period = period._replace(first=first)
            for invoice_line in lines:
                invoice_line.period_start, invoice_line.period_end = period
            drafts.of(contract).parts[period] += lines


def _delivered(tallied: Tally, rows: Rows, names: dict[str, str]) -> InvoiceLine | None:
    line, contract = tallied.line, tallied.line.contract
    earned = contract.less_commission(tallied.earned)
    # An invoice that was cancelled is billed again for its own days, although later ones stand.
    its_own = Rows(row for row in rows if row.period_start <= tallied.through)
    if len(its_own) < len(rows) and its_own.first_open_day(tallied.first) <= tallied.last:
        amount = min(its_own.short_of(earned), rows.short_of(_earned_by_now(line)))
        rows = its_own if amount > 0 else rows
    else:
        amount = rows.short_of(earned)
    quantity, plays = tallied.delivered - rows.quantity, Counter[str]()
    if quantity > 0 and line.cpm is not None:
        measured = sum(
            each.measured_within_goal for each in tallied.counted if each.seen.day >= tallied.first
        )
        so_far = f"So far {measured:,} measured and {tallied.delivered - measured:,} estimated"
        kind = Kind.IMPRESSIONS
        details = [
            f"At {format_money(line.cpm)} a thousand",
            f"{so_far}, from {tallied.first} to {tallied.last}",
        ]
    elif quantity > 0:
        plays.update({str(pk): count for pk, count in tallied.plays_by_creative.items()})
        plays -= rows.plays_by_creative
        kind = Kind.PLAYS if tallied.promise.is_digital else Kind.DAYS
        so_far = (
            f"{tallied.delivered:,} of {tallied.promised:,} {kind} from {tallied.first} to {tallied.last}"
        )
        details = [*(f"{names[pk]}: {count:,}" for pk, count in plays.items()), f"So far {so_far}"]
        if ahead := Rows(row for row in rows if row.kind == Kind.INSTALMENT).total:
            details.append(f"Less {format_money(ahead)} that was billed in advance")
    elif amount > 0:
        kind, details = Kind.ADJUSTMENT, [f"The price of what was billed up to {tallied.last} has risen"]
    else:
        return None
    return InvoiceLine.of(
        line,
        tallied.first,
        tallied.last,
        kind=kind,
        description="\n".join([str(line.face), *details]),
        quantity=quantity,
        plays_by_creative=dict(plays),
        amount=max(amount, Decimal(0)),
        commission=contract.commission_on(tallied.earned) - rows.commission if amount > 0 else Decimal(0),
    )


def _earned_by_now(line: ContractLine) -> Decimal:
    tallies = tally(list(sold_lines().filter(contract=line.contract_id)), Installation.current().today())
    return line.contract.less_commission(
        sum((each.earned for each in tallies if each.line == line), Decimal(0))
    )


def _add_instalments(
    drafts: _Drafts, lines: list[ContractLine], in_advance: set[int], through: date, billed: Billed
) -> dict[int, list[Period]]:
    """Gives the periods that are due, by contract id."""
    by_contract: dict[int, list[ContractLine]] = defaultdict(list)
    for line in lines:
        by_contract[line.contract_id].append(line)
    last = due_by(through)
    ahead = [line for line in lines if line.pk in in_advance]
    due = {
        contract.pk: list(
            takewhile(lambda each: each.first <= last, periods_of(contract, by_contract[contract.pk]))
        )
        for contract in {line.contract for line in ahead}
    }
    firsts = first_counted_days([flight_of(line) for line in ahead])

    def new_lines(line: ContractLine, final: Final | None) -> Iterator[tuple[Period, InvoiceLine]]:
        first, periods = firsts[flight_of(line).pk], due[line.contract_id]
        yield from instalments(line, first, periods, billed.media[line.pk].since(first), final)
        opening = next((each for each in periods if each.first <= line.start <= each.last), None)
        if opening and first == line.start:
            days = Period(line.start, min(opening.last, line.end or opening.last))
            yield from ((opening, each) for each in _production(line, days, billed))

    # Most lines owe nothing, and only the rest need their delivery counted.
    owing = [line for line in ahead if any(new_lines(line, None))]
    today = Installation.current().today()
    ended = {line.contract_id for line in owing if line.end and line.end <= today}
    tallies = {
        each.line.pk: each for each in tally([line for pk in ended for line in by_contract[pk]], today)
    }
    finals = final_prices(tallies.values(), in_advance)
    for line in owing:
        final = finals.get(line.pk)
        for period, new in new_lines(line, final):
            if new.kind != Kind.PRODUCTION or not final or earns_production(tallies[line.pk], final):
                drafts.of(line.contract).parts[period].append(new)
    return due


def _production(line: ContractLine, days: Period, billed: Billed) -> Iterator[InvoiceLine]:
    if (amount := billed.production[line.pk].short_of(round_money(line.production_charge))) > 0:
        description = f"Production for {line.face}"
        yield InvoiceLine.of(line, *days, kind=Kind.PRODUCTION, description=description, amount=amount)


def _add_charge(drafts: _Drafts, charge: Charge, due: list[Period], through: date, rows: Rows) -> None:
    """It goes with its period's instalment, or else on the contract's next invoice."""
    period = next((each for each in due if each.first <= charge.day <= each.last), None)
    if (period or charge.day <= through) and (amount := rows.short_of(charge.owed)) > 0:
        parts = drafts.of(charge.contract).parts
        if period is None or period not in parts:
            period = max(parts, default=Period(charge.day, charge.day))
        parts[period].append(InvoiceLine.for_charge(charge, amount))

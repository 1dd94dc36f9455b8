"""Billing in advance: a contract's periods, each one's instalment, and what a line comes to in the end."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from dateutil.relativedelta import relativedelta
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from billboards.delivery.models import TriggerWait
from billboards.inventory.models import Face
from billboards.occupancy.models import Flight
from billboards.rules.models import Trigger
from ooh_market.billing.billed import Billed, Rows
from ooh_market.billing.models import Invoice, InvoiceLine
from ooh_market.contracts.bases import BASES
from ooh_market.contracts.models import Billing, BillingTerms, Contract, ContractLine, Cycle
from ooh_market.fulfilment.make_goods import is_short, ran_elsewhere, with_final_figures
from ooh_market.fulfilment.models import MakeGood
from ooh_market.fulfilment.tallies import Tally
from waypost.core.models import Installation
from waypost.core.money import format_money

DAY = timedelta(days=1)
Kind = InvoiceLine.Kind

LATELY = timedelta(days=60)


class Period(NamedTuple):
    first: date
    last: date


class Final(NamedTuple):
    """What the media of a line that is over comes to, before commission."""

    price: Decimal
    is_in_full: bool = False
    """Whatever it fell short by is within the contract's tolerance."""


def billed_in_advance(lines: Sequence[ContractLine], billed: Billed) -> set[int]:
    """Their ids. A line that pays by the play or the impression has no price to bill ahead."""
    fixed = [line for line in lines if line.price is not None and line.basis.is_billed_ahead]
    asked = {line.pk for line in fixed if line.contract.billing == Billing.ADVANCE}
    # Once all its days are over and billed, a change of terms or triggers does not reopen it.
    as_billed = {
        line.pk: last.kind == Kind.INSTALMENT
        for line in fixed
        if (last := max(billed.media[line.pk].periods, key=lambda row: row.period_end, default=None))
        and line.end
        and line.end <= last.period_end
        and line.end < line.face.today()
    }
    candidates = [line for line in fixed if as_billed.get(line.pk, line.pk in asked)]
    waits = TriggerWait.objects.filter(flight__in=[line.flight_id for line in candidates])
    waited = set(waits.values_list("flight", flat=True).distinct())
    triggers = Trigger.objects.filter(campaign__in={line.contract.campaign_key for line in candidates})
    triggered = set(triggers.values_list("campaign", "face"))

    def has_trigger(line: ContractLine) -> bool:
        key = line.contract.campaign_key
        return line.face.is_digital and bool(triggered & {(key, None), (key, line.face_id)})

    return {
        line.pk
        for line in candidates
        if line.flight_id not in waited and (line.pk in as_billed or not has_trigger(line))
    }


def contracts_with_an_instalment_due() -> QuerySet[Contract]:
    """Of those on air, lately or soon. One query tells Today, where drafting them all would take too long."""
    today = Installation.current().today()
    due_by = today + timedelta(BillingTerms.current().days_ahead)
    since = max(today - LATELY, Installation.current().go_live or date.min)
    cancellations = Invoice.objects.filter(corrects=OuterRef("invoice"), is_cancellation=True)
    billed = InvoiceLine.objects.filter(
        ~Exists(cancellations),
        Q(period_end__gte=due_by) | Q(period_end__gte=OuterRef("end")),
        contract_line=OuterRef("pk"),
        kind=Kind.INSTALMENT,
        invoice__corrects=None,
    )
    lines = ContractLine.objects.filter(
        ~Exists(billed),
        ~Exists(TriggerWait.objects.filter(flight=OuterRef("flight"))),
        ~Q(face__kind=Face.Kind.DIGITAL, flight__campaign__in=Trigger.objects.values("campaign")),
        ~Q(contract__billed_through__gte=due_by),
        ~Q(end__isnull=False, contract__billed_through__gte=F("end")),
        flight__in=Flight.objects.on_air(since, due_by),
        contract__billing=Billing.ADVANCE,
        priced_by__in=[name for name, basis in BASES.items() if basis.is_billed_ahead],
        price__gt=0,
    )
    return Contract.objects.filter(pk__in=lines.values("contract"))


def periods_of(contract: Contract, lines: Sequence[ContractLine]) -> Iterator[Period]:
    """They go on for ever if a line has no end. Four weeks carry on from where the old system stopped."""
    first = min(line.start for line in lines)
    first = max(first, contract.billed_through + DAY) if contract.billed_through else first
    end = max(line.end or date.max for line in lines)
    while first <= end:
        if contract.cycle == Cycle.MONTH:
            last = first + relativedelta(day=31)
        elif contract.cycle == Cycle.ONCE and end < date.max:
            last = end
        else:
            last = first + 27 * DAY
        yield Period(first, last)
        first = last + DAY


def instalments(
    line: ContractLine, first: date, due: Iterable[Period], rows: Rows, final: Final | None
) -> Iterator[tuple[Period, InvoiceLine]]:
    """For the days from `first` in those periods that are on no invoice.

    Together with what was billed before they come to the agreed price of their days, so a price that was
    lowered comes off the next instalment, and one that was raised is added to it.
    """
    contract, end = line.contract, line.end or date.max
    own = [each for each in due if each.last >= first and each.first <= end]
    if not own or first > end:
        return

    def agreed(last: date) -> Decimal:
        price = line.basis.agreed(first, last) or Decimal(0)
        return min(price, final.price) if final else price

    due_through = min(own[-1].last, end)
    through = min(max([due_through, *(row.period_end for row in rows.periods)]), end)
    rest = rows.short_of(contract.less_commission(agreed(through)))
    commission = contract.commission_on(agreed(through)) - rows.commission
    for period in own:
        days = Period(rows.first_open_day(max(period.first, first)), min(period.last, end))
        if days.first > days.last:
            continue
        before, after = agreed(days.first - DAY), agreed(days.last)
        its_commission = contract.commission_on(after) - contract.commission_on(before)
        whole = after - before - its_commission
        if (amount := min(whole, rest)) <= 0:
            continue
        description = f"{line.face}\n{days.first} to {days.last}"
        if amount < whole:
            description += f"\nLess {format_money(whole - amount)} that was billed before"
            its_commission = commission
        rest, commission = rest - amount, commission - its_commission
        quantity = (days.last - days.first).days + 1
        fields: dict[str, Any] = {"kind": Kind.INSTALMENT, "description": description, "quantity": quantity}
        yield period, InvoiceLine.of(line, *days, amount=amount, commission=its_commission, **fields)
    if rest > 0 and through == due_through:
        description = f"{line.face}\nThe days up to {through} now come to {format_money(agreed(through))}"
        fields = {"kind": Kind.ADJUSTMENT, "description": description, "quantity": 0}
        days = Period(max(own[-1].first, first), through)
        yield own[-1], InvoiceLine.of(line, *days, amount=rest, commission=commission, **fields)


def final_prices(tallies: Iterable[Tally], in_advance: set[int]) -> dict[int, Final]:
    """By line id, from tallies through today.

    A line that is billed in advance and ended short has none while logs or a make-good may yet change that.
    """
    finals, short = {}, []
    for each in tallies:
        line, make_good = each.line, each.make_good
        if not line.end or line.end >= line.face.today():
            continue
        if line.pk not in in_advance or (make_good and make_good.status == MakeGood.Status.CREDITED):
            finals[line.pk] = Final(each.earned)
        elif each.extension and (each.extension.end or date.max) >= line.face.today():
            continue
        elif not is_short(each) or ran_elsewhere(each):
            finals[line.pk] = Final(line.basis.agreed(each.first, line.end) or Decimal(0), is_in_full=True)
        elif make_good or not line.contract.is_booked:  # no further make-good will be offered
            short.append(each)
    return finals | {each.line.pk: Final(each.earned) for each in with_final_figures(short)}


def earns_production(tallied: Tally, final: Final | None) -> bool:
    """A line that began before the operator moved in had its production billed then."""
    return tallied.first == tallied.line.start and bool(tallied.delivered or (final and final.is_in_full))

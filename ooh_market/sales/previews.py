"""What a change would cost, shown before it is confirmed.

A preview makes the real change and takes it back, so it cannot differ from what confirming does.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from django.db import transaction
from django.template.defaultfilters import pluralize
from django.utils.formats import date_format

from ooh_market.contracts.bases import PricedBy
from ooh_market.contracts.floors import BelowFloor, waived
from ooh_market.contracts.history import lock
from ooh_market.contracts.models import Contract, ContractLine, Shortfall
from ooh_market.contracts.plans import current_lines, lock_advertiser
from ooh_market.contracts.totals import Totals, total_up
from ooh_market.contracts.versions import version_of
from ooh_market.pricing.quotes import PriceList
from ooh_market.pricing.runs import DAY, FrozenPrice, Run, to_money
from waypost.core.money import format_money
from waypost.errors import Conflict

MOST_RUNS_SHOWN = 8
CHANGED = "The contract or its prices have changed since you saw this. Check it again."

Change = Callable[[], Contract | None]
"""It gives the new contract if it makes one, as renewing does."""
Part = tuple[str, Decimal | None]


@dataclass(frozen=True)
class Preview:
    before: Totals | None
    """None for a new contract."""
    after: Totals
    lines: list[tuple[ContractLine, list[Part]]]
    """Each line that changes, with the reasons and what each adds. With the three below, they add up."""
    version: str
    shortfalls: Sequence[Shortfall] = ()
    """What it would put below a floor. Advertisers must never be shown these."""

    @property
    def commission(self) -> Decimal:
        """As it moves the total: more commission is less to pay."""
        return (self.before.commission if self.before else 0) - self.after.commission

    @property
    def charges(self) -> list[Part]:
        was, now = self.before.charges if self.before else [], self.after.charges
        withdrawn = [(f"Withdrawn: {each.description}", -each.amount) for each in was if each not in now]
        return [*withdrawn, *((each.description, each.amount) for each in now if each not in was)]

    @property
    def tax(self) -> Decimal:
        return self.after.tax - (self.before.tax if self.before else 0)


def preview(contract: Contract, change: Change) -> Preview:
    """Changes nothing, but refuses whatever the change would, except for going below a floor."""
    try:
        with transaction.atomic(), waived() as shortfalls:
            shown, _ = _make(contract, change)
            transaction.set_rollback(True)
    finally:
        contract.refresh_from_db()
    return replace(shown, shortfalls=shortfalls)


@transaction.atomic
def confirm(contract: Contract, change: Change, version: str) -> Contract:
    """Make the change, if the contract and what comes of it are both as they were previewed."""
    try:
        made, outcome = _make(contract, change)
    except BelowFloor:  # an owner is asked only for what was seen
        if preview(contract, change).version != version:
            raise Conflict(CHANGED) from None
        raise
    if made.version != version:
        raise Conflict(CHANGED)
    return outcome


def _make(contract: Contract, change: Change) -> tuple[Preview, Contract]:
    lock_advertiser(contract.advertiser)  # first, as holding and renewing do
    lock(contract)
    old = current_lines(contract)
    version, before = version_of(contract, old), total_up(old, contract.tax_percent)
    outcome = change() or contract
    outcome.refresh_from_db()
    new, is_same = current_lines(outcome), outcome == contract
    was, now = {line.pk: line for line in old if is_same}, {line.pk: line for line in new}
    price_list = PriceList()
    lines = [
        (line, parts)
        for pk, line in (was | now).items()
        if (parts := list(_parts(was.get(pk), now.get(pk), price_list)))
    ]
    after = total_up(new, outcome.tax_percent)
    return Preview(before if is_same else None, after, lines, version + version_of(outcome, new)), outcome


def _parts(old: ContractLine | None, new: ContractLine | None, price_list: PriceList) -> Iterator[Part]:
    if new and not old:
        yield from _days(new, new.start, new.end, price_list)
    elif old and (not new or new.priced_by == PricedBy.VOID != old.priced_by):
        yield "It never runs, so it costs nothing", old.basis.total and -old.basis.total
    elif old and new and old.end != new.end:
        yield from _moved_end(old, new, price_list)
    elif old and new and old.price != new.price:
        reason = "Agreed price" if new.is_price_agreed else _discounts(new).capitalize() or "No discount"
        difference = None if new.basis.total is None else new.basis.total - (old.basis.total or 0)
        yield f"{reason}: {new.basis.label}, in place of {old.basis.label.lower()}", difference
    if production := (new.production_charge if new else 0) - (old.production_charge if old else Decimal(0)):
        yield "Production", production


def _moved_end(old: ContractLine, new: ContractLine, price_list: PriceList) -> Iterator[Part]:
    assert new.end, "no change takes an end away"
    if not old.end:
        yield from _days(new, new.start, new.end, price_list)
    elif new.end > old.end:
        yield from _days(new, old.end + DAY, new.end, price_list)
    else:  # no season is named, since it may have been edited since those days were sold
        for text, amount in _days(old, new.end + DAY, old.end, None):
            yield f"No longer runs {text}", amount and -amount


def _days(line: ContractLine, first: date, last: date | None, price_list: PriceList | None) -> Iterator[Part]:
    basis = line.basis
    runs = [run for run in basis.runs(first, last) if run.a_day] if last and line.price else []
    if not last or basis.unit or not line.frozen or not 0 < len(runs) <= MOST_RUNS_SHOWN:
        dates = _dates(first, last) + (f", at {basis.label}" if basis.unit and line.price is not None else "")
        yield dates, basis.agreed(first, last) if last else None
        return
    in_rate = FrozenPrice.from_json(line.frozen).seasons_in_rate
    for run in runs:
        seasons = price_list.seasons_on(line.face, run.first) if price_list else []
        reasons = [f"{each} {each.percent.normalize():+f}%" for each in seasons if each.pk not in in_rate]
        because = ", ".join(filter(None, [*reasons, _discounts(line)]))
        yield _priced_days(run) + (because and f" ({because})"), basis.agreed(run.first, run.last)


def _priced_days(run: Run) -> str:
    a_day = format_money(to_money(run.a_day))
    return f"{_dates(run.first, run.last)}: {run.days} day{pluralize(run.days)} at {a_day}"


def _dates(first: date, last: date | None) -> str:
    return f"{date_format(first)} to {date_format(last) if last else 'further notice'}"


def _discounts(line: ContractLine) -> str:
    if not line.frozen:
        return ""
    frozen = FrozenPrice.from_json(line.frozen)
    percents = {"standing": frozen.standing_percent, "negotiated": frozen.negotiated_percent}
    shown = {name: round(float(percent), 2) for name, percent in percents.items()}
    return ", ".join(f"{name} discount {percent:g}%" for name, percent in shown.items() if percent)

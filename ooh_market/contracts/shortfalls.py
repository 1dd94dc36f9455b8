"""Which of a contract's prices are below their floors."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction

from django.utils.formats import date_format

from ooh_market.contracts.bases import PricedBy
from ooh_market.contracts.models import Contract, ContractLine, Shortfall
from ooh_market.pricing.cards import Card
from ooh_market.pricing.cpm import DailyCpms
from ooh_market.pricing.models import CpmFloor, Floor
from ooh_market.pricing.quotes import PriceList
from ooh_market.pricing.runs import DAY, to_money

LOOK_AHEAD = timedelta(days=363)
"""A line with no end is judged up to 52 weeks ahead."""


def any_floor_is_set() -> bool:
    return Floor.objects.exists() or CpmFloor.objects.exists()


def shortfalls(
    contract: Contract,
    lines: Sequence[ContractLine],
    before: Sequence[ContractLine] = (),
    commission_before: Decimal | None = None,
) -> list[Shortfall]:
    """Given the lines as they were `before` a change, only what it adds or makes cheaper."""
    if commission_before is not None and contract.commission_percent > commission_before:
        before = ()
    was = {line.pk: line for line in before}
    by_thousand = [line for line in lines if line.priced_by == PricedBy.THOUSAND]
    return [
        *(each for _, each in lines_below_floor(lines, was)),
        *(each for each in _of_campaign(by_thousand, was, _kept(contract)) if each.net < each.floor),
    ]


def lines_below_floor(
    lines: Sequence[ContractLine], was: Mapping[int, ContractLine]
) -> Iterator[tuple[ContractLine, Shortfall]]:
    """Of those sold by time. Each is judged as a whole, over those of its days that have a floor."""
    judged = [(line, *days) for line in lines if (days := _days_to_judge(line, was.get(line.pk)))]
    if not judged:
        return
    faces, firsts, lasts = zip(*((line.face, first, last) for line, first, last in judged), strict=True)
    floors, price_list = Card(Floor), PriceList()
    floors.read(faces, min(firsts), max(lasts))
    for line, first, last in judged:
        if spans := [span for span in floors.spans(line.face, first, last) if span.amount]:
            basis, share = line.basis, (line.slots, line.play_windows)
            price = sum(run.amount for span in spans for run in basis.runs(span.first, span.last))
            floor = sum(price_list.flat(line.face, line.start, span, *share) for span in spans)
            name = f"{line.face}, {date_format(spans[0].first)} to {date_format(spans[-1].last)}"
            found = Shortfall(name, to_money(price * _kept(line.contract)), to_money(Fraction(floor)))
            if found.net < found.floor:
                yield line, found


def _kept(contract: Contract) -> Fraction:
    return 1 - Fraction(contract.commission_percent) / 100


def _days_to_judge(line: ContractLine, old: ContractLine | None) -> tuple[date, date] | None:
    if line.price is None or line.priced_by not in (PricedBy.TERM, PricedBy.PERIOD):
        return None
    last = line.end or max(line.start, line.face.today()) + LOOK_AHEAD
    if old is None or old.price is None or _takes_more(line, old):
        return line.start, last
    common = line.start, min(last, old.end or last)
    if (line.basis.agreed(*common) or 0) < (old.basis.agreed(*common) or 0):
        return line.start, last
    return (max(old.end + DAY, line.start), last) if old.end and old.end < last else None


def _takes_more(line: ContractLine, old: ContractLine) -> bool:
    """A corrected file can give a line another face, more slots or earlier days, at the price that it had."""
    return line.face_id != old.face_id or line.slots > old.slots or line.start < old.start


def _of_campaign(
    lines: Sequence[ContractLine], was: Mapping[int, ContractLine], kept: Fraction
) -> Iterator[Shortfall]:
    """Its one CPM is judged against its screens' floors, weighted by the impressions expected of each."""
    if not (goal := sum(line.impressions or 0 for line in lines)):
        return
    floors, net = DailyCpms(CpmFloor), to_money(Fraction(lines[0].cpm or 0) * kept)

    def floor_of(line: ContractLine) -> Fraction:
        by_day = floors.of(line.face, line.start, line.end or line.start)
        return Fraction(sum(filter(None, by_day))) / len(by_day)

    is_longer = any((line.end or date.max) > (was.get(line.pk, line).end or date.max) for line in lines)
    if is_longer or goal > sum(line.impressions or 0 for line in was.values()):
        floor = sum(floor_of(line) * (line.impressions or 0) for line in lines) / Fraction(goal)
        yield Shortfall(f"Each thousand of {goal:,} impressions", net, to_money(floor))
    for line in lines:
        if was and line.pk not in was:  # nothing is expected of it yet, so it has no weight above
            yield Shortfall(f"Each thousand impressions on {line.face}", net, to_money(floor_of(line)))

"""Every way in which a line's price is set or moved. Nothing here saves."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from fractions import Fraction

import numpy as np

from billboards.audience.impressions import face_impressions, shares_in_windows
from ooh_market.contracts.bases import PricedBy
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.pricing.cpm import CpmCard
from ooh_market.pricing.quotes import PriceList
from ooh_market.pricing.runs import FrozenPrice, to_money
from waypost.core.money import round_money
from waypost.errors import Refusal


def price_list_for(contract: Contract, lines: Sequence[ContractLine]) -> PriceList:
    price_list = PriceList(contract.advertiser, contract.discount_percent)
    if lines:
        first, last = min(line.start for line in lines), max(line.end or line.start for line in lines)
        price_list.read([line.face for line in lines], first, last)
    return price_list


def quote_afresh(line: ContractLine, price_list: PriceList) -> None:
    """From today's rates, as a plan is. An agreed price stays, and gets a list price to compare with."""
    if line.is_guaranteed:
        return
    quote = price_list.quote(line.face, line.start, line.end, line.slots, line.play_windows)
    line.list_price = quote.list_price
    if not line.is_price_agreed:
        frozen = price_list.freeze(line.face, line.start, line.end, line.slots, line.play_windows)
        line.price, line.frozen = quote.price, frozen.to_json() if frozen else {}
        line.production_charge = quote.production_charge
        _price_by(line, quote.price_period)


def set_agreed(line: ContractLine, start: date, end: date | None, price: Decimal | None = None) -> None:
    """Give a new or stored line the dates and price that were agreed elsewhere, as an imported row does.

    Without a price it keeps the one that it has. The price is for the whole term or, with no end, for
    each period; a rate stays a rate when the line only gets an end. Save it with `save_with_flights`.
    """
    price = line.price if price is None else round_money(price)
    is_stored = line.pk is not None and line.priced_by != PricedBy.VOID
    if is_stored and (start, end, price) == (line.start, line.end, line.price):
        return
    if end is None:
        _price_by(line, line.price_period or line.face.rate_period)
    elif not (is_stored and price == line.price):
        _price_by(line, "")
    line.start, line.end = start, end
    if price is not None:
        set_price(line, price)


def set_price(line: ContractLine, price: Decimal) -> None:
    """For the term or for a period, whichever it is sold by. The price that it has already changes no day."""
    if line.is_guaranteed:
        raise Refusal(f"{line.face.code} is sold by the impression. Change its campaign instead.")
    price = round_money(price)
    if price != line.price or not _has_its_days(line):
        line.price, line.frozen = price, {}
    line.is_price_agreed = True


def freeze_agreed(lines: Iterable[ContractLine]) -> None:
    """Spread evenly over its days each price that was set for a whole term."""
    price_list = PriceList()
    for line in lines:
        if (
            line.price is not None
            and not line.frozen
            and line.priced_by not in (PricedBy.VOID, PricedBy.THOUSAND)
        ):
            line.price, line.is_price_agreed = round_money(Decimal(line.price)), True
            line.production_charge = round_money(Decimal(line.production_charge))
            if not line.end:
                _price_by(line, line.price_period or line.face.rate_period)
            elif line.priced_by == PricedBy.TERM:
                frozen = price_list.spread(line.price, line.face, line.start, line.end, line.play_windows)
                line.frozen = frozen.to_json()


def set_discount(line: ContractLine, percent: Decimal) -> None:
    if line.frozen and not line.is_price_agreed:
        _store(line, replace(FrozenPrice.from_json(line.frozen), negotiated_percent=Fraction(percent)))


def move_end(line: ContractLine, last: date, price_list: PriceList) -> None:
    """Cut days off, or add some. Those that stay keep their price."""
    end, line.end = line.end, last
    if end is None or line.is_guaranteed:  # a campaign keeps its goal, whatever its days
        return
    by_days = Fraction((last - line.start).days + 1, (end - line.start).days + 1)
    line.impressions = line.impressions and round(line.impressions * by_days)
    if line.priced_by != PricedBy.TERM or not line.frozen:
        return
    before, list_price = FrozenPrice.from_json(line.frozen), line.list_price
    if last < end:
        after = before.cut(last)
    else:
        slots = None if line.is_price_agreed else line.slots
        after = price_list.extend(before, line.face, (line.start, end), last, line.play_windows, slots)
    _store(line, after)
    if line.is_price_agreed:  # its list price is only there to compare with, and keeps in proportion
        growth = after.list_price() / before.list_price() if before.list_price() else by_days
        line.list_price = list_price and to_money(Fraction(list_price) * growth)


def share_goal(lines: Sequence[ContractLine], goal: int, cpm: Decimal, weights: Sequence[float]) -> None:
    """Make them a campaign's lines. Running totals are rounded, so their parts add up exactly."""
    whole, weight, given, priced = sum(map(Fraction, weights)), Fraction(0), 0, Decimal(0)
    for line, its_weight in zip(lines, weights, strict=True):
        weight += Fraction(its_weight)
        reached = round(goal * weight / whole)
        line.priced_by, line.cpm, line.slots = PricedBy.THOUSAND, cpm, 0
        line.impressions, line.price = reached - given, price_of_impressions(reached, cpm) - priced
        given, priced = reached, priced + line.price


def follow_cpm_rates(plan: Contract, all_lines: Iterable[ContractLine]) -> None:
    """A campaign's CPM stays only if staff agreed it, or if a screen has no rate any more."""
    lines = [line for line in all_lines if line.priced_by == PricedBy.THOUSAND]
    goals = [line.impressions or 0 for line in lines]
    if not any(goals) or any(line.is_price_agreed for line in lines):
        return
    card, screens = CpmCard(plan.advertiser), [line.face for line in lines]
    first, last = min(line.start for line in lines), max(line.end or line.start for line in lines)
    if all(card.covers(screen, first, last) for screen in screens):
        audience = np.outer(goals, np.ones((last - first).days + 1))
        share_goal(lines, sum(goals), card.blended(screens, first, last, audience), goals)


def price_of_impressions(impressions: int, cpm: Decimal) -> Decimal:
    return round_money(impressions * cpm / 1000)


def carry_over(old: ContractLine, new: ContractLine) -> None:
    """Give a line that takes over another's last days what those days cost, so that the total stays."""
    new.production_charge = old.production_charge if new.start == old.start else Decimal(0)
    new.price, new.frozen = None, {}
    _price_by(new, "" if new.end else old.price_period)
    if (price := old.basis.agreed(new.start, new.end) if new.end else old.price) is not None:
        set_price(new, price)
    new.list_price = new.price


def make_void(line: ContractLine) -> None:
    line.priced_by, line.price_period, line.frozen = PricedBy.VOID, "", {}
    line.price = line.list_price = line.production_charge = Decimal(0)
    line.impressions = 0


def _price_by(line: ContractLine, period: str) -> None:
    line.priced_by, line.price_period = PricedBy.PERIOD if period else PricedBy.TERM, period


def _has_its_days(line: ContractLine) -> bool:
    runs = FrozenPrice.from_json(line.frozen).runs if line.frozen else ()
    if line.priced_by == PricedBy.PERIOD:
        return not runs
    return bool(runs) and (runs[0].first, runs[-1].last) == (line.start, line.end)


def _store(line: ContractLine, frozen: FrozenPrice) -> None:
    list_price = frozen.rate if line.priced_by == PricedBy.PERIOD else frozen.list_price()
    line.frozen = frozen.to_json()
    line.list_price, line.price = to_money(list_price), to_money(list_price * frozen.after_discounts)


def estimate(contract: Contract, lines: Sequence[ContractLine]) -> None:
    """Saves nothing. A price that staff agreed stays as it is."""
    price_list = price_list_for(contract, lines)
    follow_cpm_rates(contract, lines)
    by_dates: dict[tuple[date, date], list[ContractLine]] = defaultdict(list)
    for line in lines:
        if line.is_guaranteed:
            continue
        quote_afresh(line, price_list)
        line.impressions = None
        if line.end:
            by_dates[line.start, line.end].append(line)
    for (first, last), alike in by_dates.items():
        audiences = face_impressions([line.face for line in alike], first, last)
        shares = shares_in_windows([(line.face, line.play_windows) for line in alike], first, last)
        for line, share in zip(alike, shares, strict=True):
            if (audience := audiences[line.face_id]) is not None:
                line.impressions = round(audience * share * line.slots / line.face.slots)

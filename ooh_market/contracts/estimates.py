"""Putting today's price and expected audience on lines."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from billboards.audience.impressions import face_impressions
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.pricing.quotes import PriceList
from ooh_market.pricing.shares import played_share


def estimate(contract: Contract, lines: Sequence[ContractLine]) -> None:
    """Saves nothing. A price that staff agreed stays as it is."""
    price_list = PriceList(contract.advertiser, contract.discount_percent)
    by_dates: dict[tuple[date, date], list[ContractLine]] = defaultdict(list)
    for line in lines:
        quote = price_list.quote(line.face, line.start, line.end, line.slots, line.play_windows)
        if line.list_price is None and line.price is not None:
            line.is_price_agreed = True  # it came from a file, not from the rates
        line.list_price, line.impressions = quote.list_price, None
        if not line.is_price_agreed:
            line.price, line.price_period = quote.price, quote.price_period
            line.production_charge = quote.production_charge
        if line.end:
            by_dates[line.start, line.end].append(line)
    for (first, last), alike in by_dates.items():
        audiences = face_impressions([line.face for line in alike], first, last)
        for line in alike:
            if (audience := audiences[line.face_id]) is not None:
                share = played_share(line.face, line.play_windows, first, last) * line.slots / line.face.slots
                line.impressions = round(audience * share)

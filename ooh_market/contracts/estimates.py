"""Putting today's price and expected audience on lines."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from billboards.audience.impressions import face_impressions, shares_in_windows
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.prices import quote_afresh
from ooh_market.pricing.quotes import PriceList


def estimate(contract: Contract, lines: Sequence[ContractLine]) -> None:
    """Saves nothing. A price that staff agreed stays as it is."""
    price_list = PriceList(contract.advertiser, contract.discount_percent)
    by_dates: dict[tuple[date, date], list[ContractLine]] = defaultdict(list)
    for line in lines:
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

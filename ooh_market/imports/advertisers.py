"""Advertisers as files name them."""

from collections.abc import Iterable

from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.flights import update_flights
from waypost.files.cells import fold

ADVERTISER_HEADERS = (
    "advertiser name, client, client name, customer, customer name, brand, company, kunde, annonceur"
)


def is_called(advertiser: Advertiser, name: str) -> bool:
    """Now, or before it was renamed or merged."""
    return fold(name) in map(fold, (advertiser.name, *advertiser.former_names))


def find_or_create(named: Iterable[tuple[str, str]]) -> dict[str, Advertiser]:
    """For (name, industry) pairs, the advertisers by `fold`ed name. Each keeps the first industry given.

    Anyone can sign up under any name, so those who did are matched only by what staff merged into them.
    """
    stored = Advertiser.objects.order_by("-pk")
    known = {fold(name): each for each in stored for name in each.former_names}
    known |= {fold(each.name): each for each in stored if not each.signed_up}
    for name, industry in named:
        advertiser = known.get(fold(name)) or known.setdefault(fold(name), Advertiser(name=name))
        if industry and not advertiser.industry:
            advertiser.industry = industry
            if advertiser.pk:
                advertiser.save(update_fields=["industry"])
                update_flights(advertiser)
    Advertiser.objects.bulk_create([each for each in known.values() if each.pk is None])
    return known

"""What a party pays for a trip, line by line. Prices include tax."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from etourism.catalogue.models import Departure, Trip
from etourism.glossary.lookup import translated
from etourism.glossary.models import Part
from waypost.core.money import round_money
from waypost.errors import Refusal

LARGEST_PARTY = 40
ADULT, CHILD, TRAVELLER, GROUP, EXTRA, ADJUSTMENT = (
    "adult",
    "child",
    "traveller",
    "group",
    "extra",
    "adjustment",
)
LABELS = {
    ADULT: gettext_lazy("Adults"),
    CHILD: gettext_lazy("Children"),
    TRAVELLER: gettext_lazy("Travellers"),
    GROUP: gettext_lazy("Your party"),
    ADJUSTMENT: gettext_lazy("Agreed adjustment"),
}


@dataclass(frozen=True)
class Party:
    adults: int
    children: int = 0
    extras: Mapping[str, int] = field(default_factory=dict)
    """How many of each, by name."""

    @property
    def size(self) -> int:
        return self.adults + self.children


class Line(NamedTuple):
    """It is stored by kind, so that each traveller reads it in their own language."""

    kind: str
    name: str
    quantity: int
    each: Decimal

    @property
    def label(self) -> str:
        return translated(Part.EXTRA, self.name) if self.name else str(LABELS[self.kind])

    @property
    def amount(self) -> Decimal:
        return self.quantity * self.each

    @property
    def is_fare(self) -> bool:
        return self.kind not in (EXTRA, ADJUSTMENT)


def quote(trip: Trip, departure: Departure | None, party: Party) -> list[Line]:
    """There is no fare among them where the price is on request."""
    if not 1 <= party.size <= LARGEST_PARTY:
        raise Refusal(_("A party is 1 to %d travellers.") % LARGEST_PARTY)
    if party.adults < 1:
        raise Refusal(_("Children travel with an adult."))
    lines = fares(trip, departure, party)
    offered = {extra.name: extra.price for extra in trip.extras.all()} if party.extras else {}
    for name, quantity in party.extras.items():
        if name not in offered:
            raise Refusal(_("This trip does not offer “%s”.") % name)
        if not 0 <= quantity <= party.size:
            raise Refusal(_("Choose “%s” at most once for each traveller.") % translated(Part.EXTRA, name))
        if quantity:
            lines.append(Line(EXTRA, name, quantity, round_money(offered[name])))
    return lines


def fares(trip: Trip, departure: Departure | None, party: Party) -> list[Line]:
    if (price := trip.price_on(departure)) is None:
        return []
    price, child_price = round_money(Decimal(price)), trip.child_price_on(departure)
    if trip.price_per == Trip.PricePer.GROUP:
        return [Line(GROUP, "", trip.groups_for(party.size), price)]
    if child_price is None:
        return [Line(TRAVELLER, "", party.size, price)]
    lines = (
        Line(ADULT, "", party.adults, price),
        Line(CHILD, "", party.children, round_money(Decimal(child_price))),
    )
    return [line for line in lines if line.quantity]


def total(lines: list[Line]) -> Decimal | None:
    return _sum(lines) if any(line.is_fare for line in lines) else None


def _sum(lines: list[Line]) -> Decimal:
    return sum((line.amount for line in lines), Decimal(0))


def adjusted(lines: list[Line], price: Decimal) -> list[Line]:
    """The same lines, with one more that brings them to an agreed price."""
    listed = [line for line in lines if line.kind != ADJUSTMENT]
    difference = round_money(price) - _sum(listed)
    if total(listed) is None:
        return [Line(GROUP, "", 1, difference), *listed]
    return [*listed, Line(ADJUSTMENT, "", 1, difference)] if difference else listed


def tax_in(amount: Decimal, percent: Decimal) -> Decimal:
    return round_money(amount * percent / (100 + percent))

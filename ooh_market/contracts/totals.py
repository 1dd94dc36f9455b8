"""What a plan or contract adds up to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from ooh_market.contracts.bases import PricedBy
from ooh_market.contracts.models import Charge, Contract, ContractLine
from waypost.core.money import format_money, round_money


@dataclass(frozen=True)
class Totals:
    faces: int
    first: date | None
    last: date | None
    media: Decimal
    """Lines that have an end, after discounts."""
    discount: Decimal
    commission: Decimal
    """What the agency keeps of the media."""
    production: Decimal
    charges: list[Charge]
    tax: Decimal
    recurring: dict[str, Decimal]
    """Lines that run until further notice, before tax, by the period's name."""
    unpriced: int
    impressions: int | None
    """Of the lines whose audience is known."""
    unmeasured: int
    cpm: Decimal | None
    """Of the lines that have both a price and an audience."""
    is_ceiling: bool
    """A cancelled campaign keeps its goal's price, of which it owes only what was delivered."""

    @property
    def breakdown(self) -> list[tuple[str, Decimal]]:
        """The parts of the total that are not nothing."""
        parts = {
            "Media": self.media + self.discount,
            "Discount": -self.discount,
            "Agency commission": -self.commission,
            "Production": self.production,
        }
        for charge in self.charges:
            name = charge.get_kind_display()
            parts[name] = parts.get(name, 0) + charge.amount
        parts["Tax"] = self.tax
        return [(label, amount) for label, amount in parts.items() if amount]

    @property
    def quoted(self) -> Decimal:
        """Every price added up, before tax: it changes if any of them does."""
        return self.media + self.besides_media + sum(self.recurring.values())

    @property
    def besides_media(self) -> Decimal:
        return self.production + sum(charge.amount for charge in self.charges)

    @property
    def net_media(self) -> Decimal:
        return self.media - self.commission

    @property
    def total(self) -> Decimal:
        return self.net_media + self.besides_media + self.tax

    @property
    def label(self) -> str:
        if self.unpriced:
            return "On request"
        if self.is_ceiling:
            return f"At most {format_money(self.total)}"
        rates = [f"{format_money(amount)} / {period}" for period, amount in self.recurring.items()]
        return " + ".join([format_money(self.total), *rates] if self.total or not rates else rates)


def total_up(lines: Sequence[ContractLine], tax_percent: Decimal) -> Totals:
    """With their contract's commission and charges. Lines that are only suggested have no contract."""
    contract = getattr(lines[0], "contract", None) if lines else None
    media = discount = commission = Decimal(0)
    recurring: dict[str, Decimal] = defaultdict(Decimal)
    for line in lines:
        if line.price is None:
            continue
        if (whole := line.basis.total) is None:
            recurring[line.basis.unit] += line.price
            continue
        media += whole
        discount += line.basis.discount
        commission += contract.commission_on(whole) if contract else 0
    production = sum((line.production_charge for line in lines), Decimal(0))
    charges = contract.charges_in_force if contract and contract.pk else []
    by_rate: dict[Decimal, Decimal] = defaultdict(Decimal, {tax_percent: media - commission})
    own_rate = contract.production_tax_percent if contract else None
    by_rate[tax_percent if own_rate is None else own_rate] += production
    for charge in charges:
        by_rate[charge.tax_percent] += charge.amount
    audiences = [line.impressions for line in lines if line.impressions is not None]
    ends = [line.end for line in lines if line.end]
    return Totals(
        faces=len({line.face_id for line in lines}),
        first=min((line.start for line in lines), default=None),
        last=max(ends) if ends and len(ends) == len(lines) else None,
        media=media,
        discount=discount,
        commission=commission,
        production=production,
        charges=charges,
        tax=sum((round_money(net * Decimal(rate) / 100) for rate, net in by_rate.items()), Decimal(0)),
        recurring=dict(recurring),
        unpriced=sum(line.price is None for line in lines),
        impressions=sum(audiences) if audiences else None,
        unmeasured=len(lines) - len(audiences),
        cpm=blended_cpm((line.basis.total, line.impressions) for line in lines),
        is_ceiling=bool(contract and contract.status == Contract.Status.CANCELLED)
        and any(line.priced_by == PricedBy.THOUSAND for line in lines),
    )


def blended_cpm(buys: Iterable[tuple[Decimal | None, int | None]]) -> Decimal | None:
    """From prices with their impressions. A buy that lacks either is left out."""
    known = [(price, impressions) for price, impressions in buys if price is not None and impressions]
    return cost_per_thousand(sum((price for price, _ in known), Decimal(0)), sum(count for _, count in known))


def cost_per_thousand(price: Decimal | None, impressions: int | None) -> Decimal | None:
    return price * 1000 / impressions if price is not None and impressions else None

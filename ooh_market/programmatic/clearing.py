"""Who wins each of a screen's spots: the highest bid that may play there, at the price that it bid."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import IntEnum
from functools import cache

from billboards.creatives.fit import misfit
from billboards.creatives.models import Creative
from billboards.playout.won import Lineup, Objection
from billboards.rules.reading import Media
from ooh_market.programmatic.creatives import Catalogue
from ooh_market.programmatic.hosts import host_of, read_address
from ooh_market.programmatic.lots import Lot
from ooh_market.programmatic.models import AuctionPolicy, Buyer
from ooh_market.programmatic.openrtb import Bid, fill_macros
from ooh_market.sites.restrictions import banned_faces
from waypost.errors import Refusal


class Code(IntEnum):
    """OpenRTB's loss reasons."""

    WON = 0
    EXPIRED = 2
    INVALID = 3
    INVALID_DEAL = 4
    MISSING_PRICE = 9
    BELOW_FLOOR = 100
    BELOW_DEAL_FLOOR = 101
    OUTBID = 102
    LOST_TO_A_DEAL = 103
    FILTERED = 200
    PENDING = 201
    DISAPPROVED = 202
    WRONG_SIZE = 203
    ADVERTISER_EXCLUDED = 205
    CATEGORY_EXCLUDED = 208


class _Lost(Exception):
    def __init__(self, code: Code, cause: str) -> None:
        self.code, self.cause = code, cause


@dataclass(frozen=True, eq=False)
class Entrant:
    """A bid that is sound in itself."""

    bid: Bid
    spot: int
    cpm: Decimal
    is_preferred: bool
    creative: Creative


@dataclass(frozen=True)
class Outcome:
    bid: Bid
    code: Code
    cause: str = ""
    winner: Entrant | None = None

    @property
    def macros(self) -> dict[str, str]:
        """A loser is not told what others bid."""
        values = self.bid.macros | {"LOSS": str(self.code.value)}
        if self.winner and self.bid.price:
            figures = {
                "PRICE": self.winner.cpm,
                "MULTIPLIER": self.bid.offer.lot.impressions,
                "MBR": round(self.winner.cpm / self.bid.price, 6),
            }
            values |= {name: f"{figure.normalize():f}" for name, figure in figures.items()}
        return values


class Auctioneer:
    def __init__(self, buyers: Sequence[Buyer], policy: AuctionPolicy, now: datetime) -> None:
        self._catalogue, self._policy, self._now = Catalogue(buyers), policy, now.timestamp()
        self._media_of, self._banned_faces = cache(Media.of), cache(_banned_by_leases)

    def clear(self, lot: Lot, bids: Sequence[Bid]) -> Iterator[Outcome]:
        entrants = defaultdict(list)
        for bid in bids:
            try:
                entrant = self._entrant(bid)
                entrants[entrant.spot].append(entrant)
            except _Lost as lost:
                yield Outcome(bid, lost.code, lost.cause)
        lineup = Lineup(lot.rundown)
        for spot in sorted(entrants):
            winner = None
            for each in sorted(
                entrants[spot], key=lambda each: (not each.is_preferred, -each.cpm, random.random())
            ):
                won = lineup.candidate(spot, self._media_of(each.creative), each.creative.owner)
                if winner and winner.is_preferred and not each.is_preferred:
                    yield Outcome(each.bid, Code.LOST_TO_A_DEAL, "A preferred deal took the spot.")
                elif winner:
                    yield Outcome(each.bid, Code.OUTBID, "It was outbid.")
                elif objection := lineup.objection(spot, won):
                    code = (
                        Code.ADVERTISER_EXCLUDED if objection is Objection.CAPPED else Code.CATEGORY_EXCLUDED
                    )
                    yield Outcome(each.bid, code, f"{objection.value.capitalize()}.")
                else:
                    lineup.add(spot, won)
                    yield Outcome(each.bid, Code.WON, winner=(winner := each))

    def _entrant(self, bid: Bid) -> Entrant:
        offer, buyer, deal = bid.offer, bid.offer.buyer, bid.offer.deals.get(bid.deal)
        if bid.spot is None:
            raise _Lost(Code.INVALID, "It is for a spot that was not offered.")
        if bid.price is None:
            raise _Lost(Code.MISSING_PRICE, "Its price is not a number above zero.")
        if bid.is_grouped:
            raise _Lost(Code.INVALID, "It must win with its whole group, and spots are sold one by one.")
        if not deal and (bid.deal or buyer.is_deals_only):
            raise _Lost(Code.INVALID_DEAL, "It names no deal that was offered.")
        if bid.price < (deal.cpm if deal else offer.floor):
            raise _Lost(Code.BELOW_DEAL_FLOOR if deal else Code.BELOW_FLOOR, "It is below the floor.")
        if (cpm := deal.cpm if deal and deal.is_fixed else bid.price) > buyer.ceiling:
            raise _Lost(Code.INVALID, "It is above this buyer's highest CPM.")
        if self._policy.blocks(bid.domains):
            raise _Lost(Code.ADVERTISER_EXCLUDED, "Its advertiser is blocked.")
        for notice in filter(None, (bid.nurl, bid.burl)):
            if not (address := read_address(fill_macros(notice, bid.macros))):
                raise _Lost(Code.INVALID, "Its nurl or burl is not a web address.")
            if not buyer.hosts.allow(address):
                raise _Lost(Code.INVALID, f"The host {host_of(address)} is not allowed for this buyer.")
        creative = self._creative(bid)
        if bid.good_for and bid.good_for < offer.lot.rundown.grid.time_of(bid.spot) - self._now:
            raise _Lost(Code.EXPIRED, "It would expire before the spot.")
        return Entrant(bid, bid.spot, cpm, bool(deal and deal.is_preferred), creative)

    def _creative(self, bid: Bid) -> Creative:
        try:
            found, lot = self._catalogue.find(bid), bid.offer.lot
        except Refusal as refusal:
            raise _Lost(Code.FILTERED, str(refusal)) from None
        if found.problem:
            raise _Lost(Code.FILTERED, "Its creative is unusable.")
        creative = found.creative
        if creative and creative.status in (Creative.Status.REJECTED, Creative.Status.WITHDRAWN):
            raise _Lost(Code.DISAPPROVED, "Its creative was rejected.")
        if not (creative and creative.status == Creative.Status.APPROVED and creative.category):
            raise _Lost(Code.PENDING, "Its creative awaits approval.")
        if misfit(creative, lot.face):
            raise _Lost(Code.WRONG_SIZE, "Its creative does not fit the screen.")
        if lot.face.pk in self._banned_faces(creative.category, lot.day):
            raise _Lost(Code.CATEGORY_EXCLUDED, "The site's lease bans its category.")
        return creative


def _banned_by_leases(category: str, day: date) -> set[int]:
    return banned_faces(category, day, day)

"""A round sells a quarter of an hour of every screen, some minutes ahead. No player ever waits for one."""

import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from billboards.playout.models import WonSpot, mark_overlays
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.credit_limits import credit_used
from ooh_market.programmatic.calls import NOT_MADE, Answer, Call, make_calls
from ooh_market.programmatic.clearing import Auctioneer, Entrant, Outcome
from ooh_market.programmatic.lots import ROUND, Lot, Offer, Terms, read_lots, screens_in_touch
from ooh_market.programmatic.models import Auction, AuctionPolicy, Buyer, Win
from ooh_market.programmatic.openrtb import HEADERS, Bid, fill_macros, read_response, write_request
from ooh_market.programmatic.statements import unaccrued
from waypost.core.batches import batched
from waypost.core.models import Installation
from waypost.core.sql import take_turn
from waypost.errors import Refusal

EARLIEST, LATEST = timedelta(minutes=10), timedelta(minutes=4)  # before its first spot, that a round begins
BIDDING_SECONDS = 120  # for all of a round's requests, which leaves players two minutes to fetch the files
NOTICE_SECONDS, ALL_NOTICES_SECONDS = 5, 240
SCREENS_AT_ONCE = 200
MOST_ANSWER_BYTES = 1_000_000
LONGEST_REST = timedelta(hours=2)
MOST_CAUSES = 30


def buyers_to_ask() -> QuerySet[Buyer]:
    is_rested = Q(resting_until=None) | Q(resting_until__lte=timezone.now())
    return Buyer.objects.filter(is_rested, is_active=True).select_related("payer")


def round_due() -> datetime | None:
    """The start of the quarter that is to be sold now, if any is."""
    now = timezone.now()
    start = datetime.fromtimestamp((now + EARLIEST).timestamp() // ROUND.seconds * ROUND.seconds, UTC)
    is_due = start - now >= LATEST and buyers_to_ask().exists() and screens_in_touch(now).exists()
    return start if is_due and not Auction.objects.filter(start=start).exists() else None


def hold_round(start: datetime) -> list[Auction]:
    """Once for each quarter, even if it breaks off: what is left unsold then goes to house content."""
    with transaction.atomic():
        take_turn("auctions")
        if Auction.objects.filter(start=start).exists():
            return []
        buyers = [buyer for buyer in buyers_to_ask() if _is_good_for_it(buyer)]
        auctions = Auction.objects.bulk_create(Auction(buyer=buyer, start=start) for buyer in buyers)
    if auctions:
        _Round(auctions).hold(start)
    return auctions


def _is_good_for_it(buyer: Buyer) -> bool:
    payer, trouble = buyer.payer, ""
    if payer.status != Advertiser.Status.APPROVED:
        trouble = f"Its payer, {payer}, is not approved."
    elif payer.credit_limit is not None and credit_used(payer) + unaccrued(payer) >= payer.credit_limit:
        trouble = f"Its payer, {payer}, has reached its credit limit."
    if trouble:
        Buyer.objects.filter(pk=buyer.pk).update(trouble=trouble, resting_until=timezone.now() + LATEST)
    return not trouble


def ask_again(buyer: Buyer) -> None:
    """End its rest, as when its settings were put right."""
    Buyer.objects.filter(pk=buyer.pk).update(trouble="", failed_rounds=0, resting_until=None)


class _Round:
    def __init__(self, auctions: Sequence[Auction]) -> None:
        self._auctions = {each.buyer_id: each for each in auctions}
        self._buyers = [each.buyer for each in auctions]
        self._policy, self._installation, self._now = (
            AuctionPolicy.current(),
            Installation.current(),
            timezone.now(),
        )
        self._terms, self._auctioneer = Terms(self._buyers), Auctioneer(self._buyers, self._policy, self._now)
        self._deadline = time.monotonic() + BIDDING_SECONDS
        self._wins: list[Call] = []
        self._losses: list[Call] = []

    def hold(self, start: datetime) -> None:
        for faces in batched(screens_in_touch(self._now), SCREENS_AT_ONCE):
            lots = read_lots(faces, start, self._policy.spots_an_hour)
            bids = self._ask(lots)
            self._store([each for lot in lots for each in self._auctioneer.clear(lot, bids[lot.face.pk])])
        for auction in self._auctions.values():
            _note_health(auction)
        make_calls(self._wins + self._losses, time.monotonic() + ALL_NOTICES_SECONDS)

    def _ask(self, lots: Sequence[Lot]) -> dict[int, list[Bid]]:
        """By face id. A buyer that has answered nothing so far is not waited for again."""
        asked = [each.buyer for each in self._auctions.values() if each.failures < max(each.screens, 20)]
        offers = [offer for lot in lots for offer in self._terms.offers(lot, asked)]
        answers = make_calls([self._request(each) for each in offers], self._deadline)
        bids: dict[int, list[Bid]] = defaultdict(list)
        for offer, answer in zip(offers, answers, strict=True):
            bids[offer.lot.face.pk] += self._read(offer, answer)
        return bids

    def _request(self, offer: Offer) -> Call:
        buyer, body = offer.buyer, write_request(offer, self._policy, self._installation, self._now)
        headers = HEADERS | ({"Authorization": buyer.secret} if buyer.secret else {})
        seconds = self._policy.wait_ms / 1000
        return Call(buyer.pk, buyer.hosts, buyer.endpoint, seconds, MOST_ANSWER_BYTES, body, headers)

    def _read(self, offer: Offer, answer: Answer) -> list[Bid]:
        auction = self._auctions[offer.buyer.pk]
        auction.screens += 1
        auction.spots += len(offer.lot.spots)
        try:
            if answer.fault:
                raise Refusal(answer.fault)
            return read_response(answer.body, offer, self._installation.currency)
        except Refusal as refusal:
            auction.failures += 1
            _count(auction.faults, str(refusal))
            return []

    def _store(self, outcomes: Sequence[Outcome]) -> None:
        won = []
        for each in outcomes:
            buyer = each.bid.offer.buyer
            auction = self._auctions[buyer.pk]
            auction.bids += 1
            if each.winner:
                auction.wins += 1
                won.append(_records(auction, each, each.winner))
            else:
                _count(auction.losses, each.cause)
            notices, address = (self._wins, each.bid.nurl) if each.winner else (self._losses, each.bid.lurl)
            if address:
                notices.append(Call(buyer.pk, buyer.hosts, fill_macros(address, each.macros), NOTICE_SECONDS))
        with transaction.atomic():
            WonSpot.objects.bulk_create([each.spot for each in won])
            Win.objects.bulk_create(won)
            mark_overlays(each.spot.face_id for each in won)
            for auction in self._auctions.values():
                auction.save()


def _records(auction: Auction, outcome: Outcome, winner: Entrant) -> Win:
    lot = winner.bid.offer.lot
    start, end = (
        datetime.fromtimestamp(lot.rundown.grid.time_of(winner.spot + each), UTC) for each in (0, 1)
    )
    return Win(
        spot=WonSpot(face_id=lot.face.pk, start=start, end=end, creative_id=winner.creative.pk),
        auction_id=auction.pk,
        start=start,
        leeway=(end - start) / 2,
        deal=winner.bid.deal,
        cpm=winner.cpm,
        impressions=lot.impressions,
        billing_address=fill_macros(winner.bid.burl, outcome.macros, keep="IMP_TS"),
    )


def _count(causes: dict[str, int], cause: str) -> None:
    """A cause may name a host, of which a bidder can make up any number."""
    cause = cause[:300] if cause in causes or len(causes) < MOST_CAUSES else "Other causes."
    causes[cause] = causes.get(cause, 0) + 1


def _note_health(auction: Auction) -> None:
    """A buyer that fails most of a round misses none at first, then one, then three, and so on."""
    buyer = auction.buyer
    if 2 * auction.failures <= auction.screens:
        ask_again(buyer)
        return
    rest = min(ROUND * 2 ** min(buyer.failed_rounds, 10), LONGEST_REST)
    Buyer.objects.filter(pk=buyer.pk).update(
        trouble=max(auction.faults, key=lambda cause: (cause != NOT_MADE.fault, auction.faults[cause])),
        failed_rounds=min(buyer.failed_rounds + 1, 1000),
        resting_until=auction.start + rest - EARLIEST,
    )

"""Bidders' creatives: noted when first bid with, fetched by a job, checked as uploads are, then reviewed."""

import time
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from functools import lru_cache

from django.core.files.base import ContentFile
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from billboards.creatives import library
from billboards.creatives.fit import misfit
from billboards.creatives.media import inspect
from billboards.creatives.models import Creative
from billboards.inventory.models import Face
from ooh_market.programmatic.calls import Call, make_calls
from ooh_market.programmatic.hosts import host_of, read_address
from ooh_market.programmatic.markup import address_in
from ooh_market.programmatic.models import BidCreative, Buyer
from ooh_market.programmatic.openrtb import Bid, fill_macros, size_of
from waypost.core.tokens import hash_of
from waypost.errors import Conflict, Refusal

MOST_WAITING = 100  # for each buyer, so that none can fill the disk or the queue
MOST_BYTES, MOST_SECONDS = 50_000_000, 60
MOST_HOPS = 4  # of redirects, and of markup that leads to more markup
AT_ONCE = 4
TRIED_AGAIN_AFTER = timedelta(hours=6)
AUDIT = dict.fromkeys(["PRICE", "MULTIPLIER", "MBR", "MIN_TO_WIN"], "AUDIT")


class Catalogue:
    """The creatives that a round's buyers have bid with."""

    def __init__(self, buyers: Sequence[Buyer]) -> None:
        stored = BidCreative.objects.filter(buyer__in=buyers).select_related("creative").defer("address")
        self._known = {(each.buyer_id, each.fingerprint): each for each in stored}
        self._waiting = Counter(
            each.buyer_id
            for each in self._known.values()
            if (each.creative.status == Creative.Status.PENDING if each.creative else not each.problem)
        )
        self._address_in = lru_cache(1000)(address_in)  # most bids repeat their markup

    def find(self, bid: Bid) -> BidCreative:
        """A new one is noted, to be fetched. Raises `Refusal` if it cannot be."""
        buyer, face = bid.offer.buyer, bid.offer.lot.face
        if not (found := self._address_in(bid.markup, size_of(face)) if bid.markup else bid.nurl):
            raise Refusal("It has no markup.")
        if not (bid.markup or bid.crid):
            raise Refusal("It has neither markup nor a crid.")
        if not (address := read_address(filled := fill_macros(found, bid.macros | AUDIT))):
            raise Refusal("Its creative has no web address.")
        if not buyer.hosts.allow(address):
            raise Refusal(f"The host {host_of(address)} is not allowed for this buyer.")
        # A query is often signed anew for each bid, and a win notice's whole address may be.
        place = (found.partition("?")[0] if bid.crid else found) if bid.markup else size_of(face)
        key, now = (buyer.pk, hash_of(repr((bid.crid, bid.domains[:1], place)))), timezone.now()
        known = self._known.get(key)
        if known and not (known.problem and known.seen_at < now - TRIED_AGAIN_AFTER):
            return known
        if self._waiting[buyer.pk] >= MOST_WAITING:
            raise Refusal(f"Its creative is new, and {MOST_WAITING} of this buyer's await approval already.")
        self._waiting[buyer.pk] += 1
        self._known[key], _ = BidCreative.objects.update_or_create(
            buyer=buyer,
            fingerprint=key[1],
            defaults={
                "crid": bid.crid,
                "domain": "".join(bid.domains[:1]),
                "categories": ", ".join(bid.categories)[:200],
                "address": filled,
                "face": face,
                "problem": "",
                "seen_at": now,
            },
        )
        return self._known[key]


def fetch_waiting(deadline: float) -> None:
    waiting = BidCreative.objects.to_fetch().select_related("buyer", "face").order_by("pk")
    while time.monotonic() < deadline and (batch := {each: each.address for each in waiting[:AT_ONCE]}):
        for _ in range(MOST_HOPS):
            batch = _fetch(batch)
        for each in batch:
            _give_up(each, f"Its markup leads to more markup over {MOST_HOPS - 1} times.")


def _fetch(addresses: dict[BidCreative, str]) -> dict[BidCreative, str]:
    """Gives those whose address held markup, each with the address that this names."""
    calls = [
        Call(each.buyer_id, each.buyer.hosts, address, MOST_SECONDS, MOST_BYTES, redirects=MOST_HOPS)
        for each, address in addresses.items()
    ]
    further = {}
    for each, answer in zip(addresses, make_calls(calls, float("inf")), strict=True):
        try:
            if answer.fault:
                raise Refusal(answer.fault)
            if answer.body[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<", b"http")):
                size = size_of(each.face) if each.face else (1920, 1080)
                further[each] = fill_macros(
                    address_in(answer.body.decode("utf-8-sig", "replace"), size), AUDIT
                )
            else:
                _store(each, ContentFile(answer.body))
        except Refusal as refusal:
            _give_up(each, str(refusal))
    return further


def _store(wanted: BidCreative, file: ContentFile[bytes]) -> None:
    _give_up(
        wanted, "Its file could not be read."
    )  # first, so that one which crashes a decoder is not tried again
    media = inspect(file)
    if (
        wanted.face
        and (fault := misfit(media, wanted.face))
        and all(misfit(media, each) for each in Face.objects.screens())
    ):
        raise Refusal(f"It fits no screen. On {wanted.face.code}, {fault}.")
    # Separation and caps go by the advertiser. Without a domain, each creative stands for its own.
    owner = f"bidder:{hash_of(wanted.domain or f'#{wanted.pk}')[:24]}"
    with transaction.atomic():
        if BidCreative.objects.select_for_update().filter(pk=wanted.pk, creative=None).first():
            wanted.creative = library.store_creative(
                Creative(name=str(wanted)[:200], owner=owner), file, media
            )
            wanted.save(update_fields=["creative", "problem"])


def _give_up(wanted: BidCreative, problem: str) -> None:
    BidCreative.objects.filter(pk=wanted.pk, creative=None).update(problem=problem[:400])


def fetch_again(unusable: BidCreative) -> None:
    if not BidCreative.objects.filter(~Q(problem=""), pk=unusable.pk).update(problem=""):
        raise Conflict(f"“{unusable}” has been fetched, or is being fetched.")


@transaction.atomic
def approve(wanted: BidCreative, category: str) -> None:
    """Bans and separation go by the category given here, never by what the bidder claims."""
    creative = _fetched(wanted)
    if not (category := " ".join(category.split())):
        raise Refusal("Give its category, since bans and separation depend on it.")
    creative.category = category
    creative.save(update_fields=["category"])
    library.set_status(creative, Creative.Status.APPROVED)


@transaction.atomic
def reject(wanted: BidCreative) -> None:
    """It also loses the spots that it has won and not yet played."""
    library.set_status(_fetched(wanted), Creative.Status.REJECTED)


def _fetched(wanted: BidCreative) -> Creative:
    if not wanted.creative:
        raise Refusal(f"“{wanted}” has no file to review.")
    return wanted.creative

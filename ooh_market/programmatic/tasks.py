import time
from datetime import timedelta

from ooh_market.programmatic import creatives, rounds, settling, withdrawals
from ooh_market.programmatic.models import Auction, AuctionPolicy, BidCreative
from waypost.jobs.queue import job
from waypost.jobs.runs import Run

MINUTE = timedelta(minutes=1)


@job("Auction spare spots", every=MINUTE, only_if=lambda: bool(rounds.round_due()))
def hold_auctions(run: Run) -> dict[str, int]:
    start = rounds.round_due()
    return {"wins": sum(each.wins for each in rounds.hold_round(start)) if start else 0}


@job(
    "Check won spots against leases and blocks",
    every=MINUTE,
    only_if=lambda: withdrawals.still_to_play().exists(),
)
def withdraw_banned_wins(run: Run) -> dict[str, int]:
    """Saving a lease or a block does this too, but misses the wins of a round that is under way."""
    return {"withdrawn": withdrawals.withdraw_banned(AuctionPolicy.current())}


@job("Fetch bidders' creatives", every=MINUTE, only_if=lambda: BidCreative.objects.to_fetch().exists())
def fetch_bid_creatives(run: Run) -> None:
    creatives.fetch_waiting(time.monotonic() + MINUTE.seconds)


@job(
    "Bill won spots that have played",
    every=MINUTE,
    only_if=lambda: settling.unplayed(settling.RECENT).exists() or settling.notices_due().exists(),
)
def settle_wins(run: Run) -> dict[str, int]:
    played = settling.settle()
    settling.send_notices()
    return {"played": played}


@job(
    "Bill won spots that were reported late",
    every=timedelta(hours=6),
    only_if=lambda: Auction.objects.exists(),
)
def settle_late_wins(run: Run) -> dict[str, int]:
    played = settling.settle(settling.KEPT_FOR)
    settling.forget_old()
    return {"played": played}

"""Deciding one slice for every switching screen. The scheduler's switches carry it to air."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import numpy as np
from django.db import transaction
from django.utils import timezone

from billboards.creatives.models import Creative
from billboards.playout.models import Switch
from billboards.switching.live_model import served_model
from billboards.switching.markets import live_market
from billboards.switching.memory import Memory
from billboards.switching.models import Slice
from billboards.switching.offers import SLICE, Offers, read_offers
from billboards.switching.prospects import Prospect, look_ahead
from billboards.switching.screens import switching_screens
from billboards.traces.sights import SIGHT_FIELDS, sights_of
from waypost.learning.switching.game import SLICES_AN_EPISODE, Situation
from waypost.learning.switching.reasons import QUIET_VEHICLES, Reason, explain
from waypost.learning.switching.repayment import SLICES_AN_HOUR
from waypost.learning.switching.serving import Roster, Served
from waypost.learning.switching.sites import Sights
from waypost.learning.switching.traffic import SLICE_SECONDS, index_in, take_known, take_table

LEAD = timedelta(seconds=75)
"""A slice is decided at most this long before it starts: time for players to poll, but on fresh positions."""
DEBTS_LAPSE = timedelta(days=1)
URGENCY = np.array([0.1, 0.3])
"""Added to a bid for each slice's worth of plays, and of expected views, that the flight is owed."""


@dataclass(frozen=True)
class Decision:
    record: Slice
    switches: list[Switch]


def slice_due(now: datetime) -> datetime | None:
    """The start of the slice that should be decided now, if there is one."""
    start = datetime.fromtimestamp((now.timestamp() // SLICE_SECONDS + 1) * SLICE_SECONDS, UTC)
    return start if start - now <= LEAD and not Slice.objects.filter(start=start).exists() else None


def prepare_next_slice(now: datetime) -> None:
    """Load the model and work out the screens' offers while there is no hurry."""
    served_model()
    read_offers(list(switching_screens().only("pk")), now + SLICE)


def decide_slice(start: datetime) -> Decision | None:
    """None where there is no model or no screen to switch."""
    model, faces = served_model(), list(switching_screens().only(*SIGHT_FIELDS))
    if model is None or not faces:
        return None
    face_ids, sights = np.array([face.pk for face in faces]), sights_of(faces)
    offers, prospect = read_offers(faces, start), look_ahead(model, sights, start, timezone.now())
    earlier = list(Slice.objects.filter(start__range=(start - DEBTS_LAPSE, start - SLICE))[:2])
    memory = Memory.of(earlier[0] if earlier else None)
    creatives = list(Creative.objects.filter(pk__in=np.unique(offers.creatives).tolist()).order_by("pk"))
    roster = Roster(prospect.vehicles, face_ids, np.array([each.pk for each in creatives], np.int64))

    settled, views = _views(memory, earlier, start, roster, prospect, sights)
    debts, carried = _debts(memory, offers, earlier[0].start if earlier else start, start)
    # An earlier hour's debt freed none of this hour's cap. What has no room under it waits for the next.
    payable = np.minimum(carried, offers.shares.headroom.clip(0))
    offers = replace(offers, shares=replace(offers.shares, headroom=offers.shares.headroom - payable))
    waiting = np.stack([carried - payable, np.zeros_like(carried)], axis=2)
    debts -= waiting
    expected = prospect.chances.sum(axis=1)
    chosen, reasons = _choose(model, roster, creatives, offers, prospect, views, debts, start)

    screens = np.arange(len(faces))
    lost = offers.shares.debts_after(debts[..., 0])[screens, chosen] - debts[..., 0]
    debts += waiting + np.stack([lost, lost * expected[:, None]], axis=2)
    booked = offers.flights > 0
    memory = Memory(
        roster.vehicles,
        roster.products,
        settled.astype(np.float16),
        offers.flights[booked],
        debts[booked],
        carried[booked],
    )
    flight_ids, creative_ids = (
        np.where(chosen < 0, 0, ids[screens, chosen]) for ids in (offers.flights, offers.creatives)
    )
    choices = {
        "faces": face_ids,
        "creatives": creative_ids,
        "reasons": reasons,
        "expected": expected.astype(float).round(1),
    }
    record = Slice(
        start=start,
        has_feed=prospect.feed is not None,
        choices={name: column.tolist() for name, column in choices.items()},
        memory=memory.pack(),
    )
    switches = [
        Switch(face_id=face_id, start=start, end=start + SLICE, flight_id=flight_id)
        for face_id, flight_id in zip(face_ids.tolist(), flight_ids.tolist(), strict=True)
        if flight_id
    ]
    return Decision(record, switches)


@transaction.atomic
def put_on_air(decision: Decision) -> bool:
    """A decision that comes after its slice has begun is dropped, and the ordinary schedule plays."""
    start = decision.record.start
    if timezone.now() >= start or Slice.objects.filter(start=start).exists():
        return False
    Slice.objects.exclude(memory=b"").update(memory=b"")
    Slice.objects.filter(start__lt=start - SLICES_AN_HOUR * SLICE).delete()
    decision.record.save()
    Switch.objects.bulk_create(decision.switches)
    return True


def _slice_number(start: datetime) -> int:
    return int(start.timestamp()) // SLICE_SECONDS


def _views(
    memory: Memory,
    earlier: list[Slice],
    start: datetime,
    roster: Roster,
    prospect: Prospect,
    sights: Sights,
) -> tuple[np.ndarray, np.ndarray]:
    """This episode's views in the slices that are over, and those with the one still on air."""
    episode_start = start - _slice_number(start) % SLICES_AN_EPISODE * SLICE
    known = memory if earlier and earlier[0].start >= episode_start else Memory()
    indices = index_in(known.vehicles, roster.vehicles), index_in(known.creatives, roster.products)

    def views_in(began: datetime) -> np.ndarray | float:
        for each in (each for each in earlier if each.start == began >= episode_start):
            shown = take_known(
                np.array(each.choices["creatives"]),
                index_in(np.array(each.choices["faces"]), roster.boards),
                0,
            )
            return prospect.views(began, sights, (shown[:, None] == roster.products).astype(np.float32))
        return 0.0

    settled = take_table(known.views, *indices).astype(np.float32) + views_in(start - 2 * SLICE)
    return settled, settled + views_in(start - SLICE)


def _debts(memory: Memory, offers: Offers, last: datetime, start: datetime) -> tuple[np.ndarray, np.ndarray]:
    """As (screens, flights, plays and views), and the plays that were owed when the hour began.

    A new hour forgets a lead, but not a debt.
    """
    known = index_in(memory.flights, offers.flights)
    debts = take_known(memory.debts, known, axis=0)
    carried = np.zeros(known.shape) if memory.carried is None else take_known(memory.carried, known, axis=0)
    slices_done = SLICES_AN_HOUR - 1 - offers.shares.slices_left
    is_new_hour = _slice_number(start) - _slice_number(last) > slices_done
    debts = np.where(is_new_hour[:, None, None], debts.clip(0), debts)
    return debts, np.where(is_new_hour[:, None], debts[..., 0], carried)


def _choose(
    model: Served,
    roster: Roster,
    creatives: list[Creative],
    offers: Offers,
    prospect: Prospect,
    views: np.ndarray,
    debts: np.ndarray,
    start: datetime,
) -> tuple[np.ndarray, np.ndarray]:
    """Each screen's flight, as its column in the offers or -1 for the ordinary schedule, and the reason."""
    options, expected = offers.shares.open_options(debts[..., 0]), prospect.chances.sum(axis=1)
    is_quiet = expected < QUIET_VEHICLES
    chosen, reasons = np.full(len(options), -1), np.where(is_quiet, Reason.QUIET, Reason.SCHEDULED)
    boards = np.flatnonzero(options[:, :-1].any(axis=1) & ~(is_quiet & options[:, -1]))
    if not len(boards):
        return chosen, reasons

    a_slice = (
        offers.shares.if_chosen[..., None] * np.column_stack([np.ones_like(expected), expected])[:, None]
    )
    urgency = (debts / (a_slice + 1e-6)).clip(0, 3) @ URGENCY
    handicaps = np.where(options[:, :-1], -urgency, np.inf)[boards]
    products = index_in(roster.products, offers.creatives[boards])
    by_product = np.full((len(boards), len(creatives)), np.inf)
    np.minimum.at(by_product, (np.arange(len(boards))[:, None], products), handicaps)

    done, market = _slice_number(start) % SLICES_AN_EPISODE, live_market(roster.vehicles, creatives)
    left = SLICES_AN_EPISODE - done - 1
    situation = Situation(
        market, prospect.chances[boards], prospect.positions, views, done, left, handicaps=by_product
    )
    choices = model.policy(Roster(roster.vehicles, roster.boards[boards], roster.products))(situation)
    chosen[boards] = np.where(products == choices[:, None], handicaps, np.inf).argmin(axis=1)
    is_forced = (options[:, :-1] != (offers.shares.if_chosen > 0)).any(axis=1) | is_quiet
    reasons[boards] = explain(situation, choices, is_owed=is_forced[boards])
    return chosen, reasons

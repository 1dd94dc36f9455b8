"""One plan for all guarantees, from the plays reported, the counts and the newest forecast."""

from collections import Counter
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
from django.db import transaction
from django.utils import timezone

from billboards.audience.models import has_counts
from billboards.creatives.models import Creative
from billboards.delivery.freezing import delivered_impressions
from billboards.delivery.pacing import reported_until
from billboards.guarantees.allocation import COUNTS_DUE_DAYS, allocate, with_cushion
from billboards.guarantees.book import Book, Guarantee, Part, read_guarantees
from billboards.guarantees.flows import Demand
from billboards.guarantees.models import MET, GuaranteePlan, GuaranteePolicy, Outlook
from billboards.inventory.models import Change, Face
from billboards.occupancy.booking import lock_faces
from billboards.occupancy.models import Flight, PlannedShare
from billboards.planning.weeks import DAYS_AHEAD
from billboards.players.health import dark_screens
from billboards.rules.clock import HOUR

LOGS_DUE_DAYS = 7
"""For so long, plays that were planned on a screen that is not dark are presumed to have been shown."""
Shares = dict[tuple[int, date], list[float]]
"""By flight id and day."""


def plan_guarantees() -> int:
    """Store the coming week's shares, and each campaign's outlook. Gives how many campaigns there are."""
    began, guarantees, dark = timezone.now(), read_guarantees(), sorted(dark_screens())
    planner = _Planner(guarantees) if guarantees else None
    shares, outlooks = planner.plan() if planner else ({}, [])
    parts = {part.flight_id: part for each in guarantees for part in each.parts}
    with transaction.atomic():
        faces = lock_faces({part.face_id for part in parts.values()})
        PlannedShare.objects.bulk_create(
            [PlannedShare(flight_id=pk, day=day, shares=hours) for (pk, day), hours in shares.items()],
            update_conflicts=True,
            unique_fields=["flight", "day"],
            update_fields=["shares"],
        )
        PlannedShare.objects.filter(day__lt=began.date() - timedelta(days=LOGS_DUE_DAYS + 1)).delete()
        Face.objects.filter(pk__in={parts[pk].face_id for pk, _ in shares}).touch(Change.PLAYOUT)
        plan = GuaranteePlan.lock()
        # Its own marks do not make it out of date, but those made while it worked do.
        is_overtaken = any(face.schedule_changed_at > began for face in faces.values())
        plan.made_at = began if is_overtaken else timezone.now()
        plan.dark_faces = dark
        plan.save()
        Outlook.objects.all().delete()
        Outlook.objects.bulk_create(outlooks)
    return len(guarantees)


class _Planner:
    def __init__(self, guarantees: list[Guarantee]) -> None:
        self.guarantees, self.book = guarantees, Book(guarantees, timezone.now(), LOGS_DUE_DAYS)
        self.trust = GuaranteePolicy.current().trust
        self.parts = {part.flight_id: part for each in guarantees for part in each.parts}
        stored = PlannedShare.objects.filter(flight__in=list(self.parts), day__gte=self.book.first)
        self.stored: Shares = {
            (pk, day): hours for pk, day, hours in stored.values_list("flight", "day", "shares")
        }
        ready = Flight.objects.filter(pk__in=list(self.parts), creatives__in=Creative.objects.playable())
        self.with_artwork = set(ready.values_list("pk", flat=True))
        self.with_counts = set(Face.objects.screens().filter(has_counts()).values_list("pk", flat=True))

    def plan(self) -> tuple[Shares, list[Outlook]]:
        """The shares that differ from those stored. Holds are left room, but play nothing."""
        book, (delivered, counted_on, uncounted) = self.book, self._so_far()
        left = [replace(each, left=each.goal - counted_on[each.campaign]) for each in self.guarantees]
        demands = [*map(self._ready, left, book.demands(left))]
        for at, (each, demand) in enumerate(zip(left, demands, strict=True)):
            if any(part.face_id in self.with_counts for part in each.parts):
                wanted = with_cushion(each.left, each.goal, uncounted[each.campaign], demand.days_left)
                demands[at] = replace(demand, impressions=wanted)
        allocation = allocate(book.supply, demands, np.arange(book.days) == book.todays[:, None], self.trust)
        changed: Shares = {}
        outlooks, table = [], np.zeros(book.supply.free.shape)
        for guarantee, demand, shares, placed in zip(left, demands, *allocation, strict=True):
            if not guarantee.is_sold:
                continue
            table.ravel()[demand.cells] = shares
            for part in guarantee.parts:
                changed |= self._week_of(part, table[book.row_of[part.face_id]])
            table.ravel()[demand.cells] = 0
            # A campaign is not at risk just because it has begun to use its margin: half must go first.
            key, likely = guarantee.campaign, placed * (1 + self.trust) / 2 / self.trust
            expected = min(max(counted_on[key] + likely, delivered[key]), guarantee.goal)
            figures = {"delivered": delivered[key], "counted_on": counted_on[key], "expected": expected}
            outlooks.append(
                Outlook(
                    campaign=key,
                    goal=round(guarantee.goal),
                    risk=self._risk(guarantee, expected),
                    **{name: round(figure) for name, figure in figures.items()},
                )
            )
        return changed, outlooks

    def _so_far(self) -> tuple[dict[str, float], ...]:
        """By campaign: the impressions of reported plays, those counted on, and those that await a count."""
        book, keys = self.book, [each.campaign for each in self.guarantees]
        delivered, counted_on, uncounted = (dict.fromkeys(keys, 0.0) for _ in range(3))
        flights = Flight.objects.filter(campaign__in=keys, reservation__goal__isnull=False)
        known = {
            pk: (key, face) for pk, key, face in flights.values_list("pk", "campaign", "reservation__face")
        }
        faces = {face.pk: face for face in book.faces}
        faces |= Face.objects.in_bulk({face_id for _, face_id in known.values()} - faces.keys())
        awaited_from = book.now.date() - timedelta(days=COUNTS_DUE_DAYS)
        for each in delivered_impressions({pk: faces[face_id] for pk, (_, face_id) in known.items()}):
            key, face_id = known[each.flight_id]
            may_fall = not each.pk and each.day >= awaited_from and face_id in self.with_counts
            delivered[key] += each.total
            counted_on[key] += each.measured + each.estimated * (self.trust if may_fall else 1)
            uncounted[key] += each.estimated * may_fall

        reported = {pk: moment.timestamp() for pk, moment in reported_until(list(book.row_of)).items()}
        for (pk, day), shares in self.stored.items():
            part, at = self.parts[pk], (day - book.first).days
            row = book.row_of[part.face_id]
            if (
                at <= min(book.todays[row], book.days - 1)
                and pk in self.with_artwork
                and not book.dark_until[row]
            ):
                starts = book.starts[row, at]
                unreported = ((starts + HOUR - reported.get(part.face_id, 0)) / HOUR).clip(0, 1)
                presumed = book.audience[row, at] * unreported * (starts <= book.now.timestamp())
                counted_on[part.campaign] += self.trust * presumed @ shares
                uncounted[part.campaign] += presumed @ shares * (part.face_id in self.with_counts)
        return delivered, counted_on, uncounted

    def _ready(self, guarantee: Guarantee, demand: Demand) -> Demand:
        """Less today's hours on the screens for which it has no approved artwork."""
        book = self.book
        waiting = [
            book.row_of[part.face_id] for part in guarantee.parts if part.flight_id not in self.with_artwork
        ]
        rows, days = np.divmod(demand.cells // 24, book.days)
        kept = ~(np.isin(rows, waiting) & (days <= book.todays[rows]))
        return replace(demand, most=demand.most * kept)

    def _week_of(self, part: Part, shares: np.ndarray) -> Shares:
        """An hour that has begun keeps what it had."""
        book, changed = self.book, {}
        row, own = book.row_of[part.face_id], (shares * book.allowed(part)).round(5)
        for at in range(max(book.todays[row], 0), min(book.todays[row] + DAYS_AHEAD, book.days)):
            key = part.flight_id, book.first + timedelta(days=at)
            before = self.stored.get(key, [0] * 24)
            hours = np.where(
                book.starts[row, at] <= book.now.timestamp(),
                before,
                own[at] * (book.supply.audience[row, at] > 0),
            )
            if hours.tolist() != before:
                changed[key] = hours.tolist()
        return changed

    def _risk(self, guarantee: Guarantee, expected: float) -> str:
        """Only while there are hours left in which to save it."""
        book, causes = self.book, Counter[str]()
        for part in guarantee.parts:
            row = book.row_of[part.face_id]
            today = book.first + timedelta(days=int(book.todays[row]))
            causes["running"] += today <= part.end
            causes["dark"] += bool(book.dark_until[row])
            causes["no artwork"] += part.start <= today and part.flight_id not in self.with_artwork
        if not causes["running"] or guarantee.left <= 0:
            return ""
        if causes["no artwork"] == len(guarantee.parts):
            return "It has begun, and has no approved artwork."
        if expected >= MET * guarantee.goal:
            return ""
        if causes["dark"]:
            return f"Screens that are dark: {causes['dark']} of its {len(guarantee.parts)}."
        if causes["no artwork"]:
            return f"Screens without approved artwork: {causes['no artwork']} of its {len(guarantee.parts)}."
        return "Its screens have too little audience left in the time that is free."

from datetime import date, datetime, time, timedelta
from typing import Any

from django.db import models
from django.db.models import Exists, F, OuterRef, Q, Subquery, Sum
from django.db.models.expressions import Combinable
from django.db.models.functions import Cast, Coalesce
from django.utils import timezone

from billboards.inventory.models import Face
from billboards.occupancy.availability import taken_slots
from billboards.occupancy.models import Reservation, ReservationQuerySet
from billboards.occupancy.windows import DAY, dayparts_touched
from ooh_market.advertisers.models import Advertiser, Rep
from ooh_market.contracts.models import Contract, ContractLine
from waypost.core.models import Installation
from waypost.core.money import money_field

DAYS_AHEAD = 60


def renewable_lines(today: date, since: datetime | None = None) -> models.QuerySet[ContractLine]:
    """Those that end soon, and whose slots nobody has for the day after or, by daypart, the week after.

    Dayparts are slow to count. With `since`, that is done only on faces whose bookings have changed.
    """
    next_day = Cast(OuterRef("end") + DAY, models.DateField())
    lines = ContractLine.objects.filter(
        end__range=(today, today + timedelta(DAYS_AHEAD)),
        cpm=None,
        is_given_up=False,
        face__slots__gte=F("slots") + _slots_taken_on(next_day),
    )
    wanted = {}
    for line in lines.filter(face__in=_sold_by_daypart(today, since)).select_related("face"):
        assert line.end
        windows = line.play_windows
        # Its own last opening may run into the day after.
        first = line.end + DAY * (1 + any(time(0) < each.end <= each.start for each in windows))
        last = first + min(line.end - line.start, 6 * DAY)
        parts = dayparts_touched(windows, line.face.daypart_starts, first, last)
        wanted[line.pk] = line.face, line.slots, parts
    return lines.exclude(pk__in=_crowded_out(wanted))


def _sold_by_daypart(today: date, since: datetime | None) -> models.QuerySet[Any]:
    """Ids of the faces on which SQL cannot count the slots."""
    sold = Reservation.objects.blocking().exclude(end__lt=today).exclude(windows=[])
    if since:  # a new hold leaves the playout as it was
        sold = sold.filter(Q(created_at__gt=since) | Q(face__playout_changed_at__gt=since))
    return sold.values("face")


def _crowded_out(wanted: dict[int, tuple[Face, int, set[tuple[date, int]]]]) -> list[int]:
    """The keys of those whose face lacks that many slots in any of those days and dayparts."""
    if not (days := {day for *_, parts in wanted.values() for day, _ in parts}):
        return []
    faces, first = list({face for face, *_ in wanted.values()}), min(days)
    taken = dict(zip(faces, taken_slots(faces, first, max(days)), strict=True))
    return [
        key
        for key, (face, slots, parts) in wanted.items()
        if any(taken[face][(day - first).days, part] + slots > face.slots for day, part in parts)
    ]


def _reservations() -> ReservationQuerySet:
    return Reservation.objects.blocking().filter(face=OuterRef("face"))


def _slots_taken_on(day: Combinable) -> Coalesce:
    """Of the outer query's face, for the whole day."""
    taken = _reservations().filter(Q(end=None) | Q(end__gte=day), start__lte=day, windows=[])
    return Coalesce(Subquery(taken.values("face").annotate(total=Sum("slots")).values("total")), 0)


class CallQuerySet(models.QuerySet["Call"]):
    def open(self) -> "CallQuerySet":
        """Those that nobody has held, sold or renewed since they were found."""
        today = Installation.current().today()
        since = Call.objects.order_by("pk").values_list("found_at", flat=True).first()
        taken = _reservations().filter(
            Q(end=None) | Q(end__gte=OuterRef("first")), start__lte=OuterRef("last")
        )
        has_slot = Q(face__slots__gt=1) & Q(face__slots__gt=_slots_taken_on(OuterRef("first")))
        by_daypart = Call.objects.filter(contract=None, face__in=_sold_by_daypart(today, since))
        wanted = {
            call.pk: (call.face, 1, dayparts_touched([], call.face.daypart_starts, call.first, call.first))
            for call in by_daypart.select_related("face")
        }
        is_vacant = Q(contract=None) & (has_slot | ~Exists(taken)) & ~Q(pk__in=_crowded_out(wanted))
        renewals = Contract.objects.filter(renews=OuterRef("contract"))
        renewed = renewals.on_hold() | renewals.filter(status=Contract.Status.BOOKED)
        renewable = renewable_lines(today, since).filter(contract=OuterRef("contract"))
        is_ending = Q(contract__status=Contract.Status.BOOKED) & ~Exists(renewed) & Exists(renewable)
        return self.filter(is_vacant | is_ending, face__is_for_sale=True, last__gte=today)

    def of_rep(self, rep: Rep) -> "CallQuerySet":
        """Their renewals, and whatever one of their accounts is likely to buy."""
        theirs = LikelyBuyer.objects.filter(Q(advertiser__rep=rep) | Q(advertiser__agency__rep=rep))
        return self.filter(Q(contract__rep=rep) | Q(pk__in=theirs.values("call")))

    def in_full(self) -> "CallQuerySet":
        buyers = LikelyBuyer.objects.select_related("advertiser__rep", "advertiser__agency")
        return self.select_related("face", "contract").prefetch_related(models.Prefetch("buyers", buyers))


class Call(models.Model):
    """A face that will be empty, or a contract that is ending. A job rewrites these, with their buyers."""

    face = models.ForeignKey(Face, models.CASCADE, related_name="+", help_text="A contract's dearest.")
    contract = models.ForeignKey(Contract, models.CASCADE, null=True, related_name="+")
    other_faces = models.PositiveIntegerField(default=0, help_text="That end with the contract.")
    first = models.DateField()
    last = models.DateField()
    price = money_field(null=True, help_text="Empty for a price on request.")
    margin = money_field(null=True, help_text="The price, less commission and landlords' shares.")
    chance = models.FloatField(null=True, help_text="That the face sells then, by the price advice.")
    found_at = models.DateTimeField(default=timezone.now, help_text="When the job began to read.")

    objects = CallQuerySet.as_manager()

    class Meta:
        ordering = [F("margin").desc(nulls_last=True), "first", "id"]

    def __str__(self) -> str:
        return f"{self.face}, from {self.first}"

    @property
    def kind(self) -> str:
        return "renewal" if self.contract_id else "vacancy"

    @property
    def to_call(self) -> list["LikelyBuyer"]:
        """Each once, though two may have been merged."""
        return list({each.advertiser_id: each for each in list(self.buyers.all())[::-1]}.values())[::-1]


class LikelyBuyer(models.Model):
    call = models.ForeignKey(Call, models.CASCADE, related_name="buyers")
    advertiser = models.ForeignKey(Advertiser, models.CASCADE, related_name="likely_for")
    share = models.FloatField(
        null=True, help_text="The chance that the face's next buyer, if a known one, is this one."
    )
    reason = models.TextField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.advertiser} for {self.call}"

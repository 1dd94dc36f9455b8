"""Rent goes into the ledger on the days that it is for. What the old system paid is a cost, but not owed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from django.db import transaction
from django.db.models import Max, Min, Q
from django.db.models.functions import Coalesce

from billboards.occupancy.windows import DAY, days_between
from ooh_market.rent.models import LeaseAccrual, RentMonth
from ooh_market.rent.reckoning import NET_MEDIA, LeaseYear, Revenue, lease_years, read_revenue
from ooh_market.sites.models import Lease, today
from waypost.core.batches import batched, giving_way
from waypost.core.money import smallest_unit
from waypost.core.tokens import digest
from waypost.ledger.accruing import Progress, last_accrual
from waypost.ledger.faces import months_between
from waypost.ledger.models import Account, Leg
from waypost.ledger.posting import Accrued, Transfer, restate_all

LEASES_A_TRANSACTION = 100
TERMS = ("landlord_id", "start", "end", "annual_rent", "yearly_rise", "share", "rule", "paid_through")


@last_accrual
def accrue_rent(progress: Progress = lambda _: None) -> None:
    """Through today, on the revenue that the ledger holds."""
    batches = list(batched(Lease.objects.order_by("pk").values_list("pk", flat=True), LEASES_A_TRANSACTION))
    last_leg = Leg.objects.aggregate(last=Max("pk"))["last"] or 0
    news = _new_revenue(last_leg)
    for done, batch in enumerate(giving_way(batches)):
        progress(done / len(batches))
        _accrue(batch, news, last_leg)


def faces_of(lease_ids: list[int]) -> dict[int, list[int]]:
    links = Lease.faces.through.objects.filter(lease__in=lease_ids).order_by("face_id")
    faces = defaultdict(list)
    for lease_id, face_id in links.values_list("lease", "face"):
        faces[lease_id].append(face_id)
    return faces


def _new_revenue(last_leg: int) -> dict[int, date]:
    """By face id, the earliest day whose revenue has changed since rent last accrued."""
    known = LeaseAccrual.objects.aggregate(known=Min("last_leg", default=last_leg))["known"]
    legs = Leg.objects.filter(pk__gt=known, pk__lte=last_leg).values_list("face")
    days = legs.annotate(first=Min(Coalesce("since", "day"), filter=Q(account__in=NET_MEDIA)))
    return {face_id: day for face_id, day in days if day}


@dataclass
class _Stale:
    """A lease whose rent is to be worked out from a day on."""

    lease: Lease
    face_ids: list[int]
    since: date
    through: date

    @property
    def month(self) -> date:
        """The work starts where a month does, from the sums that the month before left."""
        return max(self.since.replace(day=1), self.lease.start)

    @property
    def history_through(self) -> date:
        """History is entered a run of days at a time."""
        return min(self.lease.paid_through or date.min, self.lease.recorded_on)


@transaction.atomic
def _accrue(ids: list[int], news: dict[int, date], last_leg: int) -> None:
    leases = Lease.objects.select_for_update(no_key=True, of=["self"]).select_related("landlord")
    locked, now = list(leases.filter(pk__in=ids).order_by("pk")), today()
    faces, known, stale, marks = faces_of(ids), LeaseAccrual.objects.in_bulk(ids), [], []
    for lease in locked:
        terms = digest(faces[lease.pk], *(getattr(lease, name) for name in TERMS))
        through = min(now, lease.end or now)
        marks.append(LeaseAccrual(lease=lease, terms=terms, through=through, last_leg=last_leg))
        if (before := known.get(lease.pk)) and before.terms == terms:
            changed = [news[pk] for pk in faces[lease.pk] if lease.share and pk in news]
            if (since := min([before.through + DAY, *changed])) <= through:
                stale.append(_Stale(lease, faces[lease.pk], since, through))
        else:
            stale.append(_Stale(lease, faces[lease.pk], date.min, through))
    _restate(stale)
    LeaseAccrual.objects.bulk_create(
        marks, update_conflicts=True, unique_fields=["lease"], update_fields=["terms", "through", "last_leg"]
    )


def _restate(stale: list[_Stale]) -> None:
    by_month: dict[date, list[_Stale]] = defaultdict(list)
    for each in stale:
        by_month[each.since.replace(day=1)].append(each)
    coin = smallest_unit()
    for month, alike in by_month.items():
        stored = RentMonth.objects.filter(lease__in=[each.lease for each in alike])
        carried = dict(
            stored.filter(last=max(month, date.min + DAY) - DAY, year_last__gte=month).values_list(
                "lease", "revenue_so_far"
            )
        )
        sharing = {pk for each in alike if each.lease.share for pk in each.face_ids}
        revenue = read_revenue(sharing, month, max(each.through for each in alike))
        accrued: list[Accrued] = []
        months: list[RentMonth] = []
        for each in alike:
            lease = each.lease
            by_day: dict[date, list[Transfer]] = {}
            revenues = [revenue[pk] if lease.share else Revenue() for pk in each.face_ids]
            so_far = carried.get(lease.pk) or [0] * len(revenues)
            for year in lease_years(lease, each.month, each.through, coin) if revenues else ():
                months += _months(each, year, revenues, so_far, coin, by_day)
                so_far = [0] * len(revenues)
            since = each.since if each.since > each.history_through else month
            accrued.append(Accrued(lease, str(lease), by_day, lease.landlord, since))
        restate_all(accrued)
        stored.filter(first__gte=month).delete()
        RentMonth.objects.bulk_create(months)


def _months(
    stale: _Stale,
    year: LeaseYear,
    revenues: list[Revenue],
    so_far: list[int],
    coin: Decimal,
    by_day: dict[date, list[Transfer]],
) -> Iterator[RentMonth]:
    """The year's stale months. Their transfers go into `by_day`."""
    first, last = max(stale.month, year.first), min(stale.through, year.last)
    paid, history = stale.lease.paid_through or date.min, stale.history_through
    turns = {history}.union(*(each.turns for each in revenues))
    entered_through, rent = first - DAY, year.rent_through(first - DAY, so_far)
    entered = rent.by_face()
    for opens, closes in _periods(first, last, paid):
        # A true-up falls due when its year ends, so the old system has paid none of a year that runs on.
        creditors = [
            Account.PAYABLE if day > paid else Account.OPENING_BALANCES for day in (closes, year.last)
        ]
        before = rent
        for day in days_between(opens, closes):
            so_far = [
                earlier + each.by_day.get(day, 0) for earlier, each in zip(so_far, revenues, strict=True)
            ]
            if day > history or day == closes or day in turns:
                rent, since = year.rent_through(day, so_far), entered_through + DAY
                reached = rent.by_face()
                by_day[day] = [
                    Transfer(
                        Account.RENT,
                        creditor,
                        (now - was) * coin,
                        face_id,
                        since=since if since < day else None,
                    )
                    for creditor, had, has in zip(creditors, entered, reached, strict=True)
                    for face_id, was, now in zip(stale.face_ids, had, has, strict=True)
                    if now != was
                ]
                entered_through, entered = day, reached
        yield RentMonth(
            lease=stale.lease,
            first=opens,
            last=closes,
            year_first=year.first,
            year_last=year.last,
            revenue=(sum(rent.revenue) - sum(before.revenue)) * coin,
            fixed=(rent.fixed - before.fixed) * coin,
            share=(rent.share - before.share) * coin,
            true_up=(rent.true_up - before.true_up) * coin,
            revenue_so_far=so_far,
        )


def _periods(first: date, last: date, paid_through: date) -> Iterator[tuple[date, date]]:
    yield from months_between(first, min(last, paid_through))
    yield from months_between(max(first, paid_through + DAY), last)

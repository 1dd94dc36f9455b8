"""What is about to be lost, and what it is worth."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from functools import cache

from dateutil.relativedelta import relativedelta
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from billboards.inventory.models import Face
from billboards.occupancy.availability import free_slots
from billboards.occupancy.windows import DAY
from ooh_market.advertisers.models import Advertiser
from ooh_market.advice.models import Advice
from ooh_market.calls.models import DAYS_AHEAD, Call, LikelyBuyer, renewable_lines
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.pricing.quotes import PriceList
from ooh_market.pricing.rules import next_start
from ooh_market.recommendations.history import booked_lines
from ooh_market.recommendations.prospects import Wanted, likely_buyers
from ooh_market.rent.reckoning import lease_years
from ooh_market.sites.models import Lease
from ooh_market.sites.restrictions import banned_faces
from waypost.core.money import round_money, smallest_unit
from waypost.learning.results import Progress, no_progress
from waypost.ledger.faces import Profit, profit_by

SHORTEST_GAP, LONGEST_OFFER = 14, 84
BUYERS_A_CALL = 4

Found = list[tuple[Call, list[LikelyBuyer]]]


def find_calls(today: date, progress: Progress = no_progress) -> Found:
    """Unsaved."""
    began, faces = timezone.now(), Face.objects.filter(is_for_sale=True).in_bulk()
    kept = _kept_after_rent(today)
    calls = list(_renewals(faces, kept, today))
    ending = {(call.face.pk, call.first) for call in calls}
    calls += [
        each for each in _vacancies(list(faces.values()), today) if (each.face.pk, each.first) not in ending
    ]
    wanted = [Wanted(call.face, call.first, call.last) for call in calls]
    chances = {
        (advice.face_id, month.first): month.chance
        for advice in Advice.objects.all()
        for month in advice.months
    }
    found = []
    for call, prospects in zip(calls, likely_buyers(wanted, BUYERS_A_CALL, progress), strict=True):
        call.found_at = began
        middle = call.first + (call.last - call.first) / 2
        call.chance = chances.get((call.face.pk, middle.replace(day=1)))
        buyers = [LikelyBuyer(**each._asdict()) for each in prospects]
        if call.contract:
            holder = call.contract.advertiser
            others = [each for each in buyers if each.advertiser != holder][: BUYERS_A_CALL - 1]
            buyers = [LikelyBuyer(advertiser=holder, reason="They have it now"), *others]
        elif call.price is not None:
            agency = buyers[0].advertiser.agency if buyers else None
            net = call.price * (1 - agency.commission_percent / 100 if agency else 1)
            call.margin = round_money(net * kept[call.face.pk])
        found.append((call, buyers))
    return found


@transaction.atomic
def store(found: Found) -> None:
    LikelyBuyer.objects.all().delete()
    Call.objects.all().delete()
    Call.objects.bulk_create([call for call, _ in found], batch_size=500)
    # One may have been merged away meanwhile.
    remaining = set(Advertiser.objects.values_list("pk", flat=True))
    for call, buyers in found:
        for buyer in buyers:
            buyer.call = call
    LikelyBuyer.objects.bulk_create(
        [each for _, buyers in found for each in buyers if each.advertiser_id in remaining], batch_size=500
    )


def _vacancies(faces: list[Face], today: date) -> Iterator[Call]:
    """Each face's first run of days that could be sold, at the card's price for one slot."""
    days = DAYS_AHEAD + max([LONGEST_OFFER, *(face.minimum_days for face in faces)])
    horizon, price_list = today + timedelta(days), PriceList()
    price_list.read(faces, today, horizon)
    for face, slots in zip(faces, free_slots(faces, today, horizon), strict=True):
        is_free = (slots > 0).tobytes()
        shortest, longest = (max(each, face.minimum_days) for each in (SHORTEST_GAP, LONGEST_OFFER))
        opens = 1
        while 0 < (opens := is_free.find(b"\1" * shortest, opens)) <= DAYS_AHEAD:
            first = next_start(face, today + timedelta(opens))
            if (first - today).days == opens:
                length = len(is_free[opens : opens + longest].partition(b"\0")[0])
                last = first + timedelta(length - 1)
                yield Call(face=face, first=first, last=last, price=price_list.quote(face, first, last).price)
                break
            opens = (first - today).days


def _renewals(faces: dict[int, Face], kept: dict[int, Decimal], today: date) -> Iterator[Call]:
    """Contracts in their last days, at what they would bring for as long again at their present prices."""
    horizon = today + timedelta(DAYS_AHEAD)
    running_on = ContractLine.objects.filter(Q(end=None) | Q(end__gt=horizon), contract=OuterRef("contract"))
    # A renewal that was imported, or sold as a new contract, names no earlier one.
    followed = booked_lines().filter(
        face=OuterRef("face"),
        contract__advertiser=OuterRef("contract__advertiser"),
        start__gt=OuterRef("end"),
    )
    lines = booked_lines().filter(~Exists(running_on), ~Exists(followed), pk__in=renewable_lines(today))
    lines = lines.exclude(contract__advertiser__status=Advertiser.Status.DECLINED)
    ending: dict[Contract, list[tuple[ContractLine, date, date]]] = defaultdict(list)
    banned = cache(banned_faces)
    for line in lines.select_related("contract__advertiser"):
        assert line.end
        first, last = line.end + DAY, line.end + DAY + (line.end - line.start)
        if line.face_id in faces and line.face_id not in banned(
            line.contract.advertiser.industry, first, None
        ):
            line.face = faces[line.face_id]
            ending[line.contract].append((line, first, last))
    for contract, its in ending.items():
        line, first, last = max(its, key=lambda each: _price(each[0]) or 0)
        last = min(last, first + timedelta(max(LONGEST_OFFER, line.face.minimum_days) - 1))
        others = len({each.face_id for each, *_ in its}) - 1
        call = Call(face=line.face, contract=contract, other_faces=others, first=first, last=last)
        if prices := [(each, price) for each, *_ in its if (price := _price(each)) is not None]:
            call.price = round_money(sum((price for _, price in prices), Decimal(0)))
            margins = (contract.less_commission(price) * kept[each.face_id] for each, price in prices)
            call.margin = round_money(sum(margins, Decimal(0)))
        yield call


def _price(line: ContractLine) -> Decimal | None:
    return line.basis.agreed(line.start, line.end) if line.price_period and line.end else line.price


def _kept_after_rent(today: date) -> dict[int, Decimal]:
    """By face: what is left of one more sale. Fixed rent is owed either way, so only a share counts."""
    kept: dict[int, Decimal] = defaultdict(lambda: Decimal(1))
    earned, coin = profit_by("face_id", today - relativedelta(years=1), today), smallest_unit()
    for lease in Lease.objects.filter(share__gt=0).prefetch_related("faces"):
        year = next(lease_years(lease, today, today + timedelta(DAYS_AHEAD), coin), None)
        revenue = sum(earned.get(face.pk, Profit()).revenue for face in lease.faces.all())
        # Under "the greater of the two", the share is paid only once it passes the rent.
        if year and (not lease.is_trued_up or revenue * lease.share / 100 >= year.annual_rent * coin):
            for face in lease.faces.all():
                kept[face.pk] -= lease.share / 100
    return kept

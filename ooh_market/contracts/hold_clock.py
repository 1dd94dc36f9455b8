"""How long a hold lasts. An advertiser gets one renewal's worth of days, however it comes by them."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, timedelta

from django.utils import timezone

from ooh_market.contracts.models import Contract, ContractLine, FirstHold
from waypost.accounts.models import User
from waypost.core.models import Installation

OWN_RENEWALS = 1
REMEMBERED_FOR = timedelta(days=30)


def next_expiry(contract: Contract, lines: Sequence[ContractLine], by: User | None) -> datetime:
    """When a hold that is taken or renewed now would end. It is past if the advertiser has had its days.

    The days count from when it first held any of these faces for these dates, in this plan or another.
    """
    now, length = timezone.now(), timedelta(days=Installation.current().hold_days)
    longest = length * (1 + OWN_RENEWALS)
    remembered = FirstHold.objects.filter(advertiser=contract.advertiser_id)
    remembered.filter(at__lt=now - longest - REMEMBERED_FOR).delete()
    by_face: dict[int, list[FirstHold]] = defaultdict(list)
    for earlier in remembered.all():
        by_face[earlier.face_id].append(earlier)
    since, new = now, []
    for line in lines:
        alike = [each for each in by_face[line.face_id] if _overlap(each, line)]
        at = min((each.at for each in alike), default=now)
        since = min(since, at)
        if not any((each.start, each.end) == (line.start, line.end) for each in alike):
            days = {"start": line.start, "end": line.end}
            new.append(FirstHold(advertiser_id=contract.advertiser_id, face_id=line.face_id, at=at, **days))
    FirstHold.objects.bulk_create(new)
    return now + length if by and by.is_staff else min(now + length, since + longest)


def forget(contract: Contract) -> None:
    """Once the faces are bought, holding more of them starts afresh."""
    FirstHold.objects.filter(
        advertiser=contract.advertiser_id, face__in=contract.lines.values("face")
    ).delete()


def _overlap(earlier: FirstHold, line: ContractLine) -> bool:
    return earlier.start <= (line.end or date.max) and line.start <= (earlier.end or date.max)

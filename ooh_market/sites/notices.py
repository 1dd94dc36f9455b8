"""Dates that must not be missed. Each reaches Today three times and when it passes, until it is put by."""

from datetime import timedelta
from decimal import Decimal
from typing import Any

from dateutil.relativedelta import relativedelta
from django.db import transaction
from django.db.models import DateField, F, Q, QuerySet
from django.db.models.functions import Cast
from django.utils.formats import date_format

from ooh_market.sites.models import Cost, Lease, Permit, today
from waypost.core.money import round_money
from waypost.errors import Refusal

DAYS_AHEAD = (180, 90, 30, -1)
LEASE_FORGOTTEN_AFTER = timedelta(days=90)


def leases_to_see() -> QuerySet[Lease]:
    notice = _is_due("notice_by") & Q(notice_by__gte=today())
    end = _is_due("end") & Q(end__gte=today() - LEASE_FORGOTTEN_AFTER)
    return Lease.objects.filter(notice | end).select_related("landlord").order_by("end", "pk")


def permits_to_see() -> QuerySet[Permit]:
    return Permit.objects.filter(_is_due("expires")).order_by("expires", "pk")


def _is_due(field: str) -> Q:
    """It has come within one of `DAYS_AHEAD` since it was last seen."""
    due = Q(pk__in=[])
    for ahead in map(timedelta, DAYS_AHEAD):
        unseen = Q(seen_on=None) | Q(**{f"{field}__gt": Cast(F("seen_on") + ahead, DateField())})
        due |= Q(**{f"{field}__lte": today() + ahead}) & unseen
    return due


def next_date(record: Lease | Permit) -> str:
    """Such as “ends on May 3, 2027”."""
    if isinstance(record, Lease) and record.notice_by and record.notice_by >= today():
        return f"notice by {date_format(record.notice_by)}"
    last = record.end if isinstance(record, Lease) else record.expires
    return f"{'ended' if last < today() else 'ends'} on {date_format(last)}" if last else "has no end"


def put_by(records: QuerySet[Any]) -> int:
    return records.update(seen_on=today())


@transaction.atomic
def renew_permit(permit: Permit) -> None:
    """For another year. Its fee becomes a cost today, shared equally among its faces."""
    permit.refresh_from_db(from_queryset=Permit.objects.select_for_update())
    if not permit.expires:
        raise Refusal(f"{permit} has no last day, so it needs no renewal.")
    permit.expires += relativedelta(years=1)
    permit.save()
    faces, entered = list(permit.faces.all()), Decimal(0)
    for count, face in enumerate(faces if permit.annual_fee else [], 1):
        part = round_money(permit.annual_fee * count / len(faces)) - entered
        Cost.objects.create(face=face, amount=part, kind="permit", reference=permit.code)
        entered += part

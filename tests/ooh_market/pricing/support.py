from decimal import Decimal

from rest_framework.test import APIClient

from ooh_market.pricing import dating
from ooh_market.pricing.cards import rates_of
from ooh_market.pricing.models import DatedRate, Floor
from tests.factories import day
from waypost.api.models import ApiKey


def _set(model, face, amount, first, last):
    dating.store(
        model, [dating.Setting(face, day(first), None if last is None else day(last), Decimal(amount))]
    )
    return face


def rated(face, amount, first, last=None):
    return _set(DatedRate, face, amount, first, last)


def floored(face, amount, first=0, last=None):
    return _set(Floor, face, amount, first, last)


def card(face, first=0, last=99, of=rates_of):
    """Each amount, by the day from which it holds."""
    face.refresh_from_db()
    return {(span.first - day(0)).days: span.amount for span in of([face], day(first), day(last))[face.pk]}


def with_key(owner, *scopes):
    secret = ApiKey(name="Tests", scopes=list(scopes), created_by=owner).issue()
    return APIClient(headers={"Authorization": f"Bearer {secret}"})

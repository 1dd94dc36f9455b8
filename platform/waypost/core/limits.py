"""Rate limits, counted in the database so that all processes share them."""

import time
from datetime import UTC, datetime

from allauth.account.adapter import get_adapter
from django.db.models import F
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from waypost.core.models import RateCounter


def within_limit(key: str, limit: int, seconds: int) -> bool:
    """Count one use of `key`, and say whether it is among the first `limit` of this period."""
    ends = (int(time.time()) // seconds + 1) * seconds
    digest = salted_hmac("rate limit", f"{key}:{ends}", algorithm="sha256").hexdigest()  # keys hold addresses
    counter = RateCounter.objects.filter(pk=digest)
    uses = counter.values_list("uses", flat=True).first()
    if uses is None:
        first = RateCounter(digest=digest, expires_at=datetime.fromtimestamp(ends, UTC))
        RateCounter.objects.bulk_create([first], ignore_conflicts=True)
    elif uses >= limit:
        return False  # without writing, so that a flood holds up no other writer
    # One statement tests and counts, so callers who race cannot all take the last use.
    return counter.filter(uses__lt=limit).update(uses=F("uses") + 1) == 1


def forget_ended_periods() -> None:
    RateCounter.objects.filter(expires_at__lt=timezone.now()).delete()


def client_address(request: HttpRequest) -> str:
    """The caller's IP address, looking past as many proxies as the installation trusts."""
    return get_adapter().get_client_ip(request)

"""Rate limits, counted in the cache that all processes share."""

import time

from allauth.account.adapter import get_adapter
from django.core.cache import cache
from django.http import HttpRequest


def within_limit(key: str, limit: int, seconds: int) -> bool:
    """Count one use of `key`, and say whether it is among the first `limit` of this period.

    Uses that come in the same instant may count as one: a lock on every request would cost more than they do.
    """
    counter = f"limit:{key}:{int(time.time() // seconds)}"
    uses = cache.get(counter, 0) + 1
    if uses <= limit:
        cache.set(counter, uses, seconds)
    return uses <= limit


def client_address(request: HttpRequest) -> str:
    """The caller's IP address, looking past as many proxies as the installation trusts."""
    return get_adapter().get_client_ip(request)

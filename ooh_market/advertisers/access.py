"""Who may use the portal."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase

from ooh_market.advertisers.models import Advertiser
from waypost.accounts.models import User


def advertiser_view(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Call `view(request, advertiser, ...)` for a signed-in user of an advertiser.

    The view must reach every record through that advertiser, never by id alone.
    """

    @login_required
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        advertiser = Advertiser.objects.filter(memberships__user=request.user.pk).first()
        if advertiser is None or advertiser.status == Advertiser.Status.DECLINED:
            raise PermissionDenied
        return view(request, advertiser, **arguments)

    return guarded


def signed_in_user(request: HttpRequest) -> User:
    """For a view that has already turned strangers away."""
    return cast(User, request.user)

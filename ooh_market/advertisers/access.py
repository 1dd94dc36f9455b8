"""Who may use the portal."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from ooh_market.advertisers.models import Advertiser
from waypost.accounts.models import User

CLIENT = "portal_client"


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


def for_client(view: Callable[..., Any]) -> Callable[..., Any]:
    """For a view that shops. An agency's user does so for one of its clients, and first chooses which."""

    @wraps(view)
    def shop(request: HttpRequest, account: Advertiser, **arguments: Any) -> HttpResponseBase:
        advertiser = _chosen_client(request, account) if account.is_agency else account
        if advertiser is None:
            return redirect("portal:clients")
        request.shopper = advertiser  # type: ignore[attr-defined]
        return view(request, advertiser, **arguments)

    return shop


def clients_of(agency: Advertiser) -> QuerySet[Advertiser]:
    return agency.clients.exclude(status=Advertiser.Status.DECLINED)


def choose_client(request: HttpRequest, client_id: int) -> None:
    request.session[CLIENT] = client_id


def _chosen_client(request: HttpRequest, agency: Advertiser) -> Advertiser | None:
    """A form names the client that its page was for, since another tab may have chosen another."""
    chosen = str(request.POST.get("client") or request.session.get(CLIENT, ""))
    client = clients_of(agency).filter(pk=chosen).first() if re.fullmatch("[0-9]{1,18}", chosen) else None
    if client:
        client.bought_through = agency
        if client.pk != request.session.get(CLIENT):
            choose_client(request, client.pk)
    return client


def signed_in_user(request: HttpRequest) -> User:
    """For a view that has already turned strangers away."""
    return cast(User, request.user)

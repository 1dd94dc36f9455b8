"""What the portal's buttons share."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from ooh_market.advertisers.access import advertiser_view
from ooh_market.advertisers.models import Advertiser
from waypost.core.limits import within_limit
from waypost.errors import Refusal

ACTIONS_A_MINUTE = 60
REFUSED, LONGEST_KEPT = "portal_refused", 5000
Form = TypeVar("Form", bound=forms.BaseForm)


def portal_action(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponseBase]:
    """An advertiser's POST. A refusal is shown on the page that it came from."""

    @wraps(view)
    def act(request: HttpRequest, advertiser: Advertiser, **arguments: Any) -> HttpResponse:
        try:
            if not within_limit(f"portal:{advertiser.pk}", ACTIONS_A_MINUTE, 60):
                raise Refusal("That is too many changes at once. Try again in a minute.")
            return view(request, advertiser, **arguments)
        except Refusal as refusal:
            messages.error(request, str(refusal))
            request.session[REFUSED] = [request.path, request.POST.urlencode()[:LONGEST_KEPT]]
            return back(request)

    return require_POST(advertiser_view(act))


def typed_for(request: HttpRequest, action: str, *arguments: int) -> QueryDict | None:
    """What was just sent to that action and refused, so that its form can show it again."""
    if request.session.get(REFUSED, [""])[0] == reverse(action, args=arguments):
        return QueryDict(request.session.pop(REFUSED)[1])
    return None


def back(request: HttpRequest, fragment: str = "") -> HttpResponse:
    address = request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(address, request.get_host()):
        address = reverse("portal:home")
    return redirect(address + fragment)


def checked(form: Form) -> Form:
    if not form.is_valid():
        raise Refusal(first_error(form))
    return form


def first_error(form: forms.BaseForm) -> str:
    if not form.is_bound:
        return "Fill in the form first."
    name, errors = next(iter(form.errors.items()))
    return f"{form[name].label}: {errors[0]}" if name in form.fields else str(errors[0])

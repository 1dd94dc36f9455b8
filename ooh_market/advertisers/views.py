from typing import Any

from allauth.account.utils import perform_login
from allauth.account.views import SignupView
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse, reverse_lazy
from django.views.decorators.http import require_http_methods, require_safe

from ooh_market.advertisers import joining
from ooh_market.advertisers.access import advertiser_view, choose_client, clients_of, signed_in_user
from ooh_market.advertisers.actions import checked, portal_action, typed_for
from ooh_market.advertisers.forms import (
    AddressForm,
    AdvertiserSignupForm,
    BusinessForm,
    InviteForm,
    PasswordForm,
)
from ooh_market.advertisers.models import Advertiser
from waypost.core.limits import client_address, within_limit
from waypost.core.submissions import repeatable
from waypost.errors import Refusal

HOUR = 3600
TRIES_AN_HOUR, INVITATIONS_AN_HOUR = 20, 10
shows_a_form = require_http_methods(["GET", "HEAD", "POST"])


class AdvertiserSignupView(SignupView):
    template_name = "portal/sign_up.html"
    success_url = reverse_lazy("portal:home")

    def get_form_class(self) -> Any:
        return AdvertiserSignupForm


@shows_a_form
def sign_up(request: HttpRequest) -> HttpResponseBase:
    if _is_over_limit(request):
        return render(request, "portal/slow_down.html", status=429)
    if not request.user.is_authenticated:
        return AdvertiserSignupView.as_view()(request)
    if hasattr(request.user, "membership"):
        return redirect("portal:home")
    form = BusinessForm(request.POST or None)
    try:
        if form.is_valid():
            joining.sign_up(request.user, form.advertiser())
            return redirect("portal:home")
    except Refusal as refusal:
        form.add_error(None, str(refusal))
    return render(request, "portal/sign_up.html", {"form": form})


@shows_a_form
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    if _is_over_limit(request):
        return render(request, "portal/slow_down.html", status=429)
    if not (invited := joining.open_invitations(token).first()):
        return render(request, "portal/invitation.html", status=404)
    form = PasswordForm(request.POST or None)
    try:
        if request.method == "POST" and request.user.is_authenticated:
            joining.accept_as(request.user, invited)
            return redirect("portal:home")
        if form.is_valid():
            user = joining.accept_with_new_account(invited, form.cleaned_data["password"])
            return perform_login(request, user, redirect_url=reverse("portal:home"))
    except Refusal as refusal:
        messages.error(request, str(refusal))
    has_account = joining.accounts_at(invited.email).exists()
    return render(
        request, "portal/invitation.html", {"invited": invited, "form": form, "has_account": has_account}
    )


@require_safe
@advertiser_view
def account(request: HttpRequest, advertiser: Advertiser) -> HttpResponse:
    context = {
        "advertiser": advertiser,
        "memberships": advertiser.memberships.select_related("user").order_by("pk"),
        "removable": joining.removable_by(signed_in_user(request)),
        "address_form": AddressForm(typed_for(request, "portal:change_address"), instance=advertiser),
        "invite_form": InviteForm(typed_for(request, "portal:invite")),
    }
    return render(request, "portal/account.html", context)


@require_safe
@advertiser_view
def clients(request: HttpRequest, advertiser: Advertiser) -> HttpResponse:
    page = Paginator(clients_of(advertiser), 50).get_page(request.GET.get("page"))
    return render(request, "portal/clients.html", {"page": page})


@portal_action
@repeatable
def act_for(request: HttpRequest, advertiser: Advertiser, pk: int) -> HttpResponse:
    choose_client(request, get_object_or_404(clients_of(advertiser), pk=pk).pk)
    return redirect("portal:home")


@portal_action
def change_address(request: HttpRequest, advertiser: Advertiser) -> HttpResponse:
    checked(AddressForm(request.POST, instance=advertiser))
    advertiser.save(update_fields=["postal_address"])
    messages.success(request, "The address is saved.")
    return redirect("portal:account")


@portal_action
def invite(request: HttpRequest, advertiser: Advertiser) -> HttpResponse:
    email = checked(InviteForm(request.POST)).cleaned_data["email"]
    if not within_limit(f"invitations:{advertiser.pk}", INVITATIONS_AN_HOUR, HOUR):
        raise Refusal("That is too many invitations at once. Try again in an hour.")
    joining.invite(advertiser, email)
    messages.success(request, f"We sent an invitation to {email}.")
    return redirect("portal:account")


@portal_action
def withdraw_invitation(request: HttpRequest, advertiser: Advertiser, pk: int) -> HttpResponse:
    get_object_or_404(advertiser.invitations, pk=pk).delete()
    return redirect("portal:account")


@portal_action
def remove_user(request: HttpRequest, advertiser: Advertiser, pk: int) -> HttpResponse:
    user = signed_in_user(request)
    joining.remove_colleague(get_object_or_404(advertiser.memberships.exclude(user=user), pk=pk), by=user)
    return redirect("portal:account")


def _is_over_limit(request: HttpRequest) -> bool:
    return request.method == "POST" and not within_limit(
        f"joining:{client_address(request)}", TRIES_AN_HOUR, HOUR
    )

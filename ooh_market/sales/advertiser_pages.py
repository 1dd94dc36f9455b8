from typing import Any

from allauth.account.models import EmailAddress
from django.contrib import admin
from django.db.models import Exists, Func, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.html import format_html

from billboards.rules.forms import CATEGORY_SOURCES
from ooh_market.advertisers import joining
from ooh_market.advertisers.access import signed_in_user
from ooh_market.advertisers.forms import InviteForm, MergeForm
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.flights import update_flights
from ooh_market.contracts.models import Contract
from ooh_market.sales import review
from waypost.core.console import Entry, Menu, RecordAdmin, asks_first, attempt, page, render_page

CATEGORY_SOURCES.append(lambda: Advertiser.objects.order_by().values_list("industry", flat=True).distinct())


@admin.register(Advertiser)
class AdvertiserAdmin(RecordAdmin):
    menu = Menu(Entry.ADVERTISERS, 10)
    introduction = "They sign up in the portal, come with imported contracts, or are added here."
    list_display = ["name", "industry", "status", "confirmed", "contract_count", "access"]
    list_filter = ["status", "signed_up", "industry"]
    search_fields = ["name", "memberships__user__email"]
    fields = [("name", "industry"), "postal_address", ("latitude", "longitude"), ("status", "access")]
    readonly_fields = ["status", "access"]
    actions = ["approve", "decline"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Advertiser]:
        confirmed = EmailAddress.objects.filter(user__membership__advertiser=OuterRef("pk"), verified=True)
        advertisers = super().get_queryset(request).order_by("name")
        # A subquery runs for the rows that are shown; a join would count every advertiser's contracts.
        contracts = Contract.objects.filter(advertiser=OuterRef("pk")).order_by()
        contract_count = contracts.annotate(count=Func("pk", function="COUNT")).values("count")
        return advertisers.annotate(contract_count=Subquery(contract_count), confirmed=Exists(confirmed))

    def save_model(self, request: HttpRequest, obj: Advertiser, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if {"name", "industry"} & set(form.changed_data):
            update_flights(obj)

    @admin.display(boolean=True, description="Confirmed address", ordering="confirmed")
    def confirmed(self, advertiser: Any) -> bool:
        return advertiser.confirmed

    @admin.display(description="Plans and contracts", ordering="contract_count")
    def contract_count(self, advertiser: Any) -> int:
        return advertiser.contract_count

    def access(self, advertiser: Advertiser) -> str:
        if not advertiser.pk:
            return "Save it, then invite its users."
        address = reverse("admin:advertiser_access", args=[advertiser.pk])
        return format_html('<a class="text-primary-600" href="{}">Approval, users and merging</a>', address)

    @admin.action(description="Approve", permissions=["change"])
    def approve(self, request: HttpRequest, advertisers: QuerySet[Advertiser]) -> None:
        attempt(request, lambda: list(map(review.approve, advertisers)), "They are approved.")

    @admin.action(description="Decline, and free what they hold", permissions=["change"])
    @asks_first("Their users are told and shut out, and others can book the faces that they hold.")
    def decline(self, request: HttpRequest, advertisers: QuerySet[Advertiser]) -> None:
        by = signed_in_user(request)
        attempt(request, lambda: [review.decline(each, by=by) for each in advertisers], "They are declined.")


@page("advertisers/<int:pk>/", permission="ooh_market.view_advertiser")
def advertiser_access(request: HttpRequest, pk: int) -> HttpResponse:
    advertiser, posted = get_object_or_404(Advertiser, pk=pk), request.POST
    invite = InviteForm(posted if "invite" in posted else None)
    merge = MergeForm(posted if "merge" in posted else None)
    if invite.is_valid():
        email = invite.cleaned_data["email"]
        attempt(
            request, lambda: joining.invite(advertiser, email), f"An invitation is on its way to {email}."
        )
    elif merge.is_valid():
        into = merge.cleaned_data["into"]
        if attempt(request, lambda: review.merge(advertiser, into), f"{advertiser} is now part of {into}."):
            pk = into.pk
    elif "approve" in posted:
        attempt(request, lambda: review.approve(advertiser), f"{advertiser} is approved.")
    elif "decline" in posted:
        attempt(request, lambda: review.decline(advertiser, by=signed_in_user(request)), "It is declined.")
    elif "remove" in posted:
        attempt(
            request, advertiser.memberships.filter(user__email=posted["remove"]).delete, "Access is removed."
        )
        advertiser.invitations.filter(email=posted["remove"]).delete()
    else:
        return render_page(
            request,
            "ooh_market/sales/advertiser.html",
            advertiser.name,
            advertiser=advertiser,
            memberships=advertiser.memberships.select_related("user"),
            namesakes=Advertiser.objects.filter(name__iexact=advertiser.name).exclude(pk=pk),
            invite=invite,
            merge=merge,
            may_change=request.user.has_perm("ooh_market.change_advertiser"),
        )
    return redirect("admin:advertiser_access", pk)

"""Impression campaigns as staff sell and follow them."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from billboards.guarantees.models import GuaranteePolicy, Outlook
from billboards.inventory.models import Face
from billboards.inventory.pickers import SCREENS
from ooh_market.advertisers.access import signed_in_user
from ooh_market.advertisers.actions import checked
from ooh_market.campaigns.forms import StaffBriefForm, TakeForm
from ooh_market.campaigns.offers import GREATEST_GOAL, LEAST_GOAL
from ooh_market.campaigns.progress import Progress, at_risk, campaigns
from ooh_market.campaigns.selling import change_campaign, hold_campaign
from ooh_market.contracts import approvals
from ooh_market.contracts.models import Contract
from ooh_market.contracts.totals import total_up
from ooh_market.pricing.models import CpmRate
from waypost.accounts.models import User
from waypost.core.console import Entry, Menu, page, render_page
from waypost.core.forms import DayField
from waypost.core.settings_admin import SettingsAdmin
from waypost.core.steps import Step, Steps
from waypost.errors import Refusal

PAGE_SIZE = 25
STEPS = Steps("admin:campaign_page")


admin.site.register(GuaranteePolicy, SettingsAdmin)


@page(
    "campaigns/",
    permission="ooh_market.view_contract",
    menu=Menu(Entry.CONTRACTS, 15, "Impression campaigns"),
)
def campaign_list(request: HttpRequest) -> HttpResponse:
    only_at_risk = "at_risk" in request.GET
    contracts = (at_risk() if only_at_risk else campaigns()).select_related("advertiser")
    its_page = Paginator(contracts.prefetch_related("lines"), PAGE_SIZE).get_page(request.GET.get("page"))
    outlooks = Outlook.objects.in_bulk([each.campaign_key for each in its_page if each.is_booked])
    rows = [
        (each, total_up(list(each.lines.all()), each.tax_percent), outlooks.get(each.campaign_key))
        for each in its_page
    ]
    context = {
        "page": its_page,
        "rows": rows,
        "only_at_risk": only_at_risk,
        "has_rates": CpmRate.objects.exists(),
    }
    return render_page(request, "ooh_market/campaigns/list.html", "Impression campaigns", **context)


@page("campaigns/new/", permission="ooh_market.change_contract")
def campaign_offer(request: HttpRequest) -> HttpResponse:
    form = StaffBriefForm(request.POST or request.GET)
    advertiser = form.cleaned_data["advertiser"] if form.is_valid() else None
    if advertiser and request.method == "POST":
        try:
            terms = checked(TakeForm(request.POST)).cleaned_data
            held = hold_campaign(advertiser, form.brief(), **terms, by=signed_in_user(request))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        else:
            done = (
                approvals.ASKED
                if held.is_draft
                else "The impressions are held. Accept the hold to book them."
            )
            messages.success(request, done)
            return redirect("admin:contract_page", held.pk)
    context = form.context(form.offer_to(advertiser) if advertiser else None)
    return render_page(request, "ooh_market/campaigns/console_offer.html", "Sell impressions", **context)


@page("campaigns/<int:pk>/", permission="ooh_market.view_contract")
def campaign_page(request: HttpRequest, pk: int) -> HttpResponse:
    contract = get_object_or_404(campaigns(), pk=pk)

    def render(**steps: Any) -> HttpResponse:
        context = {"contract": contract, "progress": Progress(contract), **steps}
        return render_page(
            request, "ooh_market/campaigns/console_report.html", f"Campaign {contract}", **context
        )

    return STEPS.respond(request, contract, render)


@STEPS.add(
    "Change the campaign",
    text="Fill in what should change. The CPM stays, and a change that could not be delivered is refused.",
)
class ChangeCampaign(Step[Contract]):
    last = DayField(label="New last day", required=False)
    added = forms.ModelMultipleChoiceField(
        Face.objects.screens(), label="More screens", required=False, widget=SCREENS.several()
    )
    goal = forms.IntegerField(label="New goal", required=False, min_value=LEAST_GOAL, max_value=GREATEST_GOAL)

    @classmethod
    def suits(cls, record: Contract) -> bool:
        return record.is_booked

    def take(self, by: User) -> None:
        if approvals.take_or_ask(partial(change_campaign, self.record, by=by, **self.cleaned_data)):
            self.done = approvals.ASKED

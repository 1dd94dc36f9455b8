from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from billboards.inventory.models import Face
from ooh_market.advertisers.access import signed_in_user
from ooh_market.advertisers.actions import checked
from ooh_market.advertisers.models import Rep
from ooh_market.calls.drafting import draft_proposal, drafts
from ooh_market.calls.models import DAYS_AHEAD, Call, CallQuerySet, LikelyBuyer
from waypost.core.console import Entry, Menu, page, render_page
from waypost.errors import Refusal
from waypost.jobs.models import Job
from waypost.jobs.queue import enqueue

CALLS_A_PAGE = 20


class FilterForm(forms.Form):
    q = forms.CharField(label="Face or area", required=False, max_length=200, widget=forms.SearchInput)
    kind = forms.ChoiceField(
        label="Kind", required=False, choices=[("", "All"), ("vacancy", "Vacancies"), ("renewal", "Renewals")]
    )
    rep = forms.ModelChoiceField(Rep.objects.all(), required=False, empty_label="Everyone")

    def calls(self) -> CallQuerySet:
        if not self.is_valid():
            return Call.objects.none()
        calls = Call.objects.open().filter(face__in=Face.objects.matching(self.cleaned_data["q"]))
        if kind := self.cleaned_data["kind"]:
            calls = calls.filter(contract__isnull=kind == "vacancy")
        return calls.of_rep(rep) if (rep := self.cleaned_data["rep"]) else calls


class DraftForm(forms.Form):
    buyer = forms.ModelChoiceField(
        LikelyBuyer.objects.all(),
        error_messages={"invalid_choice": "The list has been worked out again since you saw it."},
    )


@page("proposals/calls/", permission="ooh_market.view_call", menu=Menu(Entry.PROPOSALS, 40, "Call list"))
def call_list(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return _act(request)
    own = getattr(request.user, "rep", None)
    filters = FilterForm({"rep": own and own.pk} | request.GET.dict())
    listed = Paginator(filters.calls().in_full(), CALLS_A_PAGE).get_page(request.GET.get("page"))
    begun = drafts(list(listed))
    return render_page(
        request,
        "ooh_market/calls/calls.html",
        "Call list",
        filters=filters,
        page=listed,
        rows=[
            (call, [(buyer, begun.get((call.pk, buyer.advertiser_id))) for buyer in call.to_call])
            for call in listed
        ],
        days_ahead=DAYS_AHEAD,
        job=Job.objects.filter(kind="find_prospects").first(),
    )


def _act(request: HttpRequest) -> HttpResponse:
    try:
        if "buyer" in request.POST:
            buyer = checked(DraftForm(request.POST)).cleaned_data["buyer"]
            plan = draft_proposal(buyer.call, buyer.advertiser, by=signed_in_user(request))
            return redirect("admin:contract_page", plan.pk)
        enqueue("find_prospects", created_by=request.user)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect(request.get_full_path())

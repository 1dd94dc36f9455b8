"""The billing run: a page of draft invoices, and issuing some or all of them."""

from datetime import date
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from ooh_market.billing import previews
from ooh_market.billing.drafts import draft_invoices
from ooh_market.billing.invoicing import issue_invoices, numbers_of
from ooh_market.billing.sources import Due, issue_dues, other_dues
from ooh_market.contracts.models import Contract
from waypost.core.console import Entry, Menu, page, render_page
from waypost.core.forms import DayField
from waypost.core.models import Installation
from waypost.core.searching import search
from waypost.jobs.dispatch import worker_is_alive
from waypost.jobs.queue import enqueue

PAGE_SIZE = 25
ISSUED_AT_ONCE = PAGE_SIZE  # more than this go to a job, which shows its progress


class RunForm(forms.Form):
    through = DayField(label="Bill through")
    q = forms.CharField(label="Contract or advertiser", required=False, widget=forms.SearchInput)

    def clean_through(self) -> date:
        if self.cleaned_data["through"] > Installation.current().today():
            raise forms.ValidationError("Nothing is billed before it is due, so pick today or earlier.")
        return self.cleaned_data["through"]


@page("billing/", permission="ooh_market.view_invoice", menu=Menu(Entry.BILLING, 20, "Billing run"))
def billing_run(request: HttpRequest) -> HttpResponse:
    asked: dict[str, Any] = {"through": previews.usual_through()} | request.GET.dict()
    if asked["through"] == "today":
        asked["through"] = Installation.current().today()
    form = RunForm(asked)
    render = partial(render_page, request, "ooh_market/billing/run.html", "Billing run", form=form)
    if not form.is_valid():
        return render()
    through = form.cleaned_data["through"]
    if "again" in request.POST:
        previews.start_afresh(through)
        return redirect(request.get_full_path())

    preview = previews.read_preview(through, _matching(form.cleaned_data["q"]))
    nets = preview.nets if preview else {}
    billable = [pk for pk, net in nets.items() if net is not None]
    others = other_dues(through, form.cleaned_data["q"]) if preview else []
    if request.method == "POST":
        chosen = _chosen(request, [*map(str, billable), *(each.key for each in others)])
        contract_ids = [pk for pk in billable if str(pk) in chosen]
        return _issue(request, contract_ids, [each for each in others if each.key in chosen], through)

    context: dict[str, Any] = {"preview": preview, "others": others}
    if preview is None or preview.is_stale:
        context |= {"job": previews.ask_for_preview(through), "has_worker": worker_is_alive()}
    credited = {pk for pk, net in nets.items() if net and net < 0}
    in_order = sorted(credited) + [pk for pk in nets if pk not in credited]
    its_page = Paginator(in_order, PAGE_SIZE).get_page(request.GET.get("page"))
    drafts = sorted(draft_invoices(through, its_page), key=lambda draft: draft.contract.pk not in credited)
    net = sum(filter(None, nets.values())) + sum(each.net for each in others)
    return render(page=its_page, drafts=drafts, net=net, billable=len(billable) + len(others), **context)


def _matching(words: str) -> set[int] | None:
    searched = ["reference", "name", "advertiser__name", "agency__name"]
    return (
        set(search(Contract.objects.all(), searched, words).values_list("pk", flat=True)) if words else None
    )


def _chosen(request: HttpRequest, keys: list[str]) -> set[str]:
    ticked = set(request.POST.getlist("contract"))
    if "all" in request.POST:
        unticked = set(request.POST.getlist("shown")) - ticked
        return set(keys) - unticked
    return set(keys) & ticked


def _issue(request: HttpRequest, contract_ids: list[int], others: list[Due], through: date) -> HttpResponse:
    if not (contract_ids or others):
        messages.warning(request, "Nothing was issued: no ticked contract is still in the run.")
        return redirect(request.get_full_path())
    if len(contract_ids) > ISSUED_AT_ONCE:
        if invoices := issue_dues(others):
            messages.success(request, f"Issued {numbers_of(invoices)}. This job issues the contracts'.")
        job = enqueue(
            "issue_invoices", created_by=request.user, through=through.isoformat(), contract_ids=contract_ids
        )
        return redirect("admin:jobs_job_change", job.pk)
    if not (invoices := issue_invoices(contract_ids, through) + issue_dues(others)):
        messages.warning(request, "Nothing was issued: no ticked contract has anything left to bill.")
        return redirect(request.get_full_path())
    messages.success(request, f"Issued {numbers_of(invoices)}.")
    return redirect("admin:ooh_market_invoice_changelist")

"""Pacing, and a contract's delivery."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from billboards.delivery.models import DeliveryPolicy
from billboards.delivery.pacing import extra_plays
from ooh_market.contracts.models import Contract
from ooh_market.fulfilment.pace_warnings import checks_behind, last_checked, line_paces, lines_on_screens
from ooh_market.fulfilment.report_page import report_response
from waypost.core.console import Entry, Menu, page, render_page
from waypost.core.models import Installation

PAGE_SIZE = 50


class PacingForm(forms.Form):
    q = forms.CharField(label="Contract, advertiser or screen", required=False, widget=forms.SearchInput)


@page("pacing/", permission="billboards.view_dailydelivery", menu=Menu(Entry.DELIVERY, 10, "Pacing"))
def pacing(request: HttpRequest) -> HttpResponse:
    form, policy = PacingForm(request.GET), DeliveryPolicy.current()
    line_ids = lines_on_screens(form.cleaned_data["q"]) if form.is_valid() else []
    its_page = Paginator(line_ids, PAGE_SIZE).get_page(request.GET.get("page"))
    paired = line_paces(its_page)
    extras = extra_plays([pace for _, pace in paired], Installation.current().today())
    rows = [
        (line, pace, pace.is_under(policy.warning_percent), extras.get(pace.flight.pk, 0))
        for line, pace in paired
    ]
    return render_page(
        request,
        "ooh_market/fulfilment/pacing.html",
        "Pacing",
        form=form,
        page=its_page,
        rows=rows,
        policy=policy,
        behind=checks_behind().count(),
        checked_at=last_checked(),
    )


@page("delivery/<int:pk>/", permission="billboards.view_dailydelivery")
def contract_delivery(request: HttpRequest, pk: int) -> Any:
    contract = get_object_or_404(Contract, pk=pk)

    def render(context: dict[str, Any]) -> HttpResponse:
        return render_page(
            request, "ooh_market/fulfilment/console_delivery.html", f"Delivery of {contract}", **context
        )

    return report_response(request, contract, render)

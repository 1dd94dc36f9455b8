"""Finance's pages: the billing run, pacing, and a contract's delivery."""

from datetime import date
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from billboards.delivery.models import DeliveryPolicy
from billboards.delivery.pacing import catch_up_plays
from billboards.delivery.promise import DAY
from ooh_market.billing.documents import invoice_pdf
from ooh_market.billing.drafts import draft_invoices
from ooh_market.billing.forms import ThroughForm
from ooh_market.billing.invoicing import issue_invoice
from ooh_market.billing.models import Invoice
from ooh_market.billing.pace_warnings import line_paces
from ooh_market.billing.report_page import report_response
from ooh_market.contracts.models import Contract
from waypost.core.console import Menu, Section, attempt, page, render_page
from waypost.core.models import Installation
from waypost.core.pdf import pdf_response
from waypost.jobs.queue import enqueue

ISSUED_AT_ONCE = 10  # more than this go to a job, which shows its progress


@page(
    "billing/",
    permission="ooh_market.view_invoice",
    menu=Menu(Section.FINANCE, "request_quote", 10, "Billing run"),
)
def billing_run(request: HttpRequest) -> HttpResponse:
    today = Installation.current().today()
    form = ThroughForm({"through": request.GET.get("through", today.replace(day=1) - DAY)})
    if form.is_valid() and form.cleaned_data["through"] > today:
        form.add_error("through", "Invoices rest on what has been delivered, so pick today or earlier.")
    drafts = draft_invoices(form.cleaned_data["through"]) if form.is_valid() else []
    if request.method == "POST" and form.is_valid():
        ticked = set(request.POST.getlist("contract"))
        chosen = [draft.contract for draft in drafts if str(draft.contract.pk) in ticked]
        return _issue(request, chosen, form.cleaned_data["through"])
    context = {"form": form, "drafts": drafts, "net": sum(draft.net for draft in drafts)}
    return render_page(request, "ooh_market/billing/run.html", "Billing run", **context)


def _issue(request: HttpRequest, contracts: list[Contract], through: date) -> HttpResponse:
    if not contracts:
        messages.warning(request, "Nothing was issued: no ticked contract has anything left to bill.")
        return redirect(request.get_full_path())
    if len(contracts) > ISSUED_AT_ONCE:
        ids = [contract.pk for contract in contracts]
        job = enqueue(
            "issue_invoices", created_by=request.user, through=through.isoformat(), contract_ids=ids
        )
        return redirect("admin:jobs_job_change", job.pk)
    for contract in contracts:
        attempt(request, partial(issue_invoice, contract, through), f"Invoiced {contract}.")
    return redirect("admin:ooh_market_invoice_changelist")


@page("invoices/<int:pk>.pdf", permission="ooh_market.view_invoice")
def invoice_file(request: HttpRequest, pk: int) -> Any:
    invoice = get_object_or_404(Invoice, pk=pk)
    return pdf_response(invoice_pdf(invoice), invoice.number)


@page(
    "pacing/", permission="billboards.view_dailydelivery", menu=Menu(Section.PLAYOUT, "speed", 66, "Pacing")
)
def pacing(request: HttpRequest) -> HttpResponse:
    paired, policy = line_paces(), DeliveryPolicy.current()
    extras = catch_up_plays(
        [pace.flight for _, pace in paired if pace.behind], Installation.current().today()
    )
    rows = [
        (line, pace, pace.is_under(policy.warning_percent), extras.get(pace.flight.pk, 0))
        for line, pace in paired
    ]
    return render_page(request, "ooh_market/billing/pacing.html", "Pacing", rows=rows, policy=policy)


@page("delivery/<int:pk>/", permission="billboards.view_dailydelivery")
def contract_delivery(request: HttpRequest, pk: int) -> Any:
    contract = get_object_or_404(Contract, pk=pk)

    def render(context: dict[str, Any]) -> HttpResponse:
        return render_page(
            request, "ooh_market/billing/console_delivery.html", f"Delivery of {contract}", **context
        )

    return report_response(request, contract, render)

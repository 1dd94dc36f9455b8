from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from billboards.occupancy.models import Reservation
from ooh_market.advertisers.access import signed_in_user
from ooh_market.contracts import amendments, approvals, holds, plans, proposals
from ooh_market.contracts.floors import is_approved
from ooh_market.contracts.models import Amendment, Contract, ContractLine, ContractQuerySet, Terms
from ooh_market.contracts.negotiation import OPEN
from ooh_market.contracts.shortfalls import shortfalls
from ooh_market.contracts.summaries import summarise
from ooh_market.contracts.totals import Totals, total_up
from ooh_market.contracts.versions import version_of
from ooh_market.sales import advertiser_pages, approval_pages  # noqa: F401  (they register pages)
from ooh_market.sales.steps import STEPS
from waypost.core.console import Entry, Menu, ReadOnlyAdmin, RecordAdmin, page, render_page
from waypost.core.pdf import pdf_response
from waypost.errors import Refusal

MOST_ACCEPTED_AT_ONCE = 200


class WaitingFilter(admin.SimpleListFilter):
    title = "to do"
    parameter_name = "waiting"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [
            ("requested", "Requests"),
            ("expiring", "Holds about to end"),
            ("to_renew", "To renew"),
            ("asked_to_change", "Changes asked for"),
            ("unpriced", "Without a price"),
        ]

    def queryset(self, request: HttpRequest, contracts: QuerySet[Contract]) -> QuerySet[Contract]:
        chosen = self.value() or ""
        return (
            getattr(ContractQuerySet, chosen)(contracts) if chosen in dict(self.lookup_choices) else contracts
        )


@admin.register(Contract)
class ContractAdmin(RecordAdmin):
    """The form only starts a plan. Everything after that is a step on `contract_page`."""

    menu = Menu(Entry.CONTRACTS, 10, "Plans and contracts")
    introduction = "A contract starts as a plan, yours or an advertiser's. It is held, then booked."
    list_display = ["reference", "advertiser", "agency", "name", "stage", "faces", "dates", "total"]
    list_filter = [WaitingFilter, "status", "rep"]
    list_select_related = ["advertiser", "agency"]
    search_fields = ["reference", "name", "po", "advertiser__name", "agency__name", "lines__face__code"]
    fields = ["advertiser", "agency", "name"]
    autocomplete_fields = ["advertiser"]
    actions = ["accept_requests"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Contract]:
        return super().get_queryset(request).prefetch_related("lines", "charges")

    def has_delete_permission(self, request: HttpRequest, obj: Contract | None = None) -> bool:
        return False

    def save_form(self, request: HttpRequest, form: Any, change: bool) -> Contract:
        form.save(commit=False)
        return plans.start_plan(**form.cleaned_data)

    def response_add(
        self, request: HttpRequest, obj: Contract, post_url_continue: Any = None
    ) -> HttpResponse:
        return redirect("admin:contract_page", obj.pk)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        found = self.get_object(request, object_id)
        return (
            redirect("admin:contract_page", found.pk)
            if found
            else redirect("admin:ooh_market_contract_changelist")
        )

    @admin.display(description="Status", ordering="status")
    def stage(self, contract: Contract) -> str:
        return contract.stage

    def faces(self, contract: Contract) -> int:
        return _totals(contract).faces

    def dates(self, contract: Contract) -> str:
        totals = _totals(contract)
        return f"{totals.first} to {totals.last or 'further notice'}" if totals.first else ""

    def total(self, contract: Contract) -> str:
        return _totals(contract).label

    @admin.action(description="Accept the selected requests", permissions=["change"])
    def accept_requests(self, request: HttpRequest, contracts: QuerySet[Contract]) -> HttpResponse | None:
        """The list may be old, so the requests are first shown as they are now."""
        waiting = Contract.objects.requested().filter(pk__in=contracts).select_related("advertiser")
        if "confirmed" not in request.POST and waiting.exists():
            requests = [
                (each, _totals(each), version_of(each, each.lines.all()))
                for each in waiting.prefetch_related("lines__face", "charges")[:MOST_ACCEPTED_AT_ONCE]
            ]
            template = "ooh_market/sales/accept_requests.html"
            return render_page(request, template, "Accept requests", requests=requests)
        accepted = 0
        for contract in Contract.objects.filter(pk__in=contracts) if "confirmed" in request.POST else []:
            try:
                version = request.POST.get(f"version-{contract.pk}", "")
                accept = partial(holds.accept, contract, by=signed_in_user(request), version=version)
                if approvals.take_or_ask(accept):
                    messages.warning(request, f"{contract}: {approvals.ASKED}")
                else:
                    accepted += 1
            except Refusal as refusal:
                messages.error(request, f"{contract}: {refusal}")
        messages.info(request, f"Requests accepted: {accepted}.")
        return None


@admin.register(Terms)
class TermsAdmin(RecordAdmin):
    menu = Menu(Entry.CONTRACTS, 40)
    introduction = "Your conditions of sale. Each new plan takes a copy, which its client signs."
    list_display = ["name", "is_default", "payment_days", "notice_days", "cancellation_percent"]
    fields = [("name", "is_default"), "payment_days", ("notice_days", "cancellation_percent"), "wording"]


@admin.register(ContractLine)
class ContractLineAdmin(ReadOnlyAdmin):
    list_display = ["face", "contract", "start", "end", "share", "agreed_price"]
    list_filter = ["contract__status"]
    list_select_related = ["face", "contract__advertiser"]
    search_fields = ["face__code", "contract__reference", "contract__advertiser__name"]
    ordering = ["-pk"]

    @admin.display(description="Hours")
    def windows_in_words(self, line: ContractLine) -> str:
        return "; ".join(map(str, line.play_windows)) or "All day"

    @admin.display(description="Price", ordering="price")
    def agreed_price(self, line: ContractLine) -> str:
        return line.basis.label


@page("deals/<int:pk>/", permission="ooh_market.view_contract")
def contract_page(request: HttpRequest, pk: int) -> HttpResponse:
    contract = get_object_or_404(Contract, pk=pk)

    def render(**steps: Any) -> HttpResponse:
        summary, asked = (
            summarise(contract),
            list(contract.approvals.select_related("asked_by", "decided_by")),
        )
        context = {
            "summary": summary,
            "page": summary.page(request.GET.get("page")),
            "events": contract.events.select_related("by"),
            "approvals": asked,
            **steps,
        }
        if contract.status in OPEN and not is_approved(contract, summary.version):
            context["shortfalls"] = shortfalls(contract, summary.lines)
        # Whoever has the link can sign.
        link = request.user.has_perm("ooh_market.change_contract") and proposals.link(contract)
        template = "ooh_market/sales/contract.html"
        return render_page(request, template, str(contract), contract=contract, link=link, **context)

    return STEPS.respond(request, contract, render)


@page("deals/<int:pk>.pdf", permission="ooh_market.view_contract")
def contract_pdf(request: HttpRequest, pk: int) -> Any:
    contract = get_object_or_404(Contract, pk=pk)
    return pdf_response(proposals.proposal_pdf(contract), contract.reference)


@page("deals/amendments/<int:pk>.pdf", permission="ooh_market.view_amendment")
def amendment_pdf(request: HttpRequest, pk: int) -> Any:
    amendment = get_object_or_404(Amendment, pk=pk)
    return pdf_response(amendments.amendment_pdf(amendment), f"{amendment.contract.reference} {amendment}")


def _totals(contract: Contract) -> Totals:
    return total_up(list(contract.lines.all()), contract.tax_percent)


@page("reservations/<int:pk>/holder/", permission="billboards.view_reservation")
def reservation_holder(request: HttpRequest, pk: int) -> HttpResponse:
    """The page on which a reservation can be changed."""
    reservation = get_object_or_404(Reservation, pk=pk)
    if line := ContractLine.objects.filter(flight__reservation=reservation).first():
        return redirect("admin:contract_page", line.contract_id)
    if reservation.kind == Reservation.Kind.MAINTENANCE:
        return redirect("admin:maintenance_blocks")
    return redirect("admin:billboards_reservation_change", pk)

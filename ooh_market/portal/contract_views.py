"""An advertiser's plans and contracts, and the steps that it can take on them."""

from collections.abc import Callable
from functools import wraps

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from ooh_market.advertisers.access import advertiser_view, choose_client
from ooh_market.advertisers.actions import checked, portal_action
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts import hold_clock, holds, plans, proposals
from ooh_market.contracts.models import Contract
from ooh_market.contracts.summaries import summarise
from ooh_market.contracts.totals import total_up
from ooh_market.portal.forms import NameForm
from waypost.accounts.models import User


@require_safe
@advertiser_view
def contracts(request: HttpRequest, advertiser: Advertiser) -> HttpResponse:
    own = Contract.objects.open_to(advertiser).select_related("advertiser", "agency")
    page = Paginator(own.prefetch_related("lines__face", "charges"), 25).get_page(request.GET.get("page"))
    rows = []
    for each in page:
        lines = plans.current_lines(each) if each.is_draft else list(each.lines.all())
        rows.append((each, total_up(lines, each.tax_percent)))
    return render(request, "portal/contracts.html", {"page": page, "rows": rows})


@require_safe
@advertiser_view
def contract(request: HttpRequest, advertiser: Advertiser, contract_id: int) -> HttpResponse:
    shown = get_object_or_404(Contract.objects.open_to(advertiser), pk=contract_id)
    summary = summarise(shown)
    context = {
        "contract": shown,
        "is_buyer": shown.buyer == advertiser,
        "summary": summary,
        "page": summary.page(request.GET.get("page")),
        "link": proposals.link(shown),
        "is_blocked": any(obstacle for _, obstacle in summary.rows),
        "may_renew_hold": shown.hold_renewals < hold_clock.OWN_RENEWALS,
    }
    return render(request, "portal/contract.html", context)


def contract_action(view: Callable[..., HttpResponse | None]) -> Callable[..., HttpResponseBase]:
    """Call `view(request, contract, by)` on one of the advertiser's own, and by default go back to it."""

    @wraps(view)
    def act(request: HttpRequest, advertiser: Advertiser, contract_id: int) -> HttpResponse:
        own = get_object_or_404(Contract.objects.bought_by(advertiser), pk=contract_id)
        return view(request, own, request.user) or redirect(own)

    return portal_action(act)


@contract_action
def hold(request: HttpRequest, plan: Contract, by: User) -> None:
    holds.hold(plan, by=by, version=request.POST.get("version"))


@contract_action
def request_booking(request: HttpRequest, plan: Contract, by: User) -> None:
    holds.request_booking(plan, by=by, version=request.POST.get("version"))


@contract_action
def renew_hold(request: HttpRequest, held: Contract, by: User) -> None:
    holds.renew_hold(held, by=by)


@contract_action
def release(request: HttpRequest, held: Contract, by: User) -> None:
    holds.release(held, by=by)
    _go_on_with(request, held)


@contract_action
def add_more(request: HttpRequest, plan: Contract, by: User) -> HttpResponse:
    _go_on_with(request, plan)
    return redirect("portal:browse")


@contract_action
def rename(request: HttpRequest, named: Contract, by: User) -> None:
    named.name = checked(NameForm(request.POST)).cleaned_data["name"]
    named.save(update_fields=["name"])


@contract_action
def share(request: HttpRequest, shared: Contract, by: User) -> None:
    (proposals.stop_sharing if "stop" in request.POST else proposals.share)(shared, by=by)


@contract_action
def discard(request: HttpRequest, plan: Contract, by: User) -> HttpResponse:
    plans.discard(plan)
    return redirect("portal:contracts")


def _go_on_with(request: HttpRequest, plan: Contract) -> None:
    plans.make_current(plan)
    if plan.agency_id:
        choose_client(request, plan.advertiser_id)

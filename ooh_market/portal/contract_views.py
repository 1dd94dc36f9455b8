"""An advertiser's plans and contracts, and the steps that it can take on them."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from ooh_market.advertisers.access import advertiser_view, signed_in_user
from ooh_market.advertisers.actions import checked, portal_action
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts import hold_clock, holds, plans
from ooh_market.contracts.models import Contract
from ooh_market.contracts.totals import total_up
from ooh_market.portal.forms import NameForm
from ooh_market.sales import proposals
from ooh_market.sales.alternatives import obstacles
from ooh_market.sales.summaries import summarise


@require_safe
@advertiser_view
def contracts(request: HttpRequest, advertiser: Advertiser) -> HttpResponse:
    page = Paginator(advertiser.contracts.prefetch_related("lines__face"), 25).get_page(
        request.GET.get("page")
    )
    rows = []
    for each in page:
        lines = plans.current_lines(each) if each.is_draft else list(each.lines.all())
        rows.append((each, total_up(lines, each.tax_percent)))
    return render(request, "portal/contracts.html", {"page": page, "rows": rows})


@require_safe
@advertiser_view
def contract(request: HttpRequest, advertiser: Advertiser, contract_id: int) -> HttpResponse:
    shown = _own(advertiser, contract_id)
    summary = summarise(shown)
    in_the_way = obstacles(shown, summary.lines)
    context = {
        "contract": shown,
        "summary": summary,
        "rows": [(line, in_the_way.get(line.pk)) for line in summary.lines],
        "link": proposals.link(shown),
        "is_blocked": bool(in_the_way),
        "may_renew_hold": shown.hold_renewals < hold_clock.OWN_RENEWALS,
    }
    return render(request, "portal/contract.html", context)


@portal_action
def hold(request: HttpRequest, advertiser: Advertiser, contract_id: int) -> HttpResponse:
    plan = _own(advertiser, contract_id)
    holds.hold(plan, by=signed_in_user(request), version=request.POST.get("version"))
    return redirect(plan)


@portal_action
def request_booking(request: HttpRequest, advertiser: Advertiser, contract_id: int) -> HttpResponse:
    plan = _own(advertiser, contract_id)
    holds.request_booking(plan, by=signed_in_user(request), version=request.POST.get("version"))
    return redirect(plan)


@portal_action
def renew_hold(request: HttpRequest, advertiser: Advertiser, contract_id: int) -> HttpResponse:
    held = _own(advertiser, contract_id)
    holds.renew_hold(held, by=signed_in_user(request))
    return redirect(held)


@portal_action
def release(request: HttpRequest, advertiser: Advertiser, contract_id: int) -> HttpResponse:
    held = _own(advertiser, contract_id)
    holds.release(held, by=signed_in_user(request))
    plans.make_current(held)
    return redirect(held)


@portal_action
def add_more(request: HttpRequest, advertiser: Advertiser, contract_id: int) -> HttpResponse:
    plans.make_current(_own(advertiser, contract_id))
    return redirect("portal:browse")


@portal_action
def rename(request: HttpRequest, advertiser: Advertiser, contract_id: int) -> HttpResponse:
    named = _own(advertiser, contract_id)
    named.name = checked(NameForm(request.POST)).cleaned_data["name"]
    named.save(update_fields=["name"])
    return redirect(named)


@portal_action
def discard(request: HttpRequest, advertiser: Advertiser, contract_id: int) -> HttpResponse:
    plans.discard(_own(advertiser, contract_id))
    return redirect("portal:contracts")


def _own(advertiser: Advertiser, contract_id: int) -> Contract:
    return get_object_or_404(advertiser.contracts, pk=contract_id)

"""Adding to a plan, and booking straight from a card."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from billboards.inventory.models import Face
from ooh_market.advertisers.access import advertiser_view, for_client, signed_in_user
from ooh_market.advertisers.actions import back, checked, portal_action
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts import holds, plans
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.portal.forms import BookForm, DatesForm, LineForm, NetworkShareForm, SwapForm
from ooh_market.sales.networks import screens_for_share
from ooh_market.waiting import offers
from waypost.core.submissions import repeatable


@require_safe
@advertiser_view
@for_client
def plan(request: HttpRequest, advertiser: Advertiser) -> HttpResponse:
    current = plans.current_plan(advertiser)
    return redirect(current) if current else render(request, "portal/no_plan.html")


@portal_action
@repeatable
@for_client
def add_to_plan(request: HttpRequest, advertiser: Advertiser, face_id: int) -> HttpResponse:
    face = get_object_or_404(Face, pk=face_id, is_for_sale=True)
    plans.add_to_current_plan(advertiser, [face], **checked(LineForm(face, request.POST)).terms())
    return back(request, f"#face-{face.pk}")


@portal_action
@repeatable
@for_client
def add_network(request: HttpRequest, advertiser: Advertiser) -> HttpResponse:
    terms = checked(NetworkShareForm(request.POST)).cleaned_data
    screens, network = screens_for_share(**terms), terms.pop("network")
    added_to = plans.add_to_current_plan(advertiser, screens, **terms, is_flexible=True)
    messages.success(request, f"Added {len(screens)} of the {network.faces.count()} screens of {network}.")
    return redirect(added_to)


@portal_action
@for_client
def book_face(request: HttpRequest, advertiser: Advertiser, face_id: int) -> HttpResponse:
    face = get_object_or_404(Face, pk=face_id, is_for_sale=True)
    terms = checked(BookForm(request.POST)).cleaned_data
    return redirect(holds.request_face(advertiser, face, **terms, by=signed_in_user(request)))


@portal_action
@for_client
def wait_for_face(request: HttpRequest, advertiser: Advertiser, face_id: int) -> HttpResponse:
    face = get_object_or_404(Face, pk=face_id, is_for_sale=True)
    first, last = checked(DatesForm(request.POST)).cleaned_data.values()
    offers.wait_for(advertiser, face, first, last, by=signed_in_user(request))
    return back(request)


@portal_action
@for_client
def stop_waiting(request: HttpRequest, advertiser: Advertiser, face_id: int) -> HttpResponse:
    offers.waits_of(advertiser, get_object_or_404(Face, pk=face_id)).delete()
    return back(request)


@portal_action
def remove_line(request: HttpRequest, advertiser: Advertiser, line_id: int) -> HttpResponse:
    line = get_object_or_404(ContractLine, pk=line_id, contract__in=Contract.objects.bought_by(advertiser))
    plans.remove_line(line)
    return redirect(line.contract)


@portal_action
def swap_line(request: HttpRequest, advertiser: Advertiser, line_id: int) -> HttpResponse:
    line = get_object_or_404(ContractLine, pk=line_id, contract__in=Contract.objects.bought_by(advertiser))
    plans.replace_line(line, **checked(SwapForm(request.POST)).cleaned_data)
    return redirect(line.contract)

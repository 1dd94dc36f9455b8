"""Addresses that the admin's pages link to, and whose answer no one app knows."""

from typing import Any

from django.apps import apps
from django.db.models import ImageField
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from billboards.creatives.serving import media_response
from billboards.occupancy.models import Reservation
from ooh_market.contracts.models import ContractLine
from waypost.core.console import page


@page("reservations/<int:pk>/holder/", permission="billboards.view_reservation")
def reservation_holder(request: HttpRequest, pk: int) -> HttpResponse:
    """The page on which a reservation can be changed."""
    reservation = get_object_or_404(Reservation, pk=pk)
    if line := ContractLine.objects.filter(flight__reservation=reservation).first():
        return redirect("admin:contract_page", line.contract_id)
    if reservation.kind == Reservation.Kind.MAINTENANCE:
        return redirect("admin:maintenance_blocks")
    return redirect("admin:billboards_reservation_change", pk)


@page("pictures/<path:name>", permission="jobs.view_job")
def stored_picture(request: HttpRequest, name: str) -> Any:
    """`MEDIA_URL`. It gives only a file that some record has as its picture, to those who may see that."""
    for model in apps.get_models():
        meta = model._meta
        for field in (each for each in meta.fields if isinstance(each, ImageField)):
            record = "\0" not in name and model._base_manager.filter(**{field.name: name}).first()
            if record and request.user.has_perm(f"{meta.app_label}.view_{meta.model_name}"):
                return media_response(request, getattr(record, field.name))
    raise Http404

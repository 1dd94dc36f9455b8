from typing import Any

from django import forms
from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from billboards.inventory.models import Face
from billboards.inventory.pickers import FACES
from billboards.occupancy import booking
from billboards.occupancy.board import board, mondays_from
from billboards.occupancy.models import Flight, Reservation
from waypost.core.console import Entry, Menu, ReadOnlyAdmin, attempt, page, render_page
from waypost.core.forms import DayField
from waypost.core.models import Installation

VIEW = "billboards.view_reservation"


class BoardForm(forms.Form):
    q = forms.CharField(label="Code, name or area", required=False, max_length=100)
    kind = forms.ChoiceField(required=False, choices=[("", "Any"), *Face.Kind.choices])
    day = DayField(label="From", required=False)


class MaintenanceForm(forms.Form):
    face = forms.ModelChoiceField(FACES.records(), widget=FACES.one())
    first = DayField(label="First day")
    last = DayField(label="Last day (empty if unknown)", required=False)
    reason = forms.CharField(max_length=200)


@admin.register(Reservation)
class ReservationAdmin(ReadOnlyAdmin):
    list_display_links = None
    list_display = ["holder", "face", "kind", "state", "start", "end", "slots", "hours", "expires_at"]
    list_filter = ["kind", "state"]
    list_select_related = ["face"]
    search_fields = ["label", "face__code"]
    ordering = ["-pk"]

    @admin.display(ordering="label")
    def holder(self, reservation: Reservation) -> str:
        address = reverse("admin:reservation_holder", args=[reservation.pk])
        return format_html('<a class="text-primary-600" href="{}">{}</a>', address, reservation.label)

    def hours(self, reservation: Reservation) -> str:
        return "; ".join(map(str, reservation.play_windows)) or "All day"


@admin.register(Flight)
class FlightAdmin(ReadOnlyAdmin):
    menu = Menu(Entry.OCCUPANCY, 20)
    introduction = "A flight is what runs on one face for one booking. Booking a contract makes them."
    list_display = [
        "__str__",
        "reservation__face",
        "reservation__start",
        "reservation__end",
        "category",
        "ads",
    ]
    list_filter = ["reservation__state", "reservation__kind", "is_flexible"]
    search_fields = ["reservation__label", "reservation__face__code"]
    ordering = ["-pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Flight]:
        return super().get_queryset(request).select_related("reservation__face").prefetch_related("creatives")

    @admin.display(description="Creatives")
    def ads(self, flight: Flight) -> str:
        return ", ".join(map(str, flight.creatives.all()))


@page("occupancy/", permission=VIEW, menu=Menu(Entry.OCCUPANCY, 10, "Occupancy"))
def occupancy_board(request: HttpRequest) -> HttpResponse:
    form = BoardForm(request.GET)
    wanted: dict[str, Any] = form.cleaned_data if form.is_valid() else {}
    faces = Face.objects.filter(kind=wanted["kind"]) if wanted.get("kind") else Face.objects.all()
    if text := wanted.get("q"):
        faces = faces.matching(text)
    listed = Paginator(faces, 50).get_page(request.GET.get("page"))
    mondays = mondays_from(wanted.get("day") or Installation.current().today())
    return render_page(
        request,
        "billboards/occupancy/board.html",
        "Occupancy",
        form=form,
        listed=listed,
        mondays=mondays,
        rows=board(list(listed), mondays),
    )


@page("maintenance/", permission=VIEW, menu=Menu(Entry.FIELD_WORK, 20, "Maintenance"))
def maintenance_blocks(request: HttpRequest) -> HttpResponse:
    form = MaintenanceForm(request.POST or None)
    if form.is_valid() and attempt(
        request, lambda: booking.block_for_maintenance(**form.cleaned_data), "It is blocked."
    ):
        return redirect("admin:maintenance_blocks")
    blocks = Reservation.objects.blocking().filter(kind=Reservation.Kind.MAINTENANCE)
    return render_page(
        request,
        "billboards/occupancy/maintenance.html",
        "Maintenance",
        form=form,
        blocks=blocks.exclude(end__lt=Installation.current().today())
        .select_related("face")
        .order_by("start"),
        may_change=request.user.has_perm("billboards.change_reservation"),
    )


@page("maintenance/<int:pk>/lift/", permission=VIEW)
@require_POST
def lift_maintenance(request: HttpRequest, pk: int) -> HttpResponse:
    reservation = get_object_or_404(Reservation, pk=pk)
    attempt(request, lambda: booking.lift_maintenance(reservation), f"{reservation.face} is free again.")
    return redirect("admin:maintenance_blocks")

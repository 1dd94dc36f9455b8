from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from etourism.bookings.cards import refunds_left_to_staff
from etourism.bookings.checkout import book_for_caller
from etourism.bookings.forms import DetailsForm, PartyForm
from etourism.bookings.models import Booking, Method, Status
from etourism.bookings.payments import late_payers
from etourism.bookings.seats import coming_departures
from etourism.bookings.steps import start_time_field, word_for_staff
from etourism.catalogue.languages import language_choices, site_languages
from etourism.catalogue.models import Trip
from waypost.cards.paying import takes_cards
from waypost.core.console import Entry, Menu, ReadOnlyAdmin, page, render_page
from waypost.core.forms import DayField
from waypost.core.money import MoneyFormField, format_money
from waypost.core.pickers import Picker
from waypost.errors import Refusal

TRIPS = Picker("trips", "etourism.view_trip", lambda: Trip.objects.order_by("name", "pk"), ["name", "code"])
TONES = {Status.WAITING: "warning", Status.HELD: "warning", Status.CONFIRMED: "success"}


class MoneyFilter(admin.SimpleListFilter):
    title = parameter_name = "money"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("unpaid", "Has a balance"), ("late", "Payment overdue"), ("refund", "Refund to send")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Booking]) -> QuerySet[Booking]:
        found = {"unpaid": Booking.objects.unpaid, "late": late_payers, "refund": refunds_left_to_staff}
        return queryset & found[choice]() if (choice := self.value() or "") in found else queryset


@admin.register(Booking)
class BookingAdmin(ReadOnlyAdmin):
    menu = Menu(Entry.BOOKINGS, 10)
    introduction = "What travellers book or ask for on the trip site, and what you book for a caller."
    list_display = ["reference", "trip", "standing", "date", "party_size", "name", "total", "to_pay"]
    list_display_links = ["reference", "trip"]
    list_select_related = ["trip", "departure__trip"]  # an export names the departure too
    list_filter = ["status", MoneyFilter]
    search_fields = ["reference", "name", "email", "phone", "trip__name", "trip__code"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Booking]:
        return self.model.objects.placed()

    @admin.display(description="Status", ordering="status")
    def standing(self, booking: Booking) -> str:
        badge = (
            '<span class="console" style="padding: 0"><span><span class="badge {}">{}</span></span></span>'
        )
        return format_html(badge, TONES.get(booking.state, "plain"), booking.state.label)

    @admin.display(description="Price", ordering="price")
    def total(self, booking: Booking) -> str:
        return "On request" if booking.price is None else format_money(booking.price)

    def to_pay(self, booking: Booking) -> str:
        return format_money(booking.balance) if booking.balance else ""

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("admin:trip_request", int(object_id) if object_id.isdecimal() else 0)


class TripChoice(forms.Form):
    trip = forms.ModelChoiceField(Trip.objects.all(), widget=TRIPS.one())


class CallerForm(DetailsForm, PartyForm):
    day = DayField(label="Date")
    start_time = start_time_field()
    method = forms.ChoiceField(
        label="They will pay", choices=Method.choices[::-1], help_text="Their mail says how."
    )
    price = MoneyFormField(
        label="Agreed price", required=False, min_value=0, help_text="Empty takes the listed one."
    )

    def __init__(self, trip: Trip, *args: Any, **kwargs: Any) -> None:
        super().__init__(trip, *args, has_children=True, **kwargs)
        word_for_staff(self)
        if len(languages := site_languages()) > 1:
            self.fields["language"] = forms.ChoiceField(
                choices=language_choices(languages), required=False, help_text="Of their ticket and mail."
            )
        if not takes_cards():
            self.fields["method"].choices = [each for each in Method.choices[::-1] if each[0] != Method.CARD]  # type: ignore[attr-defined]
        self.order_fields(
            ["day", "start_time", "party_size", "children", *self.extras, *DetailsForm.base_fields]
        )


@page("trips/book/", permission="etourism.add_booking", menu=Menu(Entry.BOOKINGS, 30, "Book for a caller"))
def book_caller(request: HttpRequest) -> HttpResponse:
    choice = TripChoice(request.GET or None)
    if not choice.is_valid():
        return render_page(request, "etourism/console/book.html", "Book for a caller", choice=choice)
    trip = choice.cleaned_data["trip"]
    form = CallerForm(trip, request.POST or None, initial=request.GET.dict())
    if form.is_valid():
        fields = form.cleaned_data
        when = fields["day"], fields["start_time"]
        try:
            booking = book_for_caller(
                trip,
                form.party(),
                *when,
                form.details(),
                fields["method"],
                fields["price"],
                fields.get("language", ""),
            )
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, "Booked." + " The ticket is on its way by mail." * bool(booking.email))
            return redirect(booking.admin_address)
    context = {"trip": trip, "form": form, "departures": coming_departures(trip)[:60]}
    return render_page(request, "etourism/console/book.html", f"Book {trip} for a caller", **context)

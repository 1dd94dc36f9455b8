from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from etourism.bookings import changes, checkout, payments
from etourism.bookings.models import PERSONAL_FIELDS, Booking, BookingPayment, Method, Status
from etourism.bookings.quotes import LARGEST_PARTY, Party
from etourism.catalogue.languages import site_languages
from etourism.catalogue.models import Terms, Trip
from waypost.api.base import AmountField, CodeField, DayField, Input, Records, served_at, step, takes


class BookingLineSerializer(Input):
    kind = serializers.CharField()
    name = serializers.CharField(source="label")
    quantity = serializers.IntegerField()
    each = AmountField()


class BookingPaymentSerializer(serializers.ModelSerializer[BookingPayment]):
    class Meta:
        model = BookingPayment
        fields = ["day", "amount", "method"]


class BookingSerializer(serializers.ModelSerializer[Booking]):
    trip = CodeField()
    status = serializers.ChoiceField(Status.choices, source="state")
    start_time = serializers.TimeField(allow_null=True)
    lines = BookingLineSerializer(many=True)
    payments = BookingPaymentSerializer(many=True)
    tax = AmountField()
    balance = AmountField()
    refund_owed = AmountField()

    class Meta:
        model = Booking
        fields = [
            *("id", "reference", "trip", "departure", "status", "is_request", "date", "start_time"),
            *("party_size", "children", *PERSONAL_FIELDS, "language"),
            *("lines", "price", "tax", "method", "payments", "paid", "balance", "kept", "refund_owed"),
            *(*Terms.FIELDS, "created_at", "closed_at", "checked_in_at"),
        ]


class DateChoiceSerializer(Input):
    day = DayField()
    start_time = serializers.TimeField(default=None, allow_null=True, help_text="Null takes the day's first.")


class TravellersLanguageSerializer(Input):
    language = serializers.CharField(default="", help_text="Of their mail, like `de`. Empty is the main one.")

    def validate_language(self, code: str) -> str:
        if code and code.lower() not in site_languages():
            raise serializers.ValidationError(f"The site speaks only {', '.join(site_languages())}.")
        return code.lower()


class NewBookingSerializer(DateChoiceSerializer, TravellersLanguageSerializer):
    trip = CodeField(Trip.objects.all())
    adults = serializers.IntegerField(min_value=1, max_value=LARGEST_PARTY)
    children = serializers.IntegerField(min_value=0, max_value=LARGEST_PARTY, default=0)
    extras = serializers.DictField(
        child=serializers.IntegerField(), default=dict, help_text="How many, by name."
    )
    name = serializers.CharField(max_length=200)
    email = serializers.EmailField(max_length=254, default="")
    phone = serializers.CharField(max_length=40, default="")
    travellers = serializers.CharField(max_length=4000, default="")
    pickup = serializers.CharField(max_length=200, default="")
    message = serializers.CharField(max_length=2000, default="")
    method = serializers.ChoiceField(Method.choices)
    price = AmountField(min_value=0, default=None, allow_null=True, help_text="Replaces the listed price.")


class BookingMoveSerializer(DateChoiceSerializer):
    keep_price = serializers.BooleanField(default=True)


class BookingCancellationSerializer(Input):
    in_full = serializers.BooleanField(help_text="True refunds all. False goes by the booking's terms.")
    reply = serializers.CharField(max_length=2000, default="")


class BookingAmountSerializer(Input):
    amount = AmountField()


class BookingRefundSerializer(BookingAmountSerializer):
    reply = serializers.CharField(max_length=2000, default="")


class MoneyTakenSerializer(BookingAmountSerializer):
    method = serializers.ChoiceField(Method.choices)
    day = DayField(default=None, allow_null=True)


@served_at("bookings")
class TripBookings(Records):
    area = "trips"
    queryset = (
        Booking.objects.placed()
        .select_related("trip", "departure")
        .prefetch_related("payments")
        .order_by("pk")
    )
    serializer_class = BookingSerializer
    filterset_fields = {
        "trip__code": ["iexact"],
        "reference": ["iexact"],
        "status": ["exact"],
        "date": ["exact", "gte", "lte"],
        "created_at": ["gte"],
    }

    @takes(NewBookingSerializer)
    def create(
        self, trip: Trip, adults: int, children: int, extras: dict[str, int], **fields: Any
    ) -> Response:
        """Confirmed at once, as when staff book for a caller."""
        terms = {name: fields.pop(name) for name in ("day", "start_time", "method", "price", "language")}
        party, details = Party(adults, children, extras), checkout.Details(**fields)
        return self.answer(checkout.book_for_caller(trip, party, details=details, **terms), 201)

    @step(BookingMoveSerializer)
    def move(self, booking: Booking, **fields: Any) -> None:
        changes.move(booking, **fields)

    @step(BookingCancellationSerializer)
    def cancel(self, booking: Booking, in_full: bool, reply: str) -> None:
        (changes.call_off if in_full else changes.cancel)(booking, reply)

    @step(MoneyTakenSerializer)
    def pay(self, booking: Booking, **fields: Any) -> None:
        """Records money that you took yourself."""
        payments.record_payment(booking, **fields)

    @step(BookingRefundSerializer)
    def refund(self, booking: Booking, **fields: Any) -> None:
        """Takes an amount off the price. What is then overpaid goes back to the card, or is `refund_owed`."""
        payments.refund(booking, **fields)

    @step(BookingAmountSerializer)
    def record_refund(self, booking: Booking, amount: Any) -> None:
        """Records that you have sent some of `refund_owed` yourself."""
        payments.record_refund(booking, amount)

    @step()
    def check_in(self, booking: Booking) -> None:
        changes.check_in(booking)

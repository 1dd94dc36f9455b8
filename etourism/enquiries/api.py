from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from etourism.bookings.api import TravellersLanguageSerializer
from etourism.bookings.models import Booking, Status
from etourism.catalogue.models import Trip
from etourism.enquiries import requesting
from waypost.api.base import AmountField, CodeField, DayField, Input, Records, served_at, step, takes


class TripRequestSerializer(serializers.ModelSerializer[Booking]):
    trip = CodeField()
    status = serializers.ChoiceField(Status.choices, source="state")

    class Meta:
        model = Booking
        fields = [
            *("id", "reference", "trip", "status", "date", "party_size", "price"),
            *("name", "email", "language", "message", "reply", "created_at", "expires_at", "closed_at"),
            *("source", "placement", "position"),
        ]


class EnquirySerializer(TravellersLanguageSerializer):
    trip = CodeField(Trip.objects.all())
    name = serializers.CharField(max_length=200)
    email = serializers.EmailField(max_length=254)
    party_size = serializers.IntegerField(min_value=1, max_value=1000)
    day = DayField(default=None, allow_null=True, help_text="A departure's date. Null means any date.")
    start_time = serializers.TimeField(default=None, allow_null=True, help_text="Null takes the day's first.")
    children = serializers.IntegerField(min_value=0, max_value=1000, default=0, help_text="Of the party.")
    message = serializers.CharField(max_length=2000, default="")


class ReplySerializer(Input):
    reply = serializers.CharField(max_length=2000, default="")


class ConfirmationSerializer(ReplySerializer):
    day = DayField(default=None, allow_null=True, help_text="Settles a request for any date.")
    start_time = serializers.TimeField(default=None, allow_null=True)
    price = AmountField(
        min_value=0,
        default=None,
        allow_null=True,
        help_text="For the party. Needed if that day's differs.",
    )


@served_at("requests")
class Requests(Records):
    area = "trips"
    queryset = Booking.objects.filter(is_request=True).select_related("trip").order_by("pk")
    serializer_class = TripRequestSerializer
    filterset_fields = {"trip__code": ["iexact"], "status": ["exact"], "created_at": ["gte"]}

    @takes(EnquirySerializer)
    def create(self, trip: Trip, **enquiry: Any) -> Response:
        """It holds its seats until it is answered or expires."""
        return self.answer(requesting.request_trip(trip, requesting.Enquiry(**enquiry)), 201)

    @step(ConfirmationSerializer)
    def confirm(self, request: Booking, **answer: Any) -> None:
        requesting.confirm(request, **answer)

    @step(ReplySerializer)
    def decline(self, request: Booking, reply: str) -> None:
        requesting.decline(request, reply)

    @step(ReplySerializer)
    def cancel(self, request: Booking, reply: str) -> None:
        requesting.cancel(request, reply)

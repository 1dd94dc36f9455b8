from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from etourism.catalogue.models import Departure, Trip
from etourism.enquiries import requesting
from etourism.enquiries.models import TripRequest
from etourism.visitors.models import Click
from waypost.project.api.base import CodeField, DayField, Input, Log, Records, Resource, step, takes
from waypost.project.api.rows import bulk_write


class DepartureSerializer(serializers.ModelSerializer[Departure]):
    class Meta:
        model = Departure
        fields = ["date", "seats", "price"]


class TripSerializer(serializers.ModelSerializer[Trip]):
    departures = DepartureSerializer(many=True, read_only=True)

    class Meta:
        model = Trip
        exclude = ["photo", "notes"]  # notes are the operator's own, and strangers read this


class TripShowingSerializer(serializers.ModelSerializer[Trip]):
    class Meta:
        model = Trip
        fields = ["is_hidden", "is_featured"]


class Trips(Records):
    """The catalogue. Anyone may read it; hidden trips need `trips:read`."""

    area = "trips"
    is_public = True
    queryset = Trip.objects.prefetch_related("departures").order_by("pk")
    serializer_class = TripSerializer
    filterset_fields = {name: ["iexact"] for name in ("code", "category", "country", "city")}
    create = bulk_write("trips")

    def get_queryset(self) -> QuerySet[Trip]:
        sees_all = {"trips:read", "trips:write"} & set(getattr(self.request.auth, "scopes", ()))
        return super().get_queryset() if sees_all else super().get_queryset().filter(is_hidden=False)

    @extend_schema(request=TripShowingSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        change = TripShowingSerializer(self.get_object(), request.data, partial=True)
        change.is_valid(raise_exception=True)
        return self.answer(change.save())


class Departures(Resource):
    area = "trips"
    create = bulk_write("departures")


class ClickSerializer(serializers.ModelSerializer[Click]):
    trip = CodeField()

    class Meta:
        model = Click
        fields = ["id", "visitor", "trip", "time", "served_list", "position"]


class Clicks(Log):
    area = "trips"
    queryset = Click.objects.select_related("trip")
    serializer_class = ClickSerializer
    filterset_fields = {"trip__code": ["iexact"], "time": ["gte", "lt"]}
    create = bulk_write("clicks")


class TripRequestSerializer(serializers.ModelSerializer[TripRequest]):
    trip = CodeField()
    status = serializers.ChoiceField(TripRequest.Status.choices, source="state")

    class Meta:
        model = TripRequest
        exclude = ["token", "is_to_be_erased", "visitor", "departure"]


class EnquirySerializer(Input):
    trip = CodeField(Trip.objects.all())
    name = serializers.CharField(max_length=200)
    email = serializers.EmailField(max_length=254)
    party_size = serializers.IntegerField(min_value=1, max_value=1000)
    day = DayField(default=None, allow_null=True, help_text="A departure's date. Null means any date.")
    message = serializers.CharField(max_length=2000, default="")


class ReplySerializer(Input):
    reply = serializers.CharField(max_length=2000, default="")


class ConfirmationSerializer(ReplySerializer):
    day = DayField(default=None, allow_null=True, help_text="Settles a request for any date.")
    price = serializers.DecimalField(
        12,
        2,
        min_value=0,
        default=None,
        allow_null=True,
        help_text="For the party. Needed if that day's differs.",
    )


class Requests(Records):
    area = "trips"
    queryset = TripRequest.objects.select_related("trip").order_by("pk")
    serializer_class = TripRequestSerializer
    filterset_fields = {"trip__code": ["iexact"], "status": ["exact"], "created_at": ["gte"]}

    @takes(EnquirySerializer)
    def create(self, trip: Trip, **enquiry: Any) -> Response:
        """It holds its seats until it is answered or expires."""
        return self.answer(requesting.request_trip(trip, requesting.Enquiry(**enquiry)), 201)

    @step(ConfirmationSerializer)
    def confirm(self, request: TripRequest, **answer: Any) -> None:
        requesting.confirm(request, **answer)

    @step(ReplySerializer)
    def decline(self, request: TripRequest, reply: str) -> None:
        requesting.decline(request, reply)

    @step(ReplySerializer)
    def cancel(self, request: TripRequest, reply: str) -> None:
        requesting.cancel(request, reply)

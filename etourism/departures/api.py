from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from etourism.bookings.seats import seats_taken_of_each
from etourism.catalogue.models import Departure, Trip
from etourism.departures.cancelling import cancel_departure
from etourism.departures.patterns import add_weekly
from waypost.api.base import (
    AmountField,
    CodeField,
    DayField,
    Input,
    ListField,
    Records,
    post_action,
    served_at,
    step,
    takes,
)
from waypost.files.bulk_writes import bulk_write


class RunningDepartureSerializer(serializers.ModelSerializer[Departure]):
    trip = CodeField()
    seats_taken = serializers.IntegerField(help_text="Confirmed or held.")

    class Meta:
        model = Departure
        fields = [
            "id",
            "trip",
            "date",
            "start_time",
            "seats",
            "seats_taken",
            "price",
            "child_price",
            "cancelled_at",
        ]


class WeeklyPatternSerializer(Input):
    trip = CodeField(Trip.objects.all())
    first = DayField()
    last = DayField()
    weekdays = ListField(
        child=serializers.IntegerField(min_value=0, max_value=6), max_length=7, help_text="Monday is 0."
    )
    start_times = ListField(
        child=serializers.TimeField(input_formats=["%H:%M"]), max_length=100, default=list
    )
    seats = serializers.IntegerField(min_value=1, max_value=100_000, default=None, allow_null=True)
    price = AmountField(min_value=0, default=None, allow_null=True)
    child_price = AmountField(min_value=0, default=None, allow_null=True)


class DeparturesAddedSerializer(Input):
    added = serializers.IntegerField()


class CancellationNoteSerializer(Input):
    note = serializers.CharField(max_length=2000, default="")


@served_at("departures")
class Departures(Records):
    area = "trips"
    queryset = Departure.objects.select_related("trip").order_by("pk")
    serializer_class = RunningDepartureSerializer
    filterset_fields = {"trip__code": ["iexact"], "date": ["gte", "lte"]}
    create = bulk_write("departures")

    def get_queryset(self) -> Any:
        return super().get_queryset().annotate(seats_taken=seats_taken_of_each())

    @post_action(filter_backends=[])
    @takes(WeeklyPatternSerializer, responses=DeparturesAddedSerializer)
    def weekly(self, **pattern: Any) -> Response:
        return Response({"added": add_weekly(**pattern)})

    @step(CancellationNoteSerializer)
    def cancel(self, departure: Departure, note: str) -> None:
        """A job then refunds and mails its travellers."""
        cancel_departure(departure, note)

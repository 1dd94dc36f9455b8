from django.db.models import Prefetch, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from etourism.catalogue.models import Departure, Extra, Trip
from waypost.api.base import Records, served_at
from waypost.files.bulk_writes import bulk_write


class DepartureSerializer(serializers.ModelSerializer[Departure]):
    class Meta:
        model = Departure
        fields = ["date", "start_time", "seats", "price", "child_price"]


class ExtraSerializer(serializers.ModelSerializer[Extra]):
    class Meta:
        model = Extra
        fields = ["name", "price"]


class TripSerializer(serializers.ModelSerializer[Trip]):
    departures = DepartureSerializer(many=True, read_only=True)
    extras = ExtraSerializer(many=True, read_only=True)

    class Meta:
        model = Trip
        exclude = ["photo", "notes"]  # notes are the operator's own, and strangers read this


class TripShowingSerializer(serializers.ModelSerializer[Trip]):
    class Meta:
        model = Trip
        fields = ["is_hidden", "is_featured"]


@served_at("trips")
class Trips(Records):
    """The catalogue. Anyone may read it; hidden trips need `trips:read`."""

    area = "trips"
    is_public = True
    queryset = Trip.objects.prefetch_related(
        Prefetch("departures", Departure.objects.running()), "extras"
    ).order_by("pk")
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

from datetime import date
from decimal import Decimal
from typing import Any

from rest_framework import mixins, serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.response import Response

from billboards.inventory.models import Face, RatePeriod
from ooh_market.pricing import bulk
from ooh_market.pricing.cards import rates_of
from ooh_market.pricing.dating import may_set_floors
from ooh_market.pricing.models import CpmFloor, CpmRate, DatedRate, Floor
from waypost.api.base import (
    AmountField,
    CodeField,
    DayField,
    DaysSerializer,
    Input,
    ListField,
    Records,
    Resource,
    post_action,
    served_at,
    takes,
)
from waypost.files.bulk_writes import bulk_write

FILTERS = {"face": ["exact"], "first_day": ["gte", "lte"]}


class DatedRateSerializer(serializers.ModelSerializer[DatedRate]):
    face = CodeField()
    rate = AmountField(source="amount")
    rate_period = serializers.CharField(source="period")

    class Meta:
        model = DatedRate
        fields = ["id", "face", "first_day", "last_day", "rate", "rate_period"]


class FloorSerializer(serializers.ModelSerializer[Floor]):
    face = CodeField()
    floor = AmountField(source="amount")
    rate_period = serializers.CharField(source="period")

    class Meta:
        model = Floor
        fields = ["id", "face", "first_day", "last_day", "floor", "rate_period"]


@served_at("dated-rates")
class DatedRates(mixins.DestroyModelMixin, Records):
    area = "sales"
    queryset = DatedRate.objects.select_related("face").order_by("pk")
    serializer_class = DatedRateSerializer
    filterset_fields = FILTERS
    create = bulk_write("dated_rates")


@served_at("floors")
class Floors(mixins.DestroyModelMixin, Records):
    area = "floors"
    queryset = Floor.objects.select_related("face").order_by("pk")
    serializer_class = FloorSerializer
    filterset_fields = FILTERS
    create = bulk_write("floors")


class RateSpanSerializer(Input):
    first = DayField()
    last = DayField()
    rate = AmountField(source="amount", allow_null=True, help_text="Before seasons. Null is on request.")


class FaceRatesSerializer(Input):
    face = serializers.CharField()
    rate_period = serializers.CharField()
    rates = RateSpanSerializer(many=True)


class BulkChangeSerializer(Input):
    what = serializers.ChoiceField(bulk.What.choices, default=bulk.What.RATE)
    how = serializers.ChoiceField(bulk.How.choices)
    value = serializers.DecimalField(12, 3, help_text="The percentage or amount; negative to lower.")
    round_to = AmountField(required=False, min_value=Decimal(0), help_text="The nearest multiple of this.")
    first = DayField()
    last = DayField(default=None, allow_null=True, help_text="Included. Null means from then on.")
    faces = ListField(child=CodeField(Face.objects.all()), default=list, max_length=1000)
    area = serializers.CharField(default="", max_length=100)
    kind = serializers.ChoiceField(Face.Kind.choices, required=False)
    venue_type = serializers.IntegerField(required=False, min_value=1)
    rate_period = serializers.ChoiceField(RatePeriod.choices, required=False)


class SeenBulkChangeSerializer(BulkChangeSerializer):
    version = serializers.CharField(
        max_length=100, help_text="The preview's. If it has moved, the answer is 409."
    )


class BulkRowSerializer(Input):
    face = serializers.CharField(source="setting.face.code")
    first = DayField(source="setting.first")
    last = DayField(source="setting.last", allow_null=True)
    before = AmountField(allow_null=True)
    after = AmountField(source="setting.amount")


class BulkOutcomeSerializer(Input):
    rows = BulkRowSerializer(many=True)
    left_out = serializers.IntegerField(help_text="Faces with no amount to work from, or that stay the same.")
    with_later = serializers.IntegerField(help_text="Faces with later dated amounts, which stay in force.")
    version = serializers.CharField()


@served_at("rate-card")
class RateCard(Resource):
    area = "sales"
    queryset = Face.objects.only(*bulk.FACE_FIELDS).order_by("pk")
    serializer_class = FaceRatesSerializer
    filterset_fields = {"code": ["iexact"], "area": ["iexact"], "kind": ["exact"]}

    @takes(query=DaysSerializer)
    def list(self, first: date, last: date) -> Response:
        """Each face's rate on each of those days."""
        faces: Any = self.paginate_queryset(self.filter_queryset(self.get_queryset()))
        rates = rates_of(faces, first, last)
        rows = [
            {"face": face.code, "rate_period": face.rate_period, "rates": rates[face.pk]} for face in faces
        ]
        return self.get_paginated_response(self.get_serializer(rows, many=True).data)

    @post_action(filter_backends=[])
    @takes(BulkChangeSerializer, is_costly=True, responses=BulkOutcomeSerializer)
    def preview(self, **change: Any) -> Response:
        """What a change to many faces would come to. To change floors, a key also needs `floors:write`."""
        return Response(BulkOutcomeSerializer(bulk.preview(self._change(**change))).data)

    @post_action(filter_backends=[])
    @takes(SeenBulkChangeSerializer, is_costly=True, responses=BulkOutcomeSerializer)
    def confirm(self, version: str, **change: Any) -> Response:
        """Make the change, if it still comes to what was shown."""
        return Response(
            BulkOutcomeSerializer(bulk.confirm(self._change(**change), version, by=self.user)).data
        )

    def _change(self, faces: Any, **change: Any) -> bulk.BulkChange:
        if change["what"] == bulk.What.FLOOR and not may_set_floors(self.user):
            raise PermissionDenied("This key lacks the scope floors:write.")
        return bulk.BulkChange(faces=[face.pk for face in faces], **change)


class CpmRateSerializer(serializers.ModelSerializer[Any]):
    first_day = DayField(required=False, allow_null=True)
    last_day = DayField(required=False, allow_null=True)

    class Meta:
        model: Any = CpmRate
        fields = ["id", "cpm", "area", "venue_type", "first_day", "last_day"]

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        self.Meta.model(**values).clean()
        return values


class CpmFloorSerializer(CpmRateSerializer):
    class Meta(CpmRateSerializer.Meta):
        model = CpmFloor


def _creates(serializer: type[CpmRateSerializer]) -> Any:
    @takes(serializer)
    def create(self: Resource, **fields: Any) -> Response:
        return self.answer(serializer.Meta.model.objects.create(**fields), 201)

    return create


@served_at("cpm-rates")
class CpmRates(mixins.DestroyModelMixin, Records):
    area = "sales"
    queryset = CpmRate.objects.order_by("pk")
    serializer_class = CpmRateSerializer
    create = _creates(CpmRateSerializer)


@served_at("cpm-floors")
class CpmFloors(mixins.DestroyModelMixin, Records):
    area = "floors"
    queryset = CpmFloor.objects.order_by("pk")
    serializer_class = CpmFloorSerializer
    create = _creates(CpmFloorSerializer)

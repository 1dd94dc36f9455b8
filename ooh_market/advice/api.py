from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from ooh_market.advice import applying
from ooh_market.advice.models import Advice, AdviceRun
from ooh_market.pricing.dating import may_see_floors
from ooh_market.pricing.models import Floor
from waypost.api.base import (
    AmountField,
    CodeField,
    Input,
    ListField,
    Records,
    described,
    post_action,
    served_at,
    takes,
)


class AdvisedMonthSerializer(Input):
    first = serializers.DateField()
    unsold = serializers.FloatField(help_text="The share of the face's time, from 0 to 1.")
    chance = serializers.FloatField(allow_null=True, help_text="That the unsold time sells at `rate`.")
    rate = AmountField(allow_null=True, help_text="For one slot and the period, before seasons.")
    suggested = AmountField(allow_null=True)
    lowest = AmountField(allow_null=True, help_text="The lowest price worth taking, with seasons.")
    runs_on = serializers.BooleanField(help_text="The suggested rate is to stand after this month too.")


class PriceAdviceSerializer(serializers.ModelSerializer[Advice]):
    face = CodeField()
    months = AdvisedMonthSerializer(many=True)

    class Meta:
        model = Advice
        fields = ["id", "face", "period", "occupancy", "move", "reason", "months", "applied_at"]


class AdviceRunSerializer(serializers.ModelSerializer[AdviceRun]):
    class Meta:
        model = AdviceRun
        exclude = ["id"]


class ChosenAdviceSerializer(Input):
    ids = ListField(child=serializers.IntegerField(min_value=1, max_value=10**18), max_length=10_000)


class AppliedAdviceSerializer(Input):
    faces = serializers.IntegerField()


@served_at("price-advice")
class PriceAdvice(Records):
    area = "sales"
    queryset = Advice.objects.select_related("face")
    serializer_class = PriceAdviceSerializer
    filterset_fields = {"move": ["exact"], "face__code": ["iexact"]}

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if self.action != "summary" and not may_see_floors(self.user) and Floor.objects.exists():
            raise PermissionDenied("This key lacks the scope floors:read, and advice may show a floor.")

    @described(query=None, is_costly=False, responses=AdviceRunSerializer)
    @action(["get"], False, filter_backends=[])
    def summary(self, request: Request) -> Response:
        """When it was worked out, its backtest, and what history shows of the response to price."""
        if not (run := AdviceRun.objects.first()):
            raise NotFound("Price advice has not been worked out yet.")
        return Response(AdviceRunSerializer(run).data)

    @post_action(filter_backends=[])
    @takes(ChosenAdviceSerializer, is_costly=True, responses=AppliedAdviceSerializer)
    def apply(self, ids: list[int]) -> Response:
        """Set the suggested rates. If that advice or its rates have changed since, the answer is 409."""
        return Response({"faces": applying.apply(ids, by=self.user)})

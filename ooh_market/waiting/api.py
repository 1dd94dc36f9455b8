from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from billboards.inventory.models import Face
from ooh_market.waiting.models import Wait
from ooh_market.waiting.offers import wait_for
from waypost.api.base import CodeField, DayField, Records, served_at, takes


class WaitSerializer(serializers.ModelSerializer[Wait]):
    face = CodeField(Face.objects.all())
    start = DayField()
    end = DayField()

    class Meta:
        model = Wait
        exclude = ["by"]


@served_at("waiting-list")
class WaitingList(Records):
    area = "sales"
    queryset = Wait.objects.select_related("face").order_by("pk")
    serializer_class = WaitSerializer
    filterset_fields = {"advertiser": ["exact"]}

    @takes(WaitSerializer)
    def create(self, **fields: Any) -> Response:
        return self.answer(wait_for(by=self.user, **fields), 201)

    def destroy(self, request: Request, pk: str) -> Response:
        self.get_object().delete()
        return Response(status=204)

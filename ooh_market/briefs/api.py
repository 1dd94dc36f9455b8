from decimal import Decimal
from typing import Any

from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from billboards.inventory.models import Face
from ooh_market.briefs import answering
from ooh_market.briefs.models import Brief
from ooh_market.contracts.plans import MAX_LINES
from waypost.api.base import (
    AmountField,
    CodeField,
    Input,
    ListField,
    PlainRecords,
    described,
    served_at,
    step,
    takes,
)


class ClientBriefSerializer(serializers.ModelSerializer[Brief]):
    class Meta:
        model = Brief
        fields = [
            *("id", "advertiser", "agency", "rep", "name", "first", "last", "budget"),
            *("area", "places", "within_km", "is_closed", "plans", "created_at"),
        ]

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        Brief(**values).clean()
        return values


class OptionSerializer(Input):
    title = serializers.CharField()
    faces = serializers.SerializerMethodField()
    total = AmountField(source="totals.total", help_text="With production and tax, less commission.")
    impressions = serializers.IntegerField(source="totals.impressions", allow_null=True)

    def get_faces(self, option: answering.Option) -> list[str]:
        return [line.face.code for line in option.lines]


class OptionsSerializer(Input):
    options = OptionSerializer(many=True)


class PickedSerializer(Input):
    faces = ListField(child=CodeField(Face.objects.all()), min_length=1, max_length=MAX_LINES)
    total = AmountField(required=False, help_text="As it was read. If it has moved since, the answer is 409.")
    send = serializers.BooleanField(default=False, help_text="Also hold the faces, and mail the proposal.")


@served_at("briefs")
class Briefs(PlainRecords):
    area = "sales"
    queryset = Brief.objects.prefetch_related("plans").order_by("pk")
    serializer_class = ClientBriefSerializer
    filterset_fields = {"advertiser": ["exact"], "agency": ["exact"], "rep": ["exact"]}

    @takes(ClientBriefSerializer)
    def create(self, **fields: Any) -> Response:
        answering.fill_in(brief := Brief(**fields), self.user)
        brief.save()
        return self.answer(brief, 201)

    @described(query=None, is_costly=True, responses=OptionsSerializer)
    @action(["get"], True, url_path="options", filter_backends=[])
    def priced_options(self, request: Request, pk: str) -> Response:
        """Up to three priced plans within its budget. Nothing is saved."""
        brief = self.get_object()
        return Response(
            OptionsSerializer({"options": answering.options(brief, answering.matches(brief))}).data
        )

    @step(PickedSerializer, is_costly=True)
    def add_plan(self, brief: Brief, faces: list[Face], send: bool, total: Decimal | None = None) -> None:
        if send:
            answering.propose(brief, faces, total, by=self.user)
        else:
            answering.make_plan(brief, faces, total)
